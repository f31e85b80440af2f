"""OpenTelemetry traces, and the table of verdicts beside them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from tool_files import FIXTURES, copied, has_notice, outcomes, save

import evalpages
from evalpages.model.errors import EvalpagesError

SHARED = Path(__file__).parents[4] / "shared"
A, B, C = "a" * 32, "b" * 32, "c" * 32
START = 1_767_607_200 * 10**9


def attributes(stated):
    kinds = {str: "stringValue", int: "intValue", float: "doubleValue"}
    return [{"key": key, "value": {kinds[type(value)]: value}} for key, value in stated.items()]


def span(trace, number, parent=None, stated=None, **more):
    return {
        "traceId": trace,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": "work",
        "startTimeUnixNano": str(START + number * 10**9),
        "endTimeUnixNano": str(START + (number + 1) * 10**9),
        "attributes": attributes(stated or {}),
        **more,
    }


def agent(trace, asked="Why?", stated=None, **more):
    own = {"openinference.span.kind": "AGENT", "input.value": asked}
    return span(trace, 1, None, own | (stated or {}), **more)


def call(trace, number=2, parent=1, tokens=10, cost=None, model="small-1"):
    stated = {"gen_ai.operation.name": "chat", "gen_ai.request.model": model}
    stated |= {"gen_ai.usage.input_tokens": tokens, "gen_ai.response.id": f"{trace}-{number}"}
    return span(trace, number, parent, stated | ({"operation.cost": cost} if cost else {}))


def document(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def evaluation(label, **more):
    stated = {"gen_ai.evaluation.name": "right", "gen_ai.evaluation.score.label": label}
    return {"attributes": attributes(stated | more)}


def load(folder, *spans, table=None):
    save(folder / "traces.json", document(*spans))
    if table:
        (folder / "verdicts.csv").write_text(table)
    [run] = evalpages.load(folder)
    return run


def test_a_real_genai_trace_nests_its_sub_agent():
    [run] = evalpages.load(FIXTURES / "otlp/genai")
    assert outcomes(run) == {"first-ferry": "passed", "last-ferry": "failed"}
    result = run.results[1]
    assert (result.input, result.reason) == ("When is the last ferry?", "It gave the first ferry.")
    assert result.output == "At ten past six, for 4 euros."
    # What pydantic-ai's own `usage` said of each agent's run.
    uses = [(use.model, use.input_tokens, use.output_tokens) for use in result.model_uses]
    assert uses == [("large-1", 118, 28), ("small-1", 54, 6)]
    assert (result.input_tokens, result.output_tokens) == (172, 34)
    assert [(turn.tool or turn.role, turn.agent, turn.parent) for turn in result.trace] == [
        ("system", None, None),
        ("user", None, None),
        ("span", "desk", None),
        ("assistant", "desk", 3),
        ("timetable", "desk", 3),
        ("ask_fares", "desk", 3),
        ("span", "fares", 6),
        ("assistant", "fares", 7),
        ("assistant", "desk", 3),
    ]


def test_a_real_openinference_trace_has_the_calls_that_only_its_messages_show():
    [run] = evalpages.load(FIXTURES / "otlp/openinference")
    assert list(outcomes(run).values()) == ["passed", "failed"]
    result = run.results[0]
    assert (result.input_tokens, result.output_tokens, result.cache_read_tokens) == (110, 21, 30)
    calls = [(turn.tool, turn.arguments, turn.content) for turn in result.trace if turn.tool]
    assert calls == [("timetable", {"pier": "north"}, "06:10")]


@pytest.mark.skipif(not SHARED.is_dir(), reason="the samples are not here")
@pytest.mark.parametrize("name", ["otlp-openinference", "otlp-tempo-batches", "span-dump"])
def test_each_envelope_gives_one_unscored_attempt(name):
    [run] = evalpages.load(SHARED / "shapes-wanted" / name)
    [result] = run.results
    assert (result.passed, result.latency_s) == (None, 3)
    assert (result.input_tokens, result.output_tokens) == (40, 9)
    assert [turn.parent for turn in result.trace] == [None, 1, 1]


def test_tokens_and_cost_count_once(tmp_path):
    total = {"llm.token_count.prompt": 30, "llm.cost.total": 0.75}
    inner = call(A, 3, parent=2, cost=0.25)
    spans = [agent(A, stated=total), call(A, cost=0.25), inner, inner, call(A, 4, 1, 20, 0.5)]
    [result] = load(tmp_path, *spans).results
    assert (result.input_tokens, result.cost_usd) == (30, 0.75)
    assert [turn.input_tokens for turn in result.trace if turn.role == "assistant"] == [10, 20]


def test_a_part_of_the_cost_is_not_the_whole(tmp_path):
    [result] = load(tmp_path, agent(A), call(A, cost=0.25), call(A, 3, model="other")).results
    assert result.cost_usd is None


def test_a_graders_calls_are_not_the_systems(tmp_path):
    grader = span(A, 3, 1, {"openinference.span.kind": "EVALUATOR"})
    [result] = load(tmp_path, agent(A), call(A), grader, call(A, 4, 3, tokens=500)).results
    assert (result.input_tokens, result.judge_input_tokens, len(result.trace)) == (10, 500, 2)


def test_a_span_without_its_parent_hangs_from_the_root(tmp_path):
    run = load(tmp_path, agent(A), call(A, parent=9))
    assert run.results[0].trace[1].parent == 1
    assert has_notice(run, f"hang from the root: trace {A}")


@pytest.mark.parametrize("parents", [(3, 2), (2, 1)])
def test_a_cycle_of_parents_is_an_error(tmp_path, parents):
    with pytest.raises(EvalpagesError, match=f"trace {A} has spans whose parents form a cycle"):
        load(tmp_path, agent(A), call(A, 2, parents[0]), call(A, 3, parents[1]))


def test_a_deep_trace_is_read(tmp_path):
    chain = [span(A, number, number - 1) for number in range(2, 2001)]
    assert load(tmp_path, agent(A), *chain).results[0].trace[-1].parent == 1999


def test_other_traffic_is_no_item(tmp_path):
    assert len(load(tmp_path, agent(A), span(B, 1)).results) == 1
    with pytest.raises(EvalpagesError, match="none with the GenAI or OpenInference attributes"):
        load(tmp_path, span(B, 1))


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([evaluation("Pass")], "passed"),
        ([evaluation("pass"), evaluation("incorrect")], "failed"),
        ([evaluation("pass"), evaluation("", **{"error.type": "timeout"})], "errored"),
        ([evaluation("relevant")], "unscored"),
    ],
)
def test_evaluation_events_grade_a_trace(tmp_path, events, expected):
    assert outcomes(load(tmp_path, agent(A, events=events))) == {"Why?": expected}


def test_a_later_evaluation_finds_its_trace(tmp_path):
    feedback = {"evaluations.0.evaluation.name": "right", "evaluations.0.evaluation.label": "fail"}
    linked = span(C, 1, None, feedback, links=[{"traceId": A}])
    log = evaluation("pass", **{"gen_ai.response.id": f"{B}-2"})
    logs = {"resourceLogs": [{"scopeLogs": [{"logRecords": [log]}]}]}
    save(tmp_path / "all.jsonl", [logs, document(agent(A), agent(B, "How?"), call(B), linked)])
    [run] = evalpages.load(tmp_path)
    assert outcomes(run) == {"Why?": "failed", "How?": "passed"}


def test_a_failed_root_is_an_error_and_a_failed_call_is_not(tmp_path):
    failed = {"status": {"code": 2, "message": "Timed out"}}
    run = load(tmp_path, agent(A, **failed), agent(B, "How?"), call(B) | failed)
    assert outcomes(run) == {"Why?": "errored", "How?": "unscored"}


def test_rows_and_traces_without_a_partner_are_named(tmp_path):
    table = f"Trace ID,id,verdict\n0x{A.upper()},one,pass\n{C},three,fail\n"
    run = load(tmp_path, agent(A), agent(B, "How?"), table=table)
    assert outcomes(run) == {"one": "passed", "three": "failed", "How?": "unscored"}
    assert has_notice(run, "count without one: line 3")
    assert has_notice(run, f"no grade from it: trace {B}")


def test_an_item_pairs_across_runs_whatever_its_trace_id(tmp_path):
    for day, trace in (("2026-01-05", A), ("2026-01-06", B)):
        save(tmp_path / f"{day}.json", document(agent(trace)))
    (tmp_path / "verdicts.csv").write_text(f"trace_id,passed\n{A},true\n{B},false\n")
    found = sorted(outcomes(run)["Why?"] for run in evalpages.load(tmp_path))
    assert found == ["failed", "passed"]


def test_a_file_for_each_trace_makes_one_run(tmp_path):
    for trace in (A, B, C):
        save(tmp_path / f"{trace}.json", document(agent(trace, trace[0])))
    save(tmp_path / "verdicts.jsonl", [{"trace_id": each, "passed": True} for each in (A, B, C)])
    [run] = evalpages.load(tmp_path)
    assert outcomes(run) == dict.fromkeys("abc", "passed")


def test_the_tables_verdict_replaces_that_of_an_event(tmp_path):
    table = f"trace_id,verdict\n{A},fail\n"
    run = load(tmp_path, agent(A, events=[evaluation("pass")]), table=table)
    assert outcomes(run) == {"Why?": "failed"}


def test_two_rows_for_one_trace_are_refused(tmp_path):
    with pytest.raises(EvalpagesError, match="same trace_id on line 2 and line 3"):
        load(tmp_path, agent(A), table=f"trace_id,verdict\n{A},pass\n{A},fail\n")


@pytest.mark.slow
def test_add_stores_the_joined_run_once(tmp_path):
    out = copied("otlp/genai", tmp_path)
    [original] = evalpages.load(out)
    for named in (["genai/traces.jsonl"], ["genai/traces.jsonl", "genai/verdicts.csv"]):
        command = [sys.executable, "-m", "evalpages", "add", *named]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        (out / "notes.json").write_text(json.dumps({"note": "A new neighbour"}))
    [run] = evalpages.load(tmp_path / "runs")
    assert run.results == original.results
