import pytest

from evalpages.model.errors import EvalpagesError
from evalpages.model.settings import Settings, SiteSettings


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,answer\na,4", "its columns are 'id', 'answer'"),
        ("id,task_id,pass\n1,a,true\n2,a,true\n3,b,true", "id could be id or task_id"),
        ("id,pass,latency_ms,duration_s\na,1,1,2", "latency_s could be latency_ms or duration_s"),
        ("model,passed,total\nm1,13,15\nm2,14,15", "one row per run"),
        ("model,score\nm1,0.8\nm2,0.9", "one row per run"),
        ("model,score\nm1,0.8", "one row per run"),
        ("id,pass,date\na,true,01/02/2026", "line 2, column date: day and month could be swapped"),
        ('id,pass,cost\na,true,"1,234"', "line 2, column cost: '1,234' could be 1234 or 1.234"),
        ("id,pass,Cost (€)\na,true,1", "must be in US dollars"),
        ("id,pass\na,true\nb,true\nc,maybe\n,true", r"(?s)line 4, .*'maybe'.*line 5: has no id"),
        ("id,pass,model\na,true,m1\na,true,\na,true,m2", "line 3: has no model"),
        ("id,pass\na,true,extra", "line 2: has 3 cells"),
        ("id,pass,pass\na,true,true", "two columns are named 'pass'"),
        ('id,pass,output\na,true,"cut\nb,true,x\n', "line 2: a quote is never closed"),
        ("id,pass,cost\na,true,1\nb,tr", "line 3: has too few cells"),
        ("id,pass\n", "has no rows"),
        ("\n", "is empty"),
    ],
)
def test_messages(folder, content, message):
    with pytest.raises(EvalpagesError, match=message):
        folder.runs(content)


@pytest.mark.parametrize("pass_score", [None, 0.5, 7])
@pytest.mark.parametrize(
    ("cells", "scores"), [(("3", "9/10"), [3, 9]), (("0.7", "1"), [0.7, 1]), (("0", "1"), [0, 1])]
)
def test_scores_are_reported_and_not_graded(folder, cells, scores, pass_score):
    rows = "id,score\na,{}\nb,{}\n".format(*cells)
    [run] = folder.runs(rows, settings=Settings(SiteSettings(pass_score=pass_score)))
    assert [each.score for each in run.results] == scores
    assert [each.passed for each in run.results] == [None, None]


@pytest.mark.parametrize("pass_score", [None, 0.5])
def test_a_pass_mark_does_not_decide_whether_rows_are_items(folder, pass_score):
    settings = Settings(SiteSettings(pass_score=pass_score))
    with pytest.raises(EvalpagesError, match="one row per run"):
        folder.runs("model,score\nm1,0.8\nm2,0.9", settings=settings)
    runs = folder.runs("model,score\nm1,0.8\nm1,0.2\nm2,0.9\nm2,0.1", settings=settings)
    assert [[each.id for each in run.results] for run in runs] == [["1", "2"], ["1", "2"]]
    assert "items are numbered" in folder.remarks.warnings[0]
