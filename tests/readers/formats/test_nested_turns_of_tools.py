"""Sub-agents, times and conversations in the files of tools that record them."""

import pytest
from tool_files import FIXTURES, copied, data_of, load_data, save

import evalpages


def outline(result):
    return [(turn.tool or turn.agent or turn.role, turn.parent) for turn in result.trace]


def test_inspect_nests_an_agent_used_as_a_tool_and_a_handoff():
    [run] = evalpages.load(FIXTURES / "inspect-agents")
    [result] = run.results
    assert outline(result) == [
        *[("system", None), ("user", None), ("desk", None)],
        *[("assistant", 3), ("fares", 3), ("fares", 5)],
        *[("assistant", 6), ("lookup", 6), ("assistant", 6)],
        *[("assistant", 3), ("transfer_to_times", 3), ("times", 11)],
        *[("assistant", 12), ("lookup", 12), ("assistant", 12)],
    ]
    tokens = [turn.input_tokens for turn in result.trace if turn.model]
    assert tokens == [10, 100, 101, 20, 200, 201]
    assert sum(tokens) == result.input_tokens
    outer, inner = result.trace[4:6]
    assert outer.start_s < inner.start_s < outer.start_s + outer.latency_s


@pytest.mark.parametrize("is_embedded", [True, False])
def test_harbor_nests_a_sub_agents_trajectory(tmp_path, is_embedded):
    job = copied("harbor/nightly", tmp_path)
    path = min(job.glob("*/agent/trajectory.json"))
    reference = {"trajectory_id": "t1", "trajectory_path": "/logs/agent/helper.json"}
    observation = {"results": [{"source_call_id": "c", "subagent_trajectory_ref": [reference]}]}
    call = {"tool_call_id": "c", "function_name": "delegate", "arguments": {}}
    step = {"source": "agent", "tool_calls": [call], "observation": observation}
    reply = {"source": "agent", "message": "Found it.", "metrics": {"prompt_tokens": 7}}
    inner = {"trajectory_id": "t1", "agent": {"name": "searcher"}, "steps": [reply]}
    outer = data_of(path) | {"steps": [step]}
    if is_embedded:
        outer["subagent_trajectories"] = [inner]
    else:
        save(path.with_name("helper.json"), inner)
    save(path, outer)
    results = [result for run in evalpages.load(job) for result in run.results]
    [result] = [each for each in results if any(turn.parent for turn in each.trace)]
    assert outline(result) == [("delegate", None), ("searcher", 1), ("assistant", 2)]
    assert result.trace[2].input_tokens == 7


def test_langfuse_nests_through_spans_that_are_not_shown(tmp_path):
    def observation(name, kind, parent, second):
        start = f"2026-03-02T10:00:0{second}Z"
        return {"id": name, "name": name, "type": kind, "startTime": start} | {
            "parentObservationId": parent
        }

    trace = {"timestamp": "2026-03-02T10:00:00Z", "projectId": "p", "input": "Why?"}
    trace["scores"] = [{"name": "right", "value": 1}]
    observations = [
        observation("desk", "AGENT", None, 0),
        observation("chain", "SPAN", "desk", 1),
        observation("call", "GENERATION", "chain", 2) | {"model": "small-1"},
    ]
    [run] = load_data({"trace": trace, "observations": observations}, tmp_path)
    [result] = run.results
    assert outline(result) == [("desk", None), ("assistant", 1)]
    assert (result.trace[1].start_s, result.trace[1].model) == (2, "small-1")


def test_promptfoo_keeps_an_attacks_conversation_and_its_kind(tmp_path):
    messages = [{"role": role, "content": "Hello"} for role in ("user", "assistant") * 2]
    attack = {"pluginId": "pii:direct", "strategyId": "crescendo", "severity": "high"}
    data = data_of(FIXTURES / "promptfoo/version-2.json")
    data["results"]["results"][0]["metadata"] = attack | {"messages": messages}
    [result] = [each for run in load_data(data, tmp_path) for each in run.results if each.tags]
    assert result.tags == ["plugin: pii:direct", "strategy: crescendo", "severity: high"]
    assert [turn.role for turn in result.trace] == ["user", "assistant"] * 2
