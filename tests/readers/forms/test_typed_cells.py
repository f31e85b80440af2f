import pytest

from evalpages.model.errors import EvalpagesError
from evalpages.model.settings import Settings, SiteSettings


@pytest.mark.parametrize(
    ("column", "cell", "field", "value"),
    [
        ("steps", "3 steps", "steps", 3),
        ("input tokens", "1,200 tokens", "input_tokens", 1200),
        ("cost", "3 cents", "cost_usd", 0.03),
        ("cost", "~$0.03.", "cost_usd", 0.03),
        ("cost", "free", "cost_usd", 0),
        ("cost (cents)", "3", "cost_usd", 0.03),
        ("cost (cents)", "3¢", "cost_usd", 0.03),
        ("cost (cents)", "$0.03", "cost_usd", 0.03),
        ("cost", "?", "cost_usd", None),
        ("layer", "not sure", "layer", None),
        ("latency (ms)", "2 min 5 s", "latency_s", 125),
        ("latency (ms)", "900 ms.", "latency_s", 0.9),
        ("time", "1h 1m30s", "latency_s", 3690),
        ("latency", "1 minute and 2,5 seconds", "latency_s", 62.5),
        ("latency", "TBD", "latency_s", None),
        ("score", "8 pts", "score", 8),
        ("score", "\uff18\uff0f\uff11\uff10", "score", 0.8),
        ("answer", "**?**", "output", "**?**"),
    ],
)
def test_a_cell_is_read_as_meant(folder, column, cell, field, value):
    [run] = folder.runs(f'id,passed,{column}\na,true,"{cell}"\n')
    assert getattr(run.results[0], field) == value


def test_results_with_decoration(folder):
    cells = ["Pass ✓", "**Pass**", "pass!", "👍", "“Fail”", "Fail 👎", "TBD", "fail, too curt"]
    rows = "".join(f'{number},"{cell}"\n' for number, cell in enumerate(cells))
    [run] = folder.runs("id,result\n" + rows)
    assert [each.passed for each in run.results] == [*[True] * 4, False, False, None, False]
    assert run.results[-1].reason == "too curt"


@pytest.mark.parametrize(
    ("column", "cell"), [("cost", "3 steps"), ("latency", "2 min 5"), ("result", "pass, fail")]
)
def test_a_cell_in_doubt_is_refused(folder, column, cell):
    with pytest.raises(EvalpagesError, match=f"line 4, column {column}"):
        folder.runs(f'id,score,{column}\na,1,1\nb,1,1\nc,1,"{cell}"\n')


def test_a_word_that_the_settings_explain_is_no_gap(folder):
    settings = Settings(site=SiteSettings(outcomes={"tbd": "failed"}))
    [run] = folder.runs("id,result\na,pass\nb,TBD\n", settings=settings)
    assert [each.passed for each in run.results] == [True, False]


def test_a_question_mark_among_points_is_a_gap(folder):
    [run] = folder.runs("id,score\na,8\nb,?\n")
    assert [each.score for each in run.results] == [8, None]


def test_a_row_of_units_gives_them_to_its_columns(folder):
    [run] = folder.runs("id,passed,cost,latency\n,-,cents,(ms)\na,true,3,50\n")
    assert [(each.cost_usd, each.latency_s) for each in run.results] == [(0.03, 0.05)]
    with pytest.raises(EvalpagesError, match="column cost"):
        folder.runs("id,passed,cost\n,,€\na,true,3\n")


@pytest.mark.parametrize("cell", ["46083.375", "2 March 2026 9:00 a.m."])
def test_a_date_column(folder, cell):
    [run] = folder.runs(f"id,passed,date\na,true,{cell}\nb,true,TBD\n")
    assert f"{run.date:%F %R}" == "2026-03-02 09:00"


def test_p_and_f_are_pass_and_fail(folder):
    [run] = folder.runs("id,Pass/Fail\na,P\nb,F\n")
    assert [each.passed for each in run.results] == [True, False]


def test_a_result_that_may_be_the_answer_stays_as_typed(folder):
    [run] = folder.runs("id,expected,result,correct\na,Yes,Yes!,1\nb,No,**No**,1\n")
    assert [each.metadata["result"] for each in run.results] == ["Yes!", "**No**"]


@pytest.mark.parametrize("cell", ["<$0.01", "< 0.01", "under 1 cent"])
def test_a_cost_under_a_cent_is_an_estimate(folder, cell):
    results = folder.results(f"id,passed,cost\na,true,{cell}\nb,true,0.02\n")
    assert [(each.cost_usd, each.cost_estimated) for each in results] == [
        (0.01, True),
        (0.02, False),
    ]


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
