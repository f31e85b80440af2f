import json

import pytest
from sites import Parsed, cli, files_holding, reports, settings

import evalpages
from evalpages.loading.diagnosis.attribution import explain
from evalpages.model.run import Result
from evalpages.model.traces import is_look_up
from evalpages.parsing.records import convert
from evalpages.readers.formats import tau2_bench, tau_bench
from evalpages.readers.formats.deepeval import _expected_calls

ASK = {"role": "user", "content": "Refund order 17"}
REPLY = {"role": "assistant", "content": "You get 1,250 back."}
LOOK_UP = {"tool": "get_order", "arguments": {"order": 17}}


def call(tool="refund", error=None, **arguments):
    return {"tool": tool, "arguments": arguments, "error": error}


def explained(expected, *calls, **fields):
    result = {"id": "a", "passed": False, "output": "x", "trace": [ASK, *calls, REPLY]}
    return explain(convert(result | {"expected_calls": expected} | fields, Result), [], None)


@pytest.mark.parametrize(
    ("expected", "calls", "what", "turn"),
    [
        ([call(order=17)], [LOOK_UP], "Never called refund with order 17.", 3),
        (
            [call(order=17)],
            [LOOK_UP, call(order=71)],
            "Called refund with order 71, expected 17.",
            3,
        ),
        (
            [call(order=17, to="card")],
            [call(order=17)],
            'Called refund without to, expected "card".',
            2,
        ),
        ([], [LOOK_UP, call(order=17)], "Called refund with order 17, which was not expected.", 3),
        ([call(order=17)], [call(order=17)] * 2, "Called refund with order 17 once too often.", 3),
        (
            [call(order=17)],
            [call(order=9), call(order=17)],
            "Called refund with order 9, which was not expected.",
            2,
        ),
        (
            [call(order=17, amount=5)],
            [call(order=17, amount=6), call(order=17, amount=5)],
            "Called refund with amount 6, expected 5.",
            2,
        ),
        (
            ["refund"],
            [call("cancel")],
            "Called cancel, which was not expected, and never called refund.",
            2,
        ),
        (
            [call(order=1, amount=5), call(order=2, amount=6)],
            [call(order=2, amount=5), call(order=1, amount=5)],
            "Called refund with amount 5, expected 6.",
            2,
        ),
        (
            [call(legs=[{"day": 1}, {"day": 2}])],
            [call(legs=[{"day": 1, "seat": "A"}, {"day": 3}])],
            "Called refund with legs[1].day 3, expected 2.",
            2,
        ),
        ([call(ids=["a", "b"])], [call(ids=["a"])], 'Called refund without "b" in ids.', 2),
        (
            [call(ids=["a", "b"]), "notify"],
            [call(ids=["b", "a"])],
            "Never called notify.",
            3,
        ),
        (
            [call(order=17)],
            [call(order=71, error="No such order")],
            "Called refund with order 71, expected 17. It failed: No such order",
            2,
        ),
    ],
)
def test_the_first_difference_is_named_with_its_turn_and_blames_no_layer(
    expected, calls, what, turn
):
    failure = explained(expected, *calls)
    assert (failure.what, failure.turn, failure.layer) == (what, turn, None)


def test_look_ups_refused_calls_and_unlisted_arguments_are_no_difference():
    calls = [LOOK_UP, call(order=7, error="No such order"), call(order=17, note="Sorry")]
    failure = explained([call(order=17)], *calls, reason="Rude")
    assert (failure.what, failure.turn, failure.layer) == ("Rude", None, None)


def test_the_tool_is_to_blame_when_the_expected_call_fails_or_an_outage_came_first():
    failure = explained([call(order=17)], call(order=17, error="Ledger is locked"))
    assert failure.what == "Called refund as expected, but it failed: Ledger is locked"
    assert (failure.layer, failure.evidence) == ("tool", "the expected call to refund errored")
    failure = explained(["refund"], LOOK_UP | {"error": "HTTP 503"})
    assert (failure.what, failure.layer, failure.turn) == ("Never called refund.", "tool", 2)


def test_a_required_text_counts_only_when_the_agent_said_it():
    assert explained(None, must_say=["1250", "YOU GET"]).what == "No reason recorded"
    assert explained(None, must_say=["order 17"]).what == 'Never said "order 17".'


def test_the_graders_words_are_kept_and_a_limit_comes_first():
    assert explained(["refund"], reason="Rude.").what == "Never called refund. Rude."
    cut_short = explained(["refund"], reason="Out of steps.", hit_limit=True)
    assert cut_short.what == "Out of steps. Never called refund."


def test_nothing_is_claimed_of_a_trace_that_was_not_recorded_or_an_attempt_that_crashed():
    assert explained(["refund"], trace=[], reason="Rude").what == "Rude"
    assert explained(["refund"], passed=None, error="Crashed").what == "Crashed"


@pytest.mark.parametrize("tool", ["get_order", "getOrder", "crm.search", "check_status", "think"])
def test_look_ups_are_known_by_name(tool):
    assert is_look_up(tool)


@pytest.mark.parametrize("tool", ["checkout", "check_in", "cancel", "listing_add", "set_target"])
def test_a_name_that_only_begins_like_a_look_up_is_none(tool):
    assert not is_look_up(tool)


