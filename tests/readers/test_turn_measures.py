"""Calls and times by tool agree with a count made straight from the tools' own files."""

import json
from collections import Counter

import pytest
from histories import SAMPLES
from sites import needs_samples, reports

import evalpages

pytestmark = needs_samples


def by_tool(path, key):
    [report] = reports(path)
    return {tool["name"]: tool[key] for tool in report["tools"] if tool[key]}


def turns_of(path):
    return [turn for run in evalpages.load(path) for each in run.results for turn in each.trace]


@pytest.mark.parametrize("pattern", ["*/*browser.json", "generated/*adder*.json"])
def test_inspect(pattern):
    [path] = (SAMPLES / "inspect").glob(pattern)
    calls, errors, seconds = Counter(), Counter(), Counter()
    for sample in json.loads(path.read_text("utf-8"))["samples"]:
        for event in sample["events"]:
            if event["event"] == "tool":
                calls[event["function"]] += 1
                errors[event["function"]] += bool(event.get("error"))
                seconds[event["function"]] += event["working_time"]
    assert calls
    assert by_tool(path, "calls") == calls
    assert by_tool(path, "errors") == +errors
    assert by_tool(path, "latency_s") == pytest.approx(dict(seconds))


def test_inspects_model_calls():
    [path] = (SAMPLES / "inspect").glob("*/*browser.json")
    [sample] = json.loads(path.read_text("utf-8"))["samples"]
    events = [event for event in sample["events"] if event["event"] == "model"]
    replies = [turn for turn in turns_of(path) if turn.role == "assistant"]
    assert [turn.latency_s for turn in replies] == [event["working_time"] for event in events]


@pytest.mark.slow
def test_tau_bench():
    [path] = (SAMPLES / "tau-bench").rglob("*.json")
    calls, errors = Counter(), Counter()
    for trial in json.loads(path.read_text("utf-8")):
        for message in trial["traj"]:
            if message["role"] == "tool":
                calls[message["name"]] += 1
                errors[message["name"]] += message["content"].startswith("Error:")
    assert (by_tool(path, "calls"), by_tool(path, "errors")) == (calls, +errors)


def test_tau2_benchs_turns_add_up_to_the_agents_cost():
    [path] = (SAMPLES / "tau2-bench").glob("*/results.json")
    stated = sum(each["agent_cost"] for each in json.loads(path.read_text("utf-8"))["simulations"])
    assert sum(turn.cost_usd or 0 for turn in turns_of(path)) == pytest.approx(stated)
