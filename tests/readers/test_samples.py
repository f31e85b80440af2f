"""Real files of other tools, read in place where they are at hand."""

from collections import Counter, defaultdict

import pytest
from histories import SAMPLES
from tool_files import data_of, has_notice, outcome, outcomes

import evalpages
from evalpages import EvalpagesError

EXPECTED = SAMPLES / "expected.json"
CASES = {
    case["path"]: case["runs"]
    for case in (data_of(EXPECTED) if EXPECTED.exists() else [])
    if case["format"] != "homemade"
}
MESSAGES = {
    "swebench/SWE-bench__swe-bench.github.io/leaderboards.json": "website's leaderboard, not a run",
    "harbor/meridianlabs-ai__inspect_scout/openhands_hello-world.trajectory.json": "no verdict",
}
COUNTS = ("items", "attempts", "passed", "failed", "errored", "unscored")
GROUP = "mmlu_pro_plus"
# By file, the passes in each run that were not earned, and what they are instead.
UNEARNED = {
    # Tests with no assertions.
    "promptfoo/tbuckley__promptfoo/node-package/output.json": (1, "unscored"),
    "promptfoo/tbuckley__promptfoo/simple-cli/output.json": (4, "unscored"),
    # Cases whose evaluator crashed.
    "pydantic-evals/generated/baseline.json": (1, "errored"),
    "pydantic-evals/generated/repeat2.json": (2, "errored"),
}
# Its summary lists a second task with no samples file, which is an incomplete run.
LACKS_A_TASK = "lm-eval/evaleval__every_eval_ever/"
COST_PRECISION = 1e-6  # the expected costs have six decimals

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CASES, reason="the real samples are not beside the checkout"),
]


def found(run):
    counts = Counter(map(outcome, run.results), items=len(outcomes(run)), attempts=len(run.results))
    cost = sum(result.cost_usd or 0 for result in run.results if not result.cost_estimated)
    return (*(counts[key] for key in COUNTS), cost)


def corrected(path):
    count, instead = UNEARNED.get(path, (0, "unscored"))
    entries = []
    for entry in CASES[path]:
        moved = {"passed": (entry["passed"] or 0) - count, instead: (entry[instead] or 0) + count}
        entries.append(entry | moved)
    if path == LACKS_A_TASK:
        entries.append(dict.fromkeys((*COUNTS, "cost_usd"), 0) | {"label": ""})
    return entries


def expected(entries):
    """lm-eval's entries are by subtask, and a group's run is their sum."""
    groups = defaultdict(list)
    for position, entry in enumerate(entries):
        model, in_group, _ = entry["label"].partition(f" / {GROUP}_")
        groups[model if in_group else position].append(entry)
    return [
        tuple(sum(entry[key] or 0 for entry in group) for key in (*COUNTS, "cost_usd"))
        for group in groups.values()
    ]


@pytest.mark.parametrize("path", sorted(CASES.keys() - MESSAGES.keys()))
def test_counts_and_recorded_cost(path):
    runs = evalpages.load(SAMPLES / path)
    rows = sorted(expected(corrected(path)))
    wanted = [pytest.approx(row, abs=COST_PRECISION) for row in rows]
    assert sorted(map(found, runs)) == wanted
    if not path.startswith("swebench"):  # whose headlines are in another file
        disagrees = any(entry["check"].startswith("DISAGREES") for entry in CASES[path])
        assert any(has_notice(run, "own headline") for run in runs) == disagrees


@pytest.mark.parametrize(("path", "words"), MESSAGES.items())
def test_files_that_are_no_runs_say_so(path, words):
    with pytest.raises(EvalpagesError, match=words):
        evalpages.load(SAMPLES / path)
