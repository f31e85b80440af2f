import pytest

ROWS = "id,question,result\na,Why?,pass\nb,How?,fail\nc,Who?,pass\n"
FORM = "".join(f"Question: {each}?\nResult: {word}\n\n" for each, word in ["aY", "bN", "cY"])
FORM = FORM.replace("Y", "pass").replace("N", "fail")


@pytest.mark.parametrize(
    "row",
    [
        "{}/3 passed,,",
        ",,{}/3 passed",
        ",,{} of 3 passed (67%)",
        "Total,,{}",
        "Total,,{}/3",
        "Total,3 questions,{} passed",
        "Passed,,{}",
        "Pass rate,,{}/3",
        "Overall: {} out of 3 correct,,",
    ],
)
def test_a_closing_row_is_checked_and_is_no_item(folder, row):
    [run] = folder.runs(ROWS + row.format(2) + "\n")
    assert (len(run.results), run.notices) == (3, [])
    [run] = folder.runs(ROWS + row.format(1) + "\n")
    assert "says 1 passed, but its rows give 2" in run.notices[0]


def test_a_tally_shows_that_rows_are_missing(folder):
    [run] = folder.runs(ROWS + ",,2/5 passed\n")
    assert "is 5, but its rows hold 3" in run.notices[0]


@pytest.mark.parametrize("row", ["Total,,3", "Pass rate,,67%"])
def test_other_closing_figures_are_passed_over(folder, row):
    [run] = folder.runs(f"{ROWS}{row}\n")
    assert (len(run.results), run.notices) == (3, [])


def test_the_last_item_is_no_tally(folder):
    assert folder.grades("id,result\n1,fail\n2,passed\n") == [("1", False), ("2", True)]


@pytest.mark.parametrize("line", ["{}/3 passed", "Total: {}/3 passed", "**Passed: {} of 3**"])
def test_a_form_may_end_in_a_tally(folder, line):
    [run] = folder.runs(FORM + line.format(2), "a.txt")
    assert ([each.passed for each in run.results], run.notices) == ([True, False, True], [])
    [run] = folder.runs(FORM + line.format(3), "a.txt")
    assert "says 3 passed" in run.notices[0]


def test_an_answer_may_end_like_a_tally(folder):
    form = FORM + "Answer given: I ran the tests.\n\n9/9 passed\n"
    [run] = folder.runs(form, "a.txt")
    assert run.results[-1].output.endswith("9/9 passed")
    assert not run.notices
