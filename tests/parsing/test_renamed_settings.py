"""Settings under a suite's former names."""

from pathlib import Path

import pytest
from histories import run, write_runs
from sites import cli, settings

from evalpages.model.errors import EvalpagesError
from evalpages.parsing.settings_file import load_settings

pytestmark = pytest.mark.usefixtures("here")


def loaded(**values):
    settings(**values)
    return load_settings(Path("evalpages.yml"), [])


def test_a_former_names_checks_still_stop_a_run():
    settings(suites={"new": {"formerly": ["old"]}, "old": {"must_pass": ["item_0"]}})
    write_runs(Path("runs"), run(0, "P" * 40, suite="old"), run(1, "F" + "P" * 39, suite="new"))
    assert "has no run" not in cli("check", status=1).output


def test_the_new_name_wins_key_by_key():
    old = {"target": "90%", "margin": 0.2, "must_pass": ["a"], "dataset": [{"id": "a"}]}
    old |= {"thresholds": {"error_count": 7, "slice_items": 8}, "scores": {"f1": {"target": 0.5}}}
    new = {"formerly": ["old"], "margin": 0.05, "must_pass": []}
    new |= {"thresholds": {"slice_items": 9}, "scores": {"f1": {"margin": 0.1}}}
    found = loaded(target="50%", step_limit=3, suites={"new": new, "old": old})
    suite = found.suite("new")
    assert (suite.target, suite.margin, suite.must_pass, suite.step_limit) == (0.9, 0.05, [], 3)
    assert (suite.thresholds.error_count, suite.thresholds.slice_items) == (7, 9)
    assert (suite.scores["f1"].target, suite.scores["f1"].margin) == (0.5, 0.1)
    assert list(found.definitions("new").dataset.items) == ["a"]
    assert list(found.site.suites) == ["new"]


def test_settings_and_runs_follow_two_renames():
    a = {"target": "70%", "step_limit": 3}
    found = loaded(suites={"a": a, "b": {"formerly": "a", "target": "80%"}, "c": {"formerly": "b"}})
    assert found.current_name("a") == "c"
    assert (found.suite("c").target, found.suite("c").step_limit) == (0.8, 3)


@pytest.mark.parametrize(("retired", "expected"), [(True, False), (["small"], ["small"])])
def test_retiring_the_old_name_does_not_retire_the_new(retired, expected):
    found = loaded(suites={"new": {"formerly": ["old"]}, "old": {"retired": retired}})
    assert found.suite("new").retired == expected


def test_names_that_list_each_other_are_refused():
    with pytest.raises(EvalpagesError, match="each a former name of the other"):
        loaded(suites={"a": {"formerly": ["b"]}, "b": {"formerly": ["a"]}})
