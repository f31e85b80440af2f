"""A field that nobody listed stays private."""

import json

import msgspec
import pytest
from histories import last_report, results, run

from evalpages.analysis.stats.paired import Paired
from evalpages.analysis.tallies import Tally
from evalpages.model.attempts import outcome_of
from evalpages.model.digest import RunDigest
from evalpages.model.failure import WITHHELD, Failure
from evalpages.model.run import Criterion, Judge, Result, Rubric, RunFacts, Turn
from evalpages.outputs.as_json import report_data
from evalpages.store.withholding import withhold_digest, withhold_result

PRIVATE = "a customer's address"


def with_new_field(kind, **fields):
    """A record as it would be once somebody had added a field to its type."""
    grown = msgspec.defstruct("Grown", [("unlisted", str, "")], bases=(kind,), kw_only=True)
    return grown(**fields, unlisted=PRIVATE)


@pytest.mark.parametrize(
    ("level", "passed", "is_published"),
    [
        ("all", True, True),
        ("failures", False, True),
        ("failures", True, False),
        ("numbers", False, False),
    ],
)
def test_a_new_field_of_a_result_goes_out_only_with_its_text(level, passed, is_published):
    public = withhold_result(with_new_field(Result, id="a", passed=passed, cost_usd=0.5), level)
    assert (PRIVATE in repr(public)) == is_published
    assert (public.id, public.passed, public.cost_usd) == ("a", passed, 0.5)


def test_a_withheld_error_is_still_an_error():
    result = Result(id="a", error=PRIVATE, trace=[Turn(content=PRIVATE)], metadata={"k": PRIVATE})
    public = withhold_result(result, "numbers")
    assert public == Result(id="a", error=WITHHELD)
    assert outcome_of(public) == "E"


def test_a_new_field_anywhere_in_a_digest_is_private():
    fields = msgspec.structs.asdict(last_report(run(0, "PF")).run)
    criterion = with_new_field(Criterion, name="Tone", points=2)
    fields["facts"] = with_new_field(
        RunFacts,
        id="r0",
        settings={"prompt": PRIVATE, "temperature": 0.5},
        rubric=with_new_field(Rubric, criteria=[criterion]),
        judge=with_new_field(Judge, model="small", instructions=PRIVATE),
    )
    fields["failures"] = {"item_1": with_new_field(Failure, what=PRIVATE, layer="tools")}
    digest = with_new_field(RunDigest, **fields)
    assert repr(digest).count(PRIVATE) == 9

    withhold_digest(digest, "numbers")

    assert PRIVATE not in repr(digest)
    assert digest.attempts == ("P", "F")
    assert digest.failures["item_1"].layer == "tools"
    assert digest.facts.settings == {"prompt": "withheld", "temperature": 0.5}
    assert (digest.facts.judge.model, digest.facts.rubric.possible) == ("small", 2)


def test_a_new_field_of_an_analysis_is_no_json_key():
    report = last_report(run(0, "PP"), run(1, results("PF")))
    before = report_data(report)
    summary, comparison = report.summary, report.comparison
    summary.success = with_new_field(Tally, **msgspec.structs.asdict(summary.success))
    comparison.test = with_new_field(Paired, **msgspec.structs.asdict(comparison.test))
    assert report_data(report) == before
    assert PRIVATE not in json.dumps(report_data(report))
