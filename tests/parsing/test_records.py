import pytest

from evalpages.model import limits
from evalpages.model.errors import EvalpagesError
from evalpages.model.review import Review
from evalpages.model.run import Result, Run
from evalpages.parsing.faults import Faults
from evalpages.parsing.records import convert


def problems(data, kind):
    with pytest.raises(EvalpagesError) as caught:
        convert(data, kind)
    return list(map(str, caught.value.problems))


def test_keys_and_values_in_other_spellings():
    data = {"ID": 7, " Passed ": "yes", "costUsd": "$1", "swap": "First, tie", "tags": "a,b"}
    assert convert(data, Result) == Result(
        id="7", passed=True, cost_usd=1, swap=("first", "tie"), tags=["a", "b"]
    )


def test_a_gap_is_not_recorded_but_the_word_none_is_an_answer():
    data = {"id": "NaN", "output": "None", "cost_usd": "n/a", "score": float("nan"), "steps": 0}
    assert convert(data, Result) == Result(id="NaN", output="None", steps=0)


def test_unknown_keys_are_kept_and_a_near_miss_warns_once():
    faults = Faults()
    rows = [{"id": name, "ouput": "x", "shard": 1} for name in "ab"]
    run = convert({"results": rows}, Run, faults)
    assert run.results[1].metadata == {"ouput": "x", "shard": 1}
    assert list(filter(None, faults.warnings.values())) == [
        "results[0].ouput is kept as metadata; did you mean 'output'?"
    ]


def test_every_problem_is_listed_with_its_field():
    assert problems({"decison": "ship", "accepted": "perhaps", "actions": [{}]}, Review) == [
        "accepted: must be true or false, not 'perhaps'",
        "actions[0]: has no what",
        "decison: is not a known key; did you mean 'decision'?",
    ]


def test_a_key_under_two_spellings_is_a_problem():
    assert problems({"id": "a", "passed": True, "Passed": False}, Result) == [
        "passed: is given twice, under different spellings"
    ]


def test_checking_stops_after_many_problems():
    found = problems({"results": [{"steps": -1}] * 1000}, Run)
    assert found[limits.PROBLEMS_PER_FILE :] == ["stopped checking after 50 problems"]
