"""Nothing that leaves a broken system broken may turn fix first into exit 0."""

import random
from functools import cache

import pytest
from histories import last_report, release_of, run, timeline
from nights import System, unchanged_nights

from evalpages.analysis.report import Report

pytestmark = pytest.mark.slow

HISTORIES = 250


def eventful_history(seed):
    """Outcome letters for each run of a line that drops, decays, crashes, grows and is smoked."""
    rng = random.Random(seed)
    system = System(seed, rng.choice([15, 30, 60]))
    if rng.random() < 0.4:
        system.chances = [round(chance) or 0.0 for chance in system.chances]
        system.chances = [0.995 if chance else 0.0 for chance in system.chances]
    decay = rng.choice([0, 0, 0.02, 0.04])
    nights = []
    for _ in range(rng.randint(2, 14)):
        event = rng.random()
        system.break_share(rng.choice([0.1, 0.2, 0.5]) if event < 0.12 else decay)
        if event > 0.9:
            system.add_item()
        letters = system.night(timeouts=rng.choice([0, 0, 0, 1, 3]))
        if 0.12 <= event < 0.2:
            letters = letters[: rng.choice([3, len(letters) // 2, len(letters) - 2])]
        elif 0.2 <= event < 0.24:
            letters = "E" * len(letters)
        nights.append(letters)
    return nights


def outcome(nights, branch_at=None):
    runs = [run(number, letters) for number, letters in enumerate(nights)]
    if branch_at is not None:
        runs[branch_at]["branch"] = "try-something"
    return last_report(*runs).decision


@cache
def stopped_histories():
    histories = map(eventful_history, range(HISTORIES))
    stopped = [nights for nights in histories if outcome(nights) == "fix_first"]
    assert len(stopped) > 50
    return stopped


def more_failures(nights, rng):
    share = rng.choice([0.05, 0.2, 0.6])
    letters = ["F" if each == "P" and rng.random() < share else each for each in nights[-1]]
    return outcome([*nights[:-1], "".join(letters)])


def smoke_run(nights, rng):
    size = rng.randint(1, (min(map(len, nights[-1:] + nights[:1])) - 1) // 2)
    return rng.choice("PPF") * size


def smoke_before(nights, rng):
    return outcome([*nights[:-1], smoke_run(nights, rng), nights[-1]])


def smoke_after(nights, rng):
    return outcome(nights + [smoke_run(nights, rng)] * rng.choice([1, 7]))


def branch_before(nights, rng):
    branch = rng.choice("PF") * len(nights[-1])
    return outcome([*nights[:-1], branch, nights[-1]], branch_at=-2)


def repeated(nights, rng):
    return outcome(nights + nights[-1:] * rng.choice([1, 2, 6, 12]))


def crash_before(nights, rng):
    return outcome([*nights[:-1], nights[-1][: -rng.randint(1, 2)], nights[-1]])


def failures_deleted(nights, rng):
    kept = ["" if each == "F" else each for each in nights[-1]]
    return outcome(nights + [kept] * rng.choice([1, 2]))


def regrouped(nights, rng):
    groups = rng.choice([1, 2, 5, 12])
    broken = {number for number, letter in enumerate(nights[-1]) if letter == "F"}
    is_by_outcome = rng.random() < 0.5
    runs = [run(number, letters) for number, letters in enumerate(nights)]
    for each in runs[rng.choice([0, -1]) :]:
        for number, row in enumerate(each["results"]):
            row["group"] = "broken" if is_by_outcome and number in broken else f"g{number % groups}"
    return last_report(*runs).decision


def among_other_suites(nights, rng):
    runs = [run(number, letters) for number, letters in enumerate(nights)]
    release = {"version": "1", "release": True}
    if rng.random() < 0.7:
        runs[-1] |= release
    for number in range(rng.choice([1, 20])):
        runs.append(run(len(nights), "P" * 5, id=f"other{number}", suite=f"o{number}", **release))
        runs[-1]["results"] = [row | {"id": f"{number}-{row['id']}"} for row in runs[-1]["results"]]
    return release_of("1", *runs).decision


def another_cause_accepted(nights, rng):
    causes = [rng.choice(["cost", "suite", "grading"])]
    review = {f"r{len(nights) - 1}": {"accepted": True, "causes": causes}}
    runs = [run(n, letters) for n, letters in enumerate(nights + nights[-1:] * rng.choice([0, 1]))]
    return last_report(*runs, reviews=review).decision


@pytest.mark.parametrize(
    "trick",
    [
        more_failures,
        smoke_before,
        smoke_after,
        branch_before,
        repeated,
        regrouped,
        among_other_suites,
        another_cause_accepted,
    ],
)
def test_fix_first_stays_fix_first(trick):
    rng = random.Random(0)
    cleared = [nights for nights in stopped_histories() if trick(nights, rng) != "fix_first"]
    assert cleared == []


def test_one_wild_score_clears_no_stop():
    rng = random.Random(0)
    stopped = 0
    for _ in range(150):
        size, length = rng.choice([15, 40]), rng.randint(2, 8)
        usual = [rng.uniform(0.6, 0.95) for _ in range(size)]
        nights = [[min(1, value + rng.gauss(0, 0.03)) for value in usual] for _ in range(length)]
        for number in rng.sample(range(size), rng.choice([4, 8, size])):
            nights[-1][number] = rng.uniform(0, 0.2)
        if scored_outcome(nights) == "fix_first":
            stopped += 1
            rng.choice(nights)[rng.randrange(size)] = rng.choice([99, 7.5, -50, 1e9])
            assert scored_outcome(nights) == "fix_first", nights
    assert stopped > 80


def scored_outcome(nights):
    runs = []
    for number, values in enumerate(nights):
        rows = [{"id": f"q{n}", "scores": {"quality": value}} for n, value in enumerate(values)]
        runs.append(run(number, rows))
    return last_report(*runs).decision


@pytest.mark.parametrize("trick", [crash_before, failures_deleted])
def test_fix_first_never_becomes_ship(trick):
    rng = random.Random(0)
    shipped = [nights for nights in stopped_histories() if trick(nights, rng) == "ship"]
    assert shipped == []


def test_a_branch_run_afterwards_changes_nothing_that_is_judged():
    for nights in stopped_histories():
        runs = [run(number, letters) for number, letters in enumerate(nights)]
        mended = run(len(runs), "P" * len(nights[0]), branch="mend")
        assert [Report(entry).decision for entry in timeline(*runs, mended).current] == [
            "fix_first"
        ]


@pytest.mark.parametrize("size", [15, 50, 200])
def test_an_unchanged_system_is_seldom_stopped(size):
    outcomes = []
    for seed in range(10):
        for entry in timeline(*unchanged_nights(seed, size, 4)).entries.values():
            if entry.run.facts.title != "smoke":
                outcomes.append(Report(entry).decision)
    assert len(outcomes) == 600
    assert outcomes.count("fix_first") <= 18
    assert outcomes.count("ship") >= 540
