import pytest

from evalpages.model.errors import EvalpagesError


def loops(column, numbers, extra=lambda number: ""):
    rows = [
        f"{item},{number % 2},{number},{extra(number)}\n" for number in numbers for item in "ab"
    ]
    return f"id,pass,{column}\n" + "".join(rows)


@pytest.mark.parametrize("column", ["run", "run_id", "run_idx", "trial", "repeat"])
def test_numbers_from_zero_are_attempts(folder, column):
    results = folder.results(loops(f"{column},note", range(5)))
    assert [each.passed for each in results if each.id == "a"] == [False, True, False, True, False]
    assert results[0].scores == {}


def test_a_history_counts_from_one_or_is_chosen(folder):
    assert len(folder.runs(loops("run,note", [1, 2, 3]))) == 3
    assert len(folder.runs(loops("run,note", [0, 1, 2]), run="run")) == 3


@pytest.mark.parametrize(("column", "cell"), [("version", "v{}"), ("date", "2026-03-1{}")])
def test_runs_of_other_code_or_days_are_a_history(folder, column, cell):
    assert len(folder.runs(loops(f"run,{column}", range(3), cell.format))) == 3


def test_item_by_item_from_one_may_be_either(folder):
    rows = "id,run,pass\na,1,1\na,2,0\nb,1,1\nb,2,1\n"
    with pytest.raises(EvalpagesError, match="--column run=none"):
        folder.runs(rows)
    assert len(folder.results(rows, run="none")) == 4
    assert len(folder.runs(rows, run="run")) == 2


@pytest.mark.parametrize("column", ["run", "trial"])
def test_variants_are_not_pooled_with_their_attempts(folder, column):
    rows = [f"{item},{n},{way},1\n" for item in "ab" for n in range(3) for way in "xy"]
    runs = folder.runs(f"id,{column},wording,pass\n" + "".join(rows))
    assert [(run.variant, len(run.results)) for run in runs] == [("wording=x", 6), ("wording=y", 6)]
