import pytest

from evalpages.model.errors import EvalpagesError


def sheet(label, cells):
    return f"id,{label}\n" + "".join(f"q{number},{cell}\n" for number, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("label", "cells", "verdicts"),
    [
        ("Passed", ["[x]", "[ ]", "[X]"], [True, False, True]),
        ("Passed", ["[x]", "[x]"], [True, True]),
        ("Result", ["☑", "☐"], [True, False]),
        ("Result", ["☒", "☐"], [True, False]),
        ("Result", ["[x] Pass [ ] Fail", "☐ Pass / ☑ Fail", "☐ Pass ☐ Fail"], [True, False, None]),
        ("Result", ["Pass [ ] Fail [x]", "pass"], [False, True]),
    ],
)
def test_boxes_with_one_meaning(folder, label, cells, verdicts):
    assert [each.passed for each in folder.results(sheet(label, cells))] == verdicts


@pytest.mark.parametrize(
    ("label", "cells"),
    [
        ("Result", ["[x]", "[x]"]),
        ("Passed", ["☑", "☑", "☒"]),
        ("Passed", ["pass", "fail", "☐"]),
        ("Result", ["pass", "pass", "[x] Pass [x] Fail"]),
    ],
)
def test_boxes_in_doubt_are_refused(folder, label, cells):
    with pytest.raises(EvalpagesError, match=f"column {label}"):
        folder.results(sheet(label, cells))


def test_a_tick_for_a_bad_thing_is_no_pass(folder):
    results = folder.results(sheet("hallucinated", ["[x]", "[ ]"]))
    assert [(each.passed, each.scores["hallucinated"]) for each in results] == [
        (None, 1),
        (None, 0),
    ]


def test_boxes_in_a_form(folder):
    form = "Question: Why?\nPassed: [x]\n\nQuestion: How?\nPassed: [ ]\n"
    assert folder.grades(form, "a.txt") == [("Why?", True), ("How?", False)]
