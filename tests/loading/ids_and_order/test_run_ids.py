"""Suites that give their runs the same id, such as a version."""

import json
import re
from pathlib import Path

import pytest
from histories import ROOT, run, write_runs
from sites import cli, reports


def of_suite(suite, day, attempts="PP", run_id="v1.0"):
    return run(day, list(attempts), suite=suite, id=run_id)


def saved(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(json.dumps(content))
    return name


def ids(*arguments):
    return {each["suite"]: each["id"] for each in reports(*arguments)}


@pytest.mark.slow
def test_the_earliest_run_keeps_the_id_and_the_others_have_addresses_of_their_own(here):
    write_runs(here / "runs", of_suite("chat", 3), of_suite("sql", 1), of_suite("safety", 2))
    assert ids() == {"sql": "v1.0", "safety": "v1.0..safety", "chat": "v1.0..chat"}
    cli("build")
    for suite, name in ids().items():
        assert json.loads(Path(f"site/runs/{name}.json").read_text())["suite"] == suite
        assert Path(f"site/data/runs/{name}/0.js").is_file()
    assert ids("--run", "v1.0") == {"sql": "v1.0"}


def test_runs_without_dates_keep_the_order_of_their_ids(here):
    runs = [of_suite("a", 0, run_id="r2")]
    runs += [of_suite("b", 0, run_id=f"r{number}") for number in (3, 1, 2)]
    for name, each in zip("wxyz", runs, strict=True):
        saved(f"runs/{name}.json", each | {"date": None})
    assert [each["id"] for each in reports("--all", "--suite", "b")] == ["r1", "r2..b", "r3"]


def test_a_review_reaches_only_its_own_suites_run(here):
    for day, suite in enumerate(("sql", "chat", "safety", "tools")):
        saved(f"runs/{suite}/v1.0.json", of_suite(suite, day))
    saved("runs/v1.0..sql.review.json", {"decision": "investigate"})
    saved("runs/v1.0..chat.review.json", {"decision": "fix_first"})
    saved("runs/safety/v1.0.review.json", {"decision": "investigate"})
    outcomes = {each["suite"]: each["decision"]["outcome"] for each in reports()}
    assert outcomes == {
        "sql": "investigate",
        "chat": "fix_first",
        "safety": "investigate",
        "tools": "ship",
    }


def test_add_shares_an_id_between_suites_and_never_within_one(here):
    cli("add", saved("sql.json", of_suite("sql", 5)))
    files = [saved("out/a.json", of_suite("chat", 1)), saved("out/b.json", of_suite("safety", 2))]
    assert "Added v1.0..chat as runs/v1.0..chat.json" in cli("add", "out").stdout
    assert ids() == {"sql": "v1.0", "chat": "v1.0..chat", "safety": "v1.0..safety"}
    assert cli("add", "sql.json", *files).stdout.count("Already stored") == 3
    refused = cli("add", saved("again.json", of_suite("chat", 7, "PF")), status=2)
    assert "belongs to a different run in runs/v1.0..chat.json" in refused.stderr


def test_one_id_flag_names_a_run_of_each_suite(here):
    files = [saved(f"{suite}.json", run(1, ["P"], suite=suite)) for suite in ("chat", "sql")]
    cli("add", *files, "--id", "v2")
    assert ids() == {"chat": "v2", "sql": "v2..sql"}


def test_a_new_run_is_named_as_it_would_be_stored(here):
    write_runs(here / "runs", of_suite("sql", 1), of_suite("chat", 1, run_id="v0.9"))
    new = saved("new.json", of_suite("chat", 2))
    assert ids("--new", new) == {"chat": "v1.0..chat"}
    cli("add", new)
    assert ids("--new", new) == {"chat": "v1.0..chat"}


def test_no_address_of_a_run_is_made_as_if_it_were_an_item():
    files = [*(ROOT / "src").rglob("*.py"), *(ROOT / "site_template").rglob("*.html")]
    misuse = re.compile(r"\bslug\((run_id|[\w.]*\b(run|base|head|latest)\.id)\)")
    assert [file.name for file in files if misuse.search(file.read_text())] == []  # use run_slug
