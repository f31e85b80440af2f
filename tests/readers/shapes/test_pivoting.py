import pytest

from evalpages.model.errors import EvalpagesError

NESTED = {"a": {"answer": "x", "f1": 0.5}, "b": {"answer": "y", "f1": 1}}
WIDE = "id,a_answer,a_f1,b_answer,b_f1\nq,x,0.5,y,1\n"


def test_a_row_for_each_metric(folder):
    rows = "id,metric,score,pass,reason\na,recall,1,yes,\na,toxicity,0.9,no,Rude.\n"
    [result] = folder.results(rows)
    assert result.scores == {"recall": 1, "toxicity": 0.9}
    assert (result.passed, result.score_reasons) == (False, {"toxicity": "Rude."})


@pytest.mark.parametrize("header", ["model,metric,score", "model,metric,value"])
def test_a_leaderboard_has_no_items(folder, header):
    with pytest.raises(EvalpagesError, match="no items, as a leaderboard has"):
        folder.runs(f"{header}\nm1,f1,0.8\nm1,em,0.7\nm2,f1,0.9\nm2,em,0.6\n")


@pytest.mark.parametrize(
    "header", ["metric,score", "Metric,Average Score", "metric,result", "name,score", ",score"]
)
def test_a_list_of_averages_has_no_items(folder, header):
    with pytest.raises(EvalpagesError, match=r"a row for each metric .* and no items"):
        folder.runs(f"{header}\nfaithfulness,0.8\ncontext_recall,0.7\n")


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (WIDE, "r.csv"),
        ("id,answer_a,f1_a,answer_b,f1_b\nq,x,0.5,y,1\n", "r.csv"),
        ([{"question": "q"} | NESTED], "r.json"),
        ([{"question": "q", "results": NESTED}], "r.json"),
    ],
)
def test_variants_side_by_side(folder, content, name):
    runs = folder.runs(content, name)
    found = [
        (run.variant, each.id, each.output, each.scores) for run in runs for each in run.results
    ]
    assert found == [("a", "q", "x", {"f1": 0.5}), ("b", "q", "y", {"f1": 1})]


def test_aspects_of_one_answer_are_no_variants(folder):
    [result] = folder.results("id,title_f1,body_f1\nq,0.5,1\n")
    assert result.scores == {"title_f1": 0.5, "body_f1": 1}


def test_the_settings_keep_the_columns_together(folder):
    assert folder.results(WIDE, variant="none")[0].scores == {"a_f1": 0.5, "b_f1": 1}
    assert folder.results(WIDE, score="a_f1")[0].score == 0.5
