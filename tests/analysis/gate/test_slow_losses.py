"""Losses that no single run shows: a few items at a time, or a harm on a smaller scale."""

import json
from pathlib import Path

import pytest
from histories import results, run
from sites import cli

pytestmark = pytest.mark.usefixtures("here")


def store(number, rows):
    Path("runs").mkdir(exist_ok=True)
    Path(f"runs/{number}.json").write_text(json.dumps(run(number, rows)))


def checked():
    return cli("check").stdout


def accept(number, cause):
    cli("accept", f"r{number}", "--only", cause, "--why", "It was meant.")


def test_items_that_leave_a_few_at_a_time_add_up():
    for number in range(5):
        store(number, results("P" * (100 - 5 * number)))
    assert checked().startswith("SHIP")
    for number in (5, 6):
        store(number, results("P" * 75))
        assert "items_dropped" in checked()
        assert "item_77 and 22 more are missing" in checked()
    accept(6, "suite")
    store(7, results("P" * 70))
    assert checked().startswith("SHIP")


def test_a_suite_whose_items_are_slowly_replaced_has_lost_nothing():
    for number in range(12):
        rows = [{"id": f"q{4 * number + each}", "passed": True} for each in range(100)]
        store(number, rows)
    assert checked().startswith("SHIP")


def test_items_that_lose_a_score_a_few_at_a_time_add_up():
    for number in range(6):
        assert number != 5 or checked().startswith("SHIP")
        rows = results("P" * 100)
        for row in rows[5 * number :]:
            row["scores"] = {"quality": 0.8}
        store(number, rows)
    assert "score_missing" in checked()


def errors(level):
    return [{"id": f"q{n}", "scores": {"error_rate": level * (1 + n / 50)}} for n in range(20)]


def test_a_harm_that_turns_from_percent_into_shares_is_no_gain_until_accepted():
    for number in range(3):
        store(number, errors(12))
    for number in (3, 4):
        store(number, errors(0.3))
        assert checked().startswith("INVESTIGATE")
        assert "score_rescaled" in checked()
    accept(4, "grading")
    store(5, errors(0.3))
    assert checked().startswith("SHIP")
    store(6, errors(0.6))
    assert "score_worse" in cli("check", status=1).stdout


def test_a_harm_that_only_falls_is_a_gain():
    store(0, errors(12))
    store(1, errors(3))
    assert checked().startswith("SHIP")
