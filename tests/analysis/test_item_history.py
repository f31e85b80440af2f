"""Item states, "since" and the last pass."""

import pytest
from histories import last_report, results, run, timeline

from evalpages.analysis.history.item_history import ItemHistory
from evalpages.analysis.report import Report


def state_after(runs):
    nights = []
    for number, attempts in enumerate(runs):
        scored = [{"id": "item_0", "scores": {"quality": 0.5}}]
        rows = scored if attempts == "S" else results([attempts])
        nights.append(run(number, [*rows, *results(["", *"P" * 9])]))
    return timeline(*nights).suites["s"].lines[0].state("item_0")


def of_five(*passes):
    return ["P" * each + "F" * (5 - each) for each in passes]


@pytest.mark.parametrize(
    ("runs", "state", "since", "last_pass"),
    [
        ([*"PPPPPPP", *"EEEEE"], "erroring", 7, 6),
        (["E"], "erroring", 0, None),
        (["P", "EU"], "erroring", 1, 0),
        (["P", "P", "E", "", "U", "F"], "newly_broken", 2, 1),
        (["P", "E", "P"], "stable", None, 2),
        (of_five(4, 3, 4, 4, 3, 4, 0, 0, 0, 0), "newly_broken", 6, 5),
        (of_five(4, 3, 4, 4, 3, 4, 3, 4, 4, 3), "flaky", None, 9),
        (of_five(4, 3, 4, 4, 3, 4, 0), "newly_broken", 6, 5),
        (of_five(2, 3, 2, 3, 2, 3, 0), "flaky", 6, 5),
        (["PPPF"], "flaky", None, 0),
        (["E", "S"], "new", None, None),
        (["E", "S", "E"], "erroring", 2, None),
        (["F"], "new", 0, None),
    ],
)
def test_state_since_and_last_pass(runs, state, since, last_pass):
    history, last = ItemHistory(runs), len(runs) - 1
    assert state_after(runs) == state
    assert (history.failing_since(last), history.last_pass(last)) == (since, last_pass)


def test_later_runs_do_not_change_what_was_true_then():
    history = ItemHistory([*"PPFEP"])
    assert [state_after("PPFEP"[:end]) for end in range(1, 5)] == [
        "new",
        "stable",
        "newly_broken",
        "erroring",
    ]
    assert [history.failing_since(at) for at in range(5)] == [None, None, 2, 2, None]


def test_one_mixed_run_does_not_excuse_a_critical_item():
    def critical(number, attempts):
        rows = [{"id": "a", "passed": each == "P", "case_type": "adversarial"} for each in attempts]
        return run(number, rows)

    report = last_report(critical(0, "PPPF"), critical(1, "FFFF"))
    assert "critical_item" in [fired.rule for fired in report.findings]


def test_a_run_whose_order_is_unknown_gives_no_state():
    entries = list(timeline(run(0, "P"), run(1, "P"), run(2, "F")).entries.values())
    entries[-1].run.is_ordered = False
    assert [failed.state for failed in Report(entries[-1]).failures] == [None]