@pytest.mark.parametrize(
    "written",
    [
        [{"tool": "refund", "arguments": {"order": 17}}],
        {"Name": "refund", "Args": {"order": 17}},
        [{"function": {"name": "refund", "arguments": '{"order": 17}'}}],
        '[{"tool": "refund", "arguments": {"order": 17}}]',
    ],
)
def test_expected_calls_are_read_as_tools_and_tables_write_them(written):
    assert explained(written).what == "Never called refund with order 17."


@pytest.mark.parametrize("written", [3, "two or three", [{"count": 2}]])
def test_the_key_used_for_something_else_stays_metadata(written):
    result = convert({"id": "a", "expected_calls": written}, Result)
    assert (result.expected_calls, result.metadata) == (None, {"expected_calls": written})


def test_a_dataset_gives_the_calls_and_their_secrets_are_masked(tmp_path):
    items = [{"id": "a", "input": "Hi", "expected_calls": [call(password="hunter2hunter2")]}]
    (tmp_path / "items.json").write_text(json.dumps(items))
    (tmp_path / "evalpages.yml").write_text("dataset: items.json")
    results = [{"id": "a", "passed": False, "trace": [ASK, REPLY]}]
    (tmp_path / "r1.json").write_text(json.dumps({"format": "evalpages/1", "results": results}))
    [run] = evalpages.load(tmp_path / "r1.json", config=tmp_path / "evalpages.yml")
    what = explain(run.results[0], [], None).what
    assert what.startswith("Never called refund with password")
    assert "hunter2" not in what


def test_tau_bench_names_the_missing_change_and_gives_every_task_a_golden_answer(tmp_path):
    actions = [{"name": name, "kwargs": {"id": "A1"}} for name in ("get_booking", "cancel")]
    rows = []
    for number, expected in enumerate([actions, []]):
        info = {"task": {"instruction": "Cancel", "actions": expected, "outputs": []}}
        rows.append({"task_id": number, "reward": 0.0, "info": info, "traj": [ASK, REPLY]})
    (tmp_path / "trials.json").write_text(json.dumps(rows))
    [run] = evalpages.load(tmp_path / "trials.json")
    assert explain(run.results[0], [], None).what == 'Never called cancel with id "A1".'
    assert run.results[1].expected == tau_bench.NO_ACTION


@pytest.mark.parametrize(
    ("failed_part", "what"),
    [
        ("DB", 'Never called cancel with id "A1".'),
        ("ACTION", "Never called get_booking."),
        ("COMMUNICATE", 'Never said "327".'),
        ("NL_ASSERTION", "No reason recorded"),
    ],
)
def test_tau2_bench_is_explained_only_by_the_part_of_the_reward_that_failed(failed_part, what):
    look_up = {"name": "get_booking", "arguments": {"id": "A1"}, "compare_args": []}
    actions = [look_up, {"name": "cancel", "arguments": {"id": "A1"}}]
    simulation = {"reward_info": {"reward_breakdown": {"DB": 1.0} | {failed_part: 0.0}}}
    criteria = {"actions": actions, "communicate_info": ["327"]}
    assert explained(None, **tau2_bench.expected_actions(simulation, criteria)).what == what


def test_deepeval_is_explained_by_its_expected_tools_only_when_they_were_graded():
    case = {"expectedTools": [{"name": "refund", "inputParameters": {"order": 17}}]}
    assert _expected_calls(case) == {}
    case["metricsData"] = [{"name": "Tool Correctness", "success": False}]
    assert explained(None, **_expected_calls(case)).what == "Never called refund."
    case["toolsCalled"] = [{"name": "refund"}]
    failure = explained(None, call(order=71), **_expected_calls(case))
    assert failure.what == "Called refund with order 71, expected 17."


def test_adk_is_explained_by_its_expected_tool_uses_when_their_metric_failed(tmp_path):
    def invocation(order):
        return {"intermediate_data": {"tool_uses": [{"name": "refund", "args": {"order": order}}]}}

    turns = [{"actual_invocation": invocation(71), "expected_invocation": invocation(17)}]
    cases = []
    for name in ("tool_trajectory_avg_score", "response_match_score"):
        metric = {"metric_name": name, "score": 0, "threshold": 1, "eval_status": 2}
        case = {"eval_id": name, "final_eval_status": 2, "overall_eval_metric_results": [metric]}
        cases.append(case | {"eval_metric_result_per_invocation": turns})
    (tmp_path / "adk.json").write_text(json.dumps({"eval_case_results": cases}))
    [run] = evalpages.load(tmp_path / "adk.json")
    whats = {result.id: explain(result, [], None).what for result in run.results}
    assert whats["tool_trajectory_avg_score"].startswith(
        "Called refund with order 71, expected 17."
    )
    assert "refund" not in whats["response_match_score"]


@pytest.mark.slow
def test_expected_calls_survive_add_and_are_published_as_text_or_not_at_all(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = []
    for item, expected in {"a": [], "b": [call("notify", to="<b>Quimby")]}.items():
        trace = [ASK, call(order=17), REPLY]
        results.append({"id": item, "passed": False, "expected_calls": expected, "trace": trace})
    (tmp_path / "r1.json").write_text(json.dumps({"format": "evalpages/1", "results": results}))
    cli("add", "r1.json")
    first = reports()[0]["failures"][0]
    assert (first["what"], first["turn"]) == (
        "Called refund with order 17, which was not expected.",
        2,
    )
    cli("build")
    assert "<b>Quimby" in Parsed("site/items/default/b.html").text
    settings(publish={"text": "numbers"})
    cli("build")
    assert files_holding("Quimby", "site") == files_holding("notify with", "site") == []
