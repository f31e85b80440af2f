import pytest
from histories import results, run, write_runs
from sites import cli, reports, settings

from evalpages.loading.grades.pricing import estimate_costs
from evalpages.model.run import Result, Run

TOKENS = {"input_tokens": 1_000_000, "output_tokens": 100_000}


def cost(here, rows, **facts):
    write_runs(here / "runs", run(0, rows, **facts))
    return reports()[0]["cost"]


def test_own_prices_with_cached_tokens_and_the_judge_apart(here):
    own = {"input": 2, "output": 10, "cache_read": 1}
    settings(prices={"mine": own, "judge": {"input": 5, "output": 5}})
    rows = results("P", **TOKENS, cache_read_tokens=500_000, judge_input_tokens=200_000)
    found = cost(here, rows, model="local/mine", judge={"model": "judge"})
    assert (found["total_usd"], found["judge_usd"], found["estimated"]) == (2.5, 1.0, True)
    assert "Total: $2.50 (estimated)" in cli("report").stdout


@pytest.mark.parametrize("model", ["gpt-4o-mini", "openai/gpt-4o-mini", "openai:chat:gpt-4o-mini"])
def test_listed_prices(here, model):
    assert cost(here, results("P", **TOKENS), model=model)["total_usd"] == pytest.approx(0.21)


@pytest.mark.parametrize(("date", "dollars"), [("2025-05-01", 14), ("2025-07-01", 2.8)])
def test_the_price_is_the_one_at_the_runs_date(here, date, dollars):
    found = cost(here, results("P", **TOKENS), model="openai/o3", date=date)
    assert found["total_usd"] == pytest.approx(dollars)


@pytest.mark.parametrize("model", ["no-such-model", "ollama/gpt-4o-mini", None])
def test_an_unknown_model_stays_not_recorded(here, model):
    assert cost(here, results("P", **TOKENS), model=model)["total_usd"] is None


MINE = {"mine": {"input": 1, "output": 0}, "big": {"input": 100, "output": 0}}


def one_recorded_of_ten():
    rows = results("P" * 10, **TOKENS)
    rows[0]["cost_usd"] = 0.5
    return rows


def test_rows_with_only_tokens_count_beside_a_recorded_cost(here):
    settings(prices=MINE)
    found = cost(here, one_recorded_of_ten(), model="mine")
    assert (found["total_usd"], found["attempts_without_cost"]) == (9.5, 0)
    assert "Total: $9.50 (partly estimated)" in cli("report").stdout


def test_a_total_says_what_it_lacks(here):
    rows = one_recorded_of_ten()
    rows[0]["judge_cost_usd"] = 0.1
    rows[1]["judge_input_tokens"] = 50
    found = cost(here, rows, model="no-such-model")
    assert (found["total_usd"], found["attempts_without_cost"]) == (0.5, 9)
    assert (found["judge_usd"], found["judge_attempts_without_cost"]) == (0.1, 1)
    assert "over 1 of 10 items" in cli("report").stdout


@pytest.mark.parametrize(("second", "dollars"), [("big", 10.1), ("no-such-model", None)])
def test_each_model_of_an_attempt_has_its_own_price(here, second, dollars):
    settings(prices=MINE)
    uses = [{"model": name, "input_tokens": 100_000} for name in ("mine", second)]
    rows = results("P", input_tokens=200_000, model_uses=uses)
    assert cost(here, rows, model="mine")["total_usd"] == dollars


@pytest.mark.parametrize("recorded_usd", [0.5, 5])
@pytest.mark.parametrize("times", [1, 3])
def test_a_recorded_cost_and_an_estimate_are_compared_by_tokens(here, recorded_usd, times):
    settings(prices=MINE)
    recorded = results("P" * 30, input_tokens=1_000_000, cost_usd=recorded_usd)
    estimated = results("P" * 30, input_tokens=times * 1_000_000)
    write_runs(here / "runs", run(0, recorded, model="mine"), run(1, estimated, model="mine"))
    (report,) = reports()
    assert report["comparison"]["cost"]["ratio"] == times
    assert ("cost_up" in report["decision"]["rules"]) == (times > 1)


def test_an_estimate_is_not_compared_with_a_bare_recorded_cost(here):
    settings(prices=MINE)
    recorded = run(0, results("P" * 30, cost_usd=0.5), model="mine")
    write_runs(here / "runs", recorded, run(1, results("P" * 30, **TOKENS), model="mine"))
    assert reports()[0]["comparison"]["cost"]["verdict"] == "not_comparable"


def cost_of_one(model, **used):
    run = Run(model=model, results=[Result(id="a", **used)])
    estimate_costs(run, {})
    return run.results[0].cost_usd


def test_a_model_on_a_cloud_has_that_clouds_price():
    on_azure = cost_of_one("openai/azure/gpt-4o", input_tokens=1000)
    assert on_azure == cost_of_one("azure/gpt-4o", input_tokens=1000) > 0


def test_a_fee_is_paid_for_each_request_and_not_for_each_token():
    once = cost_of_one("perplexity/sonar", input_tokens=1000)
    fee = cost_of_one("perplexity/sonar", input_tokens=1000, steps=2) - once
    assert 0 < fee < once
    longer = cost_of_one("perplexity/sonar", input_tokens=12_000)
    assert longer == pytest.approx(12 * (once - fee) + fee)
