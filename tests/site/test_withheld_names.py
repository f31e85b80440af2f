"""With text withheld, no name or message gives it away; and what cannot be masked stops."""

from pathlib import Path

import pytest
from histories import results, run, write_runs
from sites import cli, files_holding, settings

import evalpages
from evalpages.model import patterns
from evalpages.model.errors import EvalpagesError

pytestmark = pytest.mark.slow

INPUTS = ["zebra.b@example.com owes 4000 dollars", "患者の投与量は", "zebra", "zebra word " * 9]


def table(path, verdicts):
    rows = [f"{text},x,{verdict}" for text, verdict in zip(INPUTS, verdicts, strict=True)]
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("\n".join(["question,answer,passed", *rows]), encoding="utf-8")


def assert_nowhere(*texts):
    names = " ".join(map(str, Path("site").rglob("*")))
    said = cli("report", "--all", "--format", "markdown").output
    for text in texts:
        assert files_holding(text, "site") == []
        assert text not in (names + said).lower()


@pytest.mark.parametrize("level", ["failures", "numbers"])
def test_ids_made_from_inputs_are_hidden_in_stored_and_plain_files(here, level):
    table("2026-01-01.csv", ["true"] * 4)
    cli("add", "2026-01-01.csv", "--suite", "s")
    table("runs/2026-01-02.csv", ["true"] * 4)
    settings(publish={"text": level}, sources={"*.csv": {"suite": "s"}})
    cli("build")
    assert_nowhere("zebra", "患者")
    assert len(list(Path("site/items/s").glob("*.html"))) == 4


@pytest.mark.parametrize("is_stored", [False, True])
def test_promptfoos_prompts_and_variables_are_hidden(here, is_stored):
    rows = []
    for number, label in enumerate(["As zebra, say {{q}}", "Be a zebra", "short name"]):
        prompt = {"label": label, "raw": label.replace("short name", "Hello")}
        row = {"success": True, "vars": {"q": "my zebra"}, "promptIdx": number, "testIdx": 0}
        rows.append(row | {"prompt": prompt, "provider": "echo", "response": {"output": "x"}})
    inner = {"version": 3, "timestamp": "2026-01-01", "results": rows, "stats": {"successes": 3}}
    write_runs(here / ("new" if is_stored else "runs"), {"evalId": "e", "results": inner})
    if is_stored:
        cli("add", "new")
    settings(publish={"text": "numbers"})
    cli("build")
    assert_nowhere("zebra")
    assert files_holding("echo / short name", "site")


def test_a_tests_parameter_is_hidden_when_it_is_a_text(here):
    names = ["test_a[my zebra]", f"test_a[{'zebra ' * 30}]", "test_a[case_1]"]
    cases = "".join(f'<testcase classname="t" name="{name}"/>' for name in names)
    Path("runs").mkdir()
    Path("runs/a.xml").write_text(f"<testsuite name='s'>{cases}</testsuite>")
    settings(publish={"text": "numbers"})
    cli("build")
    assert_nowhere("zebra")
    assert files_holding("test_a[case_1]", "site")


def test_a_broken_file_is_named_and_not_quoted(here):
    write_runs(here / "runs", run(0, "P"), run(1, [{"id": "a", "passed": "zebra"}]))
    settings(publish={"text": "numbers"})
    cli("build", "--keep-going")
    assert "1.json" in Path("site/index.html").read_text()
    assert files_holding("zebra", "site") == []


def test_a_phrase_is_masked_before_it_is_cut_for_an_id(here):
    Path("runs").mkdir()
    Path("runs/a.csv").write_text(f"question,passed\n{'word ' * 10}Zebra Holdings owes,true\n")
    settings(redact={"patterns": ["Zebra Holdings"]})
    cli("build")
    assert_nowhere("zebra")


@pytest.mark.parametrize("command", ["build", "serve", "add new"])
def test_an_unset_variable_stops_what_would_store_or_publish(here, command):
    write_runs(here / "runs", run(0, "P"))
    write_runs(here / "new", run(1, "P"))
    settings(redact={"env": ["NOT_SET_ANYWHERE"]})
    assert "error: redact.env names NOT_SET_ANYWHERE" in cli(*command.split(), status=2).stderr
    assert not Path("site").exists()
    assert len(list(Path("runs").rglob("*.json"))) == 1


def test_an_unset_variable_stops_the_api(here):
    write_runs(here / "runs", run(0, "P"))
    settings(redact={"env": ["NOT_SET_ANYWHERE"]})
    with pytest.raises(EvalpagesError, match="NOT_SET_ANYWHERE"):
        evalpages.write_run(run(1, "P"), "a.json")
    with pytest.raises(EvalpagesError, match="NOT_SET_ANYWHERE"):
        evalpages.build()


RUNAWAY = "(a|aa)+$"


@pytest.mark.parametrize(
    "setting",
    [{"redact": {"patterns": [RUNAWAY]}}, {"layer_rules": [{"match": RUNAWAY, "layer": "tool"}]}],
)
def test_a_pattern_that_runs_out_of_time_stops_the_build(here, monkeypatch, setting):
    monkeypatch.setattr(patterns, "SPARE_SECONDS", 0.2)
    write_runs(here / "runs", run(0, "P"), run(1, results("F", reason="a" * 80 + "!")))
    settings(**setting)
    assert f"'{RUNAWAY}'" in cli("build", "--keep-going", status=2).stderr
    assert not Path("site").exists()


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_prompt_is_hidden_where_no_provider_comes_before_it(here, is_stored):
    rows = []
    for number, label in enumerate(["A zebra / horse says {{q}}", "Be a zebra"]):
        row = {"success": True, "vars": {"q": "x"}, "promptIdx": number, "testIdx": 0}
        rows.append(row | {"prompt": {"display": label, "raw": label}, "response": {"output": "x"}})
    data = {"version": 1, "timestamp": "2026-01-01", "results": rows, "stats": {"successes": 2}}
    write_runs(here / ("new" if is_stored else "runs"), data)
    if is_stored:
        cli("add", "new")
    settings(publish={"text": "numbers"})
    cli("build")
    assert_nowhere("zebra")
    assert len(list(Path("site/runs").glob("*.html"))) == 2


def test_a_notice_names_an_item_by_its_hidden_id(here):
    row = {"id": "my zebra", "input": "my zebra", "passed": True, "criteria": {"a": 1, "b": 1}}
    write_runs(here / "runs", run(0, [row | {"total": 9}]))
    settings(publish={"text": "numbers"})
    cli("build")
    assert files_holding("do not add up to the total of item-", "site")
    assert_nowhere("zebra")
