"""Home-made tables from real projects, read in place where they are at hand."""

import json

import pytest
from histories import SAMPLES

from evalpages.model.errors import EvalpagesError
from evalpages.model.settings import Settings
from evalpages.readers.registry import read_runs
from evalpages.readers.remarks import Remarks
from evalpages.readers.source import Source

EXPECTED = SAMPLES / "expected.json"
CASES = json.loads(EXPECTED.read_text()) if EXPECTED.exists() else []
HOMEMADE = {case["path"]: case["runs"] for case in CASES if case["format"] == "homemade"}
TWO_VERDICTS = "homemade/FTC23368__SalesCompAgentDuplicate/eval_results.csv"
ONE_ROW_PER_RUN = "homemade/rejot-dev__semcheck/results.csv"

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CASES, reason="the real samples are not beside the checkout"),
]


def read(path, **column_flags):
    return read_runs(
        Source(SAMPLES / path, SAMPLES, Settings(column_flags=column_flags)), Remarks()
    )


def counts(run):
    outcomes = [each.score == 1 if each.passed is None else each.passed for each in run.results]
    costs = [each.cost_usd for each in run.results if each.cost_usd is not None]
    return {
        "items": len({each.id for each in run.results}),
        "attempts": len(run.results),
        "passed": outcomes.count(True),
        "failed": outcomes.count(False),
        "errored": sum(each.error is not None for each in run.results),
        "unscored": sum(each.passed is None and each.score not in (0, 1) for each in run.results),
        "cost_usd": pytest.approx(sum(costs)) if costs else None,
    }


@pytest.mark.parametrize("path", sorted(HOMEMADE.keys() - {ONE_ROW_PER_RUN}))
def test_counts_and_cost(path):
    name, runs = read(path, **({"passed": "resp_result"} if path == TWO_VERDICTS else {}))
    assert name == "table"
    for run, expected in zip(runs, HOMEMADE[path], strict=True):
        found = counts(run)
        assert found == {key: expected[key] for key in found}
        assert len(runs) == 1 or run.variant == expected["label"]


def test_two_verdict_columns_are_two_scores():
    [result, *_] = read(TWO_VERDICTS)[1][0].results
    assert {"cat_result", "resp_result"} <= result.scores.keys()


def test_a_table_of_runs_is_refused():
    with pytest.raises(EvalpagesError, match="one row per run"):
        read(ONE_ROW_PER_RUN)
