import pytest

from evalpages.model.errors import EvalpagesError


@pytest.mark.parametrize(
    "rows",
    [
        "category,score\nmaths,0.8\nlaw,0.65\n",
        "difficulty,f1\neasy,0.8\nhard,0.65\n",
        "model,topic,score\nm1,maths,0.8\nm1,law,0.6\nm2,maths,0.7\nm2,law,0.5\n",
    ],
)
def test_a_row_for_each_kind_holds_averages(folder, rows):
    with pytest.raises(EvalpagesError, match="seems to hold averages"):
        folder.runs(rows)


def test_kinds_that_are_chosen_or_recur_are_items(folder):
    assert len(folder.results("category,score\nmaths,0.8\nlaw,0.6\n", id="category")) == 2
    assert len(folder.results("category,score\nmaths,0.8\nmaths,0.6\n")) == 2


@pytest.mark.parametrize(
    "totals", [{"maths": {"score": 0.8}, "law": {"score": 0.6}}, {"law_correct": 9}]
)
def test_scores_by_category_are_no_items(folder, totals):
    data = {"by_category": totals}
    with pytest.raises(EvalpagesError, match="totals and no items"):
        folder.runs(data, "results.json")


def test_items_listed_by_category_are_read(folder):
    kinds = {"maths": [{"id": "a", "pass": True}], "law": [{"id": "b", "pass": False}]}
    assert folder.grades({"by_category": kinds}, "results.json") == [("a", True), ("b", False)]
