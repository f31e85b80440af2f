"""A planted secret, or withheld text, is nowhere in any output."""

import json
from pathlib import Path

import pytest
import yaml
from histories import results, run, write_runs
from hostile import every_fact, every_field, runs_filled_with
from sites import Crawl, Parsed, cli, files_holding, reports, settings

import evalpages

CORE = "Qx7Zk2Lm9Vb4Tn8Wc3Hd6Rf5"
KINDS = {
    "a known shape": (f"sk-proj-{CORE}", {}),
    "a variable": (CORE, {"env": ["PLANTED"]}),
    "a pattern": (f"acme:{CORE}", {"patterns": ["acme:[A-Za-z0-9]+"]}),
}


def printed(*extra):
    commands = [["validate"], ["report", "--all", "--site-url", "https://example.org"]]
    commands += [["report", "--all", "--format", form] for form in ("json", "markdown")]
    return "".join(cli(*command, *extra).output for command in commands).lower()


@pytest.mark.parametrize("kind", KINDS)
def test_a_key_in_every_field_reaches_no_output(here, monkeypatch, kind):
    secret, redact = KINDS[kind]
    monkeypatch.setenv("PLANTED", CORE)
    text, name = f"use {secret} now", f"n {secret}"
    write_runs(here / "runs", *runs_filled_with(text, name, [name, "plain"]))
    Path(f"runs/2025-01-01 {secret}.csv").write_text(
        f"id,passed,{secret}\n{secret},false,{secret}\n"
    )
    Path("runs/reviewed.json").write_text(json.dumps(run(9, [{"id": name, "passed": False}])))
    note = {"what_went_wrong": text, "owner": name}
    review = {"by": name, "why": text, "decision": "ship", "items": {name: note}}
    Path("runs/r9.review.yml").write_text(yaml.safe_dump(review | {"actions": [{"what": text}]}))
    Path("file.txt").write_text(text)
    dataset = [{"id": "plain", "input": "file.txt"}, {"id": f"unrun {secret}", "notes": text}]
    suites = {name: {"dataset": dataset}}
    settings(redact=redact, title=name, description=text, owners={"default": name}, suites=suites)

    said = cli("build").output
    said += cli("add", "runs", "--runs", "stored").output
    evalpages.write_run(run(0, [{"id": name, **every_field(text, name, True)}]), "stored/api.json")
    assert "Masked" in said
    assert "runs/0.json: attachments" in said
    assert CORE.lower() not in said.lower() + printed()
    for folder in ("site", ".cache", "stored"):
        assert files_holding("[masked]", folder)
        assert files_holding(CORE, folder) == []
    assert Crawl("site").faults() == []


def test_ids_made_from_text_are_masked_before_they_are_cut_or_respelled(here):
    variables = [{"password": "S3cretPass99"}, {"q": "word " * 11 + "Acme Corp and more"}]
    rows = [{"success": True, "vars": each, "promptIdx": 0, "testIdx": 0} for each in variables]
    inner = {"version": 3, "timestamp": "2026-01-01", "results": rows, "prompts": [{"label": "p"}]}
    data = {"evalId": "e", "config": {"description": "For Acme Corp"}, "results": inner}
    write_runs(here / "runs", data)
    settings(redact={"patterns": ["Acme Corp"]})
    cli("build")
    assert files_holding("acme", "site") == files_holding("S3cretPass99", "site") == []
    assert len(list(Path("site/items").rglob("*.html"))) == 2
    assert files_holding("[masked]", "site")


def test_a_key_in_a_broken_file_is_not_repeated(here):
    write_runs(here / "runs", run(0, "P"), run(1, [{"id": "a", "passed": f"sk-proj-{CORE}"}]))
    output = cli("build", "--keep-going").output
    assert "1.json" in output
    assert "1.json" in Path("site/index.html").read_text()
    assert CORE not in output
    assert files_holding(CORE, "site") == files_holding(CORE, ".cache") == []


