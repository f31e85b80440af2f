import pytest

ASKED = [("1", "Why?"), ("1", "How?"), ("2", "Why?"), ("2", "When?"), ("3", "Who?")]


def sheet(header="id,question,passed", rows=ASKED):
    return "\n".join([header, *(",".join([*row, "true"]) for row in rows)]) + "\n"


def test_questions_about_one_document_are_items_of_one_group(folder):
    results = folder.results(sheet())
    assert [(each.id, each.group) for each in results] == [(f"{d}: {q}", d) for d, q in ASKED]


def test_the_same_question_again_is_an_attempt(folder):
    assert len({each.id for each in folder.results(sheet(rows=ASKED * 2))}) == 5


def test_an_id_that_is_chosen_stays(folder):
    assert {each.id for each in folder.results(sheet(), id="id")} == {"1", "2", "3"}


@pytest.mark.parametrize("column", ["model", "version", "trial", "wording"])
def test_a_question_may_be_reworded_between_runs_or_attempts(folder, column):
    rows = [(item, f"{item} as {each}?", each) for each in "xy" for item in "abc"]
    runs = folder.runs(sheet(f"id,question,{column},passed", rows))
    assert {each.id for run in runs for each in run.results} == {"a", "b", "c"}


def test_one_slip_does_not_rename_every_item(folder):
    rows = [("1", "Why?"), ("2", "How?"), ("2", "Who?")]
    assert [each.id for each in folder.results(sheet(rows=rows))] == ["1", "2: How?", "2: Who?"]
