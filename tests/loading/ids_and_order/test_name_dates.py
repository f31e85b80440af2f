"""A date in a file's name is the run's, unless it is its model's."""

import pytest
from tool_files import data_of, fixture, load_data


@pytest.mark.parametrize(
    ("name", "year"),
    [("GPT-4o-2024-08-06.json", None), ("gpt-4o-2024-08-06_2026-03-02.json", 2026)],
)
def test_a_models_date_is_not_the_runs(tmp_path, name, year):
    data = {"model": "openai/gpt-4o-2024-08-06", "results": [{"id": "a", "passed": True}]}
    [run] = load_data(data, tmp_path, name)
    assert getattr(run.date, "year", None) == year


def test_nor_is_that_of_the_simulated_user(tmp_path):
    name = (
        "act-claude-3-5-sonnet-20241022-0.0_range_0--1_user-gpt-4o-2024-08-06-llm_0302090000.json"
    )
    [run] = load_data(data_of(fixture("tau-bench/*.json")), tmp_path, name)
    assert (run.model, run.date) == ("claude-3-5-sonnet-20241022", None)