@pytest.mark.slow
def test_adding_a_pattern_clears_the_old_cache(here):
    write_runs(here / "runs", run(0, results("F", output=CORE)))
    cli("build")
    assert files_holding(CORE, ".cache")
    settings(redact={"patterns": [CORE]})
    cli("build")
    assert files_holding(CORE, ".cache") == files_holding(CORE, "site") == []


def test_check_and_validate_go_on_without_a_variable(here):
    write_runs(here / "runs", run(0, "P"))
    settings(redact={"env": ["NOT_SET_ANYWHERE"]})
    for command in ("check", "validate"):
        assert "NOT_SET_ANYWHERE, which is unset" in cli(command).stderr
    for command in ("build", "report"):
        assert cli(command, status=2).stderr.count("NOT_SET_ANYWHERE") == 1


def two_items(number):
    rows = [
        {"id": item, **every_field(f"{item}text", "name", item == "passing")}
        for item in ("passing", "failing")
    ]
    facts = every_fact("facttext", "name") | {"notices": [], "rubric": None, "not_run": ["absent"]}
    return run(number, rows, **facts)


@pytest.mark.parametrize(
    ("level", "hidden"),
    [("failures", ["passingtext"]), ("numbers", ["passingtext", "failingtext", "facttext"])],
)
def test_withheld_text_stays_in_and_every_address_and_number_stays(here, level, hidden):
    write_runs(here / "runs", two_items(0), two_items(1))
    cli("build", "-o", "whole")
    numbers = [(each["success"], each["comparison"], each["decision"]) for each in reports("--all")]
    settings(publish={"text": level})
    cli("build")
    for text in hidden:
        assert files_holding(text, "whole")
        assert files_holding(text, "site") == []
        assert text not in printed()
    assert bool(files_holding("failingtext", "site")) == (level == "failures")
    assert "Text withheld" in Parsed("site/items/name/passing.html").text
    pages = [
        {p.relative_to(site) for p in Path(site).rglob("*.html")} for site in ("site", "whole")
    ]
    assert pages[0] == pages[1]
    assert numbers == [(e["success"], e["comparison"], e["decision"]) for e in reports("--all")]


@pytest.mark.slow
def test_traces_are_kept_for_recent_runs_only(here):
    def traced(number):
        trace = [{"tool": "t", "arguments": f"tracetext{number}"}]
        return run(number, results("PFF"[number], output="out", trace=trace))

    write_runs(here / "runs", traced(0), traced(1))
    settings(publish={"traces": 2})
    cli("build")
    assert files_holding("tracetext0", "site")
    write_runs(here / "runs", traced(2))
    cli("build")
    assert [bool(files_holding(f"tracetext{n}", "site")) for n in range(3)] == [False, True, True]
    assert files_holding("Trace withheld", "site") == ["data/runs/r0/0.js"]


@pytest.mark.slow
@pytest.mark.parametrize("is_stored", [False, True])
def test_a_suite_whose_name_is_masked_keeps_its_settings(here, is_stored):
    runs = [run(0, "P" * 20 + "F" * 20, suite="Acme old"), run(1, "PF" * 20, suite="Acme help")]
    write_runs(here / ("new" if is_stored else "runs"), *runs)
    suites = {"Acme help": {"target": "90%", "formerly": ["Acme old"]}}
    settings(redact={"patterns": ["Acme"]}, suites=suites)
    if is_stored:
        cli("add", "new")
    [report] = reports()
    assert "below_target" in report["decision"]["rules"]
    assert report["comparison"]["previous"] == "r0"
    assert "warning" not in cli("build").output
    assert files_holding("acme", "site") == []


def test_masking_joins_no_groups_and_no_versions(here):
    def grouped(number):
        rows = [{"id": n, "passed": n % 4 > 0, "group": f"user{n // 2}@x.org"} for n in range(40)]
        return run(number, rows, version=f"10.0.0.{number}")

    write_runs(here / "runs", grouped(0), grouped(1))
    unmasked = [report["success"] for report in reports("--all")]
    settings(redact={"patterns": [r"\w+@x\.org", r"10\.0\.0\.\d"]})
    assert [report["success"] for report in reports("--all")] == unmasked
    assert len({report["version"] for report in reports("--all")}) == 2
