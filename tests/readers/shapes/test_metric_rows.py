import pytest

from evalpages.model.errors import EvalpagesError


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
