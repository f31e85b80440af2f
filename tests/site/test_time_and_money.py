"""Nested and parallel turns count once, and a rise is put on what rose on the shared items."""

import random

import pytest
from agent_runs import team_run
from histories import last_report, results, run, write_runs

import evalpages
from evalpages.analysis.compare import tool_use
from evalpages.loading.grades.pricing import estimate_costs, forget_estimates
from evalpages.model.run import Run, Turn
from evalpages.model.settings import Price
from evalpages.model.traces import TurnTree
from evalpages.outputs.as_json import report_data
from evalpages.outputs.wording import tool_words
from evalpages.parsing.records import convert
from evalpages.store.withholding import withhold_digest


def test_each_agent_has_its_own_time_and_cost_and_they_add_up():
    report = last_report(team_run(0, 0.03))
    agents = {agent.pop("name"): agent for agent in report_data(report)["agents"]}
    assert agents == {
        "planner": pytest.approx({"calls": 12, "latency_s": 24, "cost_usd": 0.24}),
        "researcher": pytest.approx({"calls": 12, "latency_s": 60, "cost_usd": 0.39}),
        "checker": pytest.approx({"calls": 12, "latency_s": 12, "cost_usd": None}),
    }
    models = {model.name: model.cost_usd for model in report.run.turns.models}
    assert models == pytest.approx({"small": 0.24, "large": 0.39})
    for amount in tool_use.AMOUNTS:
        assert tool_use.accounted_share(report.run, amount) == pytest.approx(1)


def test_clock_time_equals_a_count_second_by_second():
    chance = random.Random(25)
    for _ in range(200):
        turns = []
        for index in range(8):
            start, latency = chance.randrange(8), chance.randrange(6)
            turns.append(
                Turn(parent=chance.randint(0, index) or None, start_s=start, latency_s=latency)
            )
        counted = [0] * len(turns)
        for second in range(14):
            running = {i for i, t in enumerate(turns) if 0 <= second - t.start_s < t.latency_s}
            innermost = running - {(turns[i].parent or 0) - 1 for i in running}
            for index in innermost:
                counted[index] += 1 / len(innermost)
        assert TurnTree(turns).clock_seconds == pytest.approx(counted)


def test_calls_without_starts_cannot_take_longer_than_their_attempt():
    trace = [{"tool": "db", "latency_s": 3}, {"tool": "web", "latency_s": 3}]
    report = last_report(run(0, results("P", trace=trace, latency_s=4)))
    assert [tool.latency_s for tool in report.run.turns.tools] == [2, 2]


def test_a_tool_that_only_new_items_use_is_not_blamed():
    def items(prefix, count, tool, latency):
        fields = {
            "passed": True,
            "latency_s": latency,
            "trace": [{"tool": tool, "latency_s": latency}],
        }
        return [{"id": f"{prefix}{number}"} | fields for number in range(count)]

    later = items("old", 20, "db", 3) + items("new", 5, "browser", 60)
    comparison = last_report(run(0, items("old", 20, "db", 1)), run(1, later)).comparison
    (sentence,) = tool_words.rises(comparison)
    assert sentence.startswith("Latency rose 200%, mostly in the tool db: 3")
    changes = {row.name: row.change for row in tool_words.rows(comparison.head, comparison.base)}
    assert changes["db"].startswith("+2")
    assert changes["browser"] == ""


@pytest.mark.parametrize(("level", "is_named"), [("failures", True), ("numbers", False)])
def test_an_agents_name_goes_out_only_with_a_trace_that_holds_it(level, is_named):
    stated = team_run(0, 0.03)
    stated["results"][1]["trace"][3]["agent"] = "only in a pass"
    digest = last_report(stated).run
    withhold_digest(digest, level)
    names = [calls.name for calls in digest.turns.agents + digest.turns.models]
    assert "only in a pass" not in names
    assert ("researcher" in names) == ("large" in names) == is_named


def test_steps_come_from_the_trace_unless_the_run_states_them(tmp_path):
    stating = team_run(1, 0.03)
    stating["results"][0]["steps"] = 2
    write_runs(tmp_path, team_run(0, 0.03), stating)
    counted, stated = evalpages.load(tmp_path)
    assert {result.steps for result in counted.results} == {6}
    assert {result.steps for result in stated.results} == {2, None}


def test_an_estimate_is_split_by_each_models_price_and_can_be_forgotten():
    uses = [{"model": name, "input_tokens": 1000} for name in ("small", "large")]
    priced = convert(run(0, results("P", trace=uses, model_uses=uses)), Run)
    prices = {"small": Price(input=1, output=1), "large": Price(input=20, output=20)}
    estimate_costs(priced, prices)
    trace = priced.results[0].trace
    assert [turn.cost_usd for turn in trace] == pytest.approx([0.001, 0.02])
    forget_estimates(priced, prices)
    assert [turn.cost_usd for turn in trace] == [None, None]
