"""A program that follows the docs of a release keeps working."""

import csv
import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from frozen_releases import for_each, run_command, since

import evalpages

pytestmark = pytest.mark.slow

ACTION = Path(__file__).parents[2] / "action.yml"

EVALS_IN_PYTEST = """
import pytest

@pytest.mark.parametrize("country, city", [("France", "Paris"), ("Australia", "Canberra")])
def test_capital(record_eval, country, city):
    answer = {"France": "Paris", "Australia": "Sydney"}[country]
    trace = [{"tool": "atlas", "arguments": {"country": country}, "content": answer}]
    record_eval(input=country, output=answer, expected=city, trace=trace, cost_usd=0.002)
    record_eval(scores={"correctness": float(answer == city)})
    assert answer == city

def test_own_verdict(record_eval):
    record_eval(id="tone", passed=False, latency_s=2.5)

def test_no_check(record_eval):
    record_eval(id="brevity", scores={"brevity": 0.5})
"""

# It uses every name that a reader has or is given.
READER = """
from evalpages import EvalpagesError, Result, ResultFile, Run

SUFFIXES = (".tally", ".json")

def matches(file: ResultFile):
    return "tally" in file.text

def read(file: ResultFile):
    if "cut short" in file.text:
        raise EvalpagesError("has no last line")
    if file.data is None:
        file.warn("is in the old layout")
        results = [Result(id=line, passed=True) for line in file.text.split("\\n")[1:-1]]
        yield Run(id=file.path.stem, suite="lines", results=results)
    else:
        results = [{"id": name, "passed": held} for name, held in file.data["tally"].items()]
        yield {"id": "c", "suite": "keys", "results": results}
"""


def key_paths(data, prefix=""):
    """Every key at any depth, like `decision.actions[].owner`."""
    paths = set()
    for key, value in data.items():
        paths.add(prefix + key)
        if isinstance(value, dict):
            paths |= key_paths(value, f"{prefix}{key}.")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            paths |= key_paths(value[0], f"{prefix}{key}[].")
    return paths


def test_every_published_address_is_still_there(release, site):
    assert [page for page in release.addresses["pages"] if not (site / page).is_file()] == []


def test_every_run_page_keeps_its_anchors(release, site):
    for values in release.values.values():
        page = (site / values["url"]).read_text(encoding="utf-8")
        anchors = set(re.findall(r'\sid="([^"]+)"', page))
        assert anchors >= set(release.addresses["run_anchors"]), values["url"]


def test_the_look_follows_the_settings(site):
    assert "Simulated support evals" in (site / "index.html").read_text(encoding="utf-8")
    assert any(b".house-style" in path.read_bytes() for path in site.rglob("*.css"))


def test_the_printed_and_published_reports_keep_their_keys(release, reports, site):
    assert key_paths(reports["v1.2.0"]) >= set(release.names["report_keys"])
    assert json.loads((site / "runs/v1.2.0.json").read_bytes()) == reports["v1.2.0"]


def test_latest_addresses_and_badges_keep_their_meaning(release, site):
    for name in ("orders", "orders..night"):
        latest = json.loads((site / f"latest/{name}.json").read_bytes())
        assert latest["id"] == "nightly/2026-03-03"
        assert latest["url"] in (site / f"latest/{name}.html").read_text(encoding="utf-8")
        badge = json.loads((site / f"badges/{name}.json").read_bytes())
        assert badge.keys() >= set(release.names["badge_keys"])


def test_the_csv_keeps_its_columns_in_their_places(release, site):
    lines = (site / "runs/v1.2.0.csv").read_text(encoding="utf-8-sig").splitlines()
    header, *rows = csv.reader(lines)
    width = len(release.names["csv_columns"])
    assert header[:width] == release.names["csv_columns"]
    refund = ["refund", "failed", "0", "1", "0", "0", "0.00173", "4.5", "3"]
    assert refund in [row[:width] for row in rows]


@for_each("name", lambda release: release.names["commands"])
def test_every_command_keeps_its_flags(release, project, name):
    flags = re.findall(r"(?<![\w-])--?[a-z][a-z-]*", project.command(name, "--help"))
    assert set(flags) >= set(release.names["commands"][name])


def test_compare_prints_the_comparison_alone(release, project):
    printed = project.json("compare", "v1.0.0", "v1.2.0")
    assert key_paths(printed) >= set(release.names["comparison_keys"])
    assert (printed["previous"], printed["run"], printed["n"]) == ("v1.0.0", "v1.2.0", 4)
    assert (printed["broke"], printed["fixed"], printed["diff"]) == (["refund"], ["warranty"], 0)
    assert printed["url"] == "compare/index.html#base=v1.0.0&head=v1.2.0"


def test_release_notes_link_to_the_site(project):
    options = ["--since", "1.0.0", "--format", "markdown", "--site-url", "https://example.org/b/"]
    notes = project.command("report", "--run", "v1.2", *options)
    assert "https://example.org/b/runs/v1.2.0.html" in notes


def test_exit_statuses(own_project):
    own_project.command("check", "--run", "v1.2.0", status=1)  # its review says fix first
    own_project.command("check", "--run", "no-such-run", status=2)
    (own_project.folder / "history/v1.2.0.review.yml").write_text("decision: investigate\n")
    own_project.command("check", "--run", "v1.2.0", status=0)
    own_project.command("check", "--run", "v1.2.0", "--fail-on", "investigate", status=1)


def test_add_stores_what_its_flags_say(tmp_path):
    (tmp_path / "results.csv").write_text("id,held\ngreeting,true\nrefund,false\n")
    facts = {"id": "r1", "title": "First", "suite": "quiz", "variant": "a", "model": "m"}
    facts |= {"version": "1.0", "commit": "abc1234"}
    flags = ["--runs", "kept", "--date", "2026-03-02", "--release", "--column", "passed=held"]
    for name, value in facts.items():
        flags += [f"--{name}", value]
    run_command("add", "results.csv", *flags, cwd=tmp_path)
    (tmp_path / "evalpages.yml").touch()
    [run] = evalpages.load(tmp_path / "kept", config=tmp_path / "evalpages.yml")
    assert {name: getattr(run, name) for name in facts} == facts
    assert (str(run.date.date()), run.release) == ("2026-03-02", True)
    assert [result.passed for result in run.results] == [True, False]


@for_each("name", lambda release: release.names["functions"])
def test_every_function_keeps_its_parameters(release, name):
    promised = release.names["functions"][name]
    signature = inspect.signature(getattr(evalpages, name))
    positional = {parameter: parameter for parameter in promised["positional"]}
    assert signature.bind(*positional).arguments == positional
    signature.bind(**positional, **dict.fromkeys(promised["keyword"]))
    for parameter, default in promised["defaults"].items():
        assert signature.parameters[parameter].default == default, parameter


@for_each("name", lambda release: release.names["records"])
def test_every_record_takes_and_has_its_fields(release, name):
    fields = dict.fromkeys(release.names["records"][name])
    record = getattr(evalpages, name)(**fields)
    assert [field for field in fields if not hasattr(record, field)] == []


def test_the_example_of_the_python_api(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for day, is_right in (("2026-03-01", True), ("2026-03-02", False)):
        capital = evalpages.Result(id="capital", passed=is_right, cost_usd=0.002)
        results = [capital, evalpages.Result(id="sum", passed=True)]
        evalpages.write_run(evalpages.Run(suite="quiz", results=results), f"runs/{day}.json")
    before, after = evalpages.load("runs")
    change = evalpages.compare(before, after)
    assert (change["n"], change["broke"]) == (2, ["capital"])
    assert evalpages.build("runs", "site").samefile("site/index.html")


def test_bad_input_raises_problems_with_a_file_a_place_and_a_cause(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bad.yml").write_text("format: evalpages/1\nresults: [{id: a, cost_usd: much}]\n")
    with pytest.raises(evalpages.EvalpagesError) as raised:
        evalpages.load("bad.yml")
    [problem] = raised.value.problems
    assert problem.file.endswith("bad.yml")
    assert problem.where
    assert problem.cause


def test_the_mkdocs_plugin_keeps_its_options(release, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/index.md").write_text("[Evals](e/index.md), [a run](e/runs/v1.2.0.html)\n")
    (tmp_path / "kept").mkdir()
    stored = release.folder / "project/history/v1.2.0.json"
    (tmp_path / "kept/run.json").write_bytes(stored.read_bytes())
    (tmp_path / "e.yml").touch()
    options = {"folder": "e", "config": "e.yml", "runs": "kept", "keep_going": True, "cache": False}
    host = {"site_name": "Host", "theme": "material", "plugins": [{"evalpages": options}]}
    (tmp_path / "mkdocs.yml").write_text(yaml.safe_dump(host))
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--strict"], cwd=tmp_path, check=True)
    assert (tmp_path / "site/e/runs/v1.2.0.html").is_file()


@pytest.mark.parametrize("part", ["inputs", "outputs"])
def test_the_action_keeps_its_names(release, part):
    action = yaml.safe_load(ACTION.read_bytes())
    assert action[part].keys() >= set(release.names["action"][part])


@since("1c04946")
def test_the_action_keeps_its_defaults(release):
    inputs = yaml.safe_load(ACTION.read_bytes())["inputs"]
    defaults = release.names["action"]["defaults"]
    assert {name: inputs[name]["default"] for name in defaults} == defaults


@since("1c04946")
def test_a_release_keeps_its_keys_and_its_badge(release, project, site):
    printed = project.json("report", "--version", "1.2.0")
    published = json.loads((site / "releases/1.2.0.json").read_bytes())
    assert key_paths(printed["release"]) >= set(release.names["release_keys"])
    assert published["release"] == printed["release"]
    facts = [printed["release"][key] for key in ("version", "previous", "url")]
    assert facts == ["1.2.0", "1.1.0", "releases/1.2.0.html"]
    own = {"v1.2.0", "help-1.2.0", "shop-small-1.2.0"}
    still_stopped = {"cut-short", "2026-02-08-spelling-35a291ce", "status-only"}  # of no version
    for runs in (printed["runs"], published["runs"]):
        assert {run["id"] for run in runs} == own | still_stopped
        assert key_paths(runs[0]) >= {"suite", "variant", "url", "decision.outcome"}
    badge = json.loads((site / "badges/releases/1.2.0.json").read_bytes())
    assert badge.keys() >= set(release.names["badge_keys"])
    project.command("check", "--version", "1.2.0", status=1)  # a review says fix first


@since("1c04946")
def test_a_suite_keeps_its_keys(release, site):
    suite = json.loads((site / "suites/spelling.json").read_bytes())
    assert key_paths(suite) >= set(release.names["suite_keys"])


@since("1c04946")
def test_a_branch_stays_out_of_the_latest_address(site):
    assert json.loads((site / "latest/help.json").read_bytes())["id"] == "help-1.2.0"
    for path in site.glob("latest/support*.json"):
        assert json.loads(path.read_bytes())["id"] != "try-shorter"


@since("1c04946")
def test_the_csv_has_a_column_for_each_score(site):
    lines = (site / "runs/help-1.2.0.csv").read_text(encoding="utf-8-sig").splitlines()
    row = {row["id"]: row for row in csv.DictReader(lines)}["q1"]
    assert row["outcome"] == "scored"
    assert (float(row["scores.faithfulness"]), float(row["scores.words"])) == (0.7, 21)


@since("1c04946")
def test_compare_gives_a_scores_change_in_its_own_units(project):
    change = project.json("compare", "help-1.1.0", "help-1.2.0")["scores"]["faithfulness"]
    assert (change["n"], change["diff"]) == (6, pytest.approx(-0.25))


@since("1c04946")
def test_compare_takes_variants_and_a_margin(project):
    printed = project.json("compare", "large", "small", "--suite", "shop", "--margin", "3%")
    assert (printed["previous"], printed["run"]) == ("shop-large-1.1.0", "shop-small-1.2.0")
    assert printed["no_worse"] in ("no", "not_shown")
    assert printed["saved_usd"] == pytest.approx(0.014 / 3)


@since("1c04946")
def test_a_report_can_be_one_file_with_no_script(project):
    page = project.command("report", "--run", "v1.2.0", "--format", "html")
    assert "The refund is on its way." in page
    assert "<script" not in page


@since("1c04946")
def test_every_format_keeps_its_name(release, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("r1.json").write_text('[{"id": "greeting", "passed": true}]')

    def refusal(name):
        """The first words of the reason, which for an unknown name are always the same."""
        Path("evalpages.yml").write_text(f"sources: {{r1.json: {{format: {name}}}}}\n")
        try:
            evalpages.load("r1.json")
        except evalpages.EvalpagesError as error:
            return error.problems[0].cause.replace(name, "").split()[:4]
        return None

    unknown = refusal("no-such-tool")
    assert unknown is not None
    assert refusal("inspekt") == unknown
    assert [name for name in release.names["formats"] if refusal(name) == unknown] == []


def test_add_joins_shards_and_marks_a_branch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text("id,passed\ngreeting,true\nrefund,false\n")
    Path("b.csv").write_text("id,passed\nrefund,true\n")
    run_command("add", "a.csv", "b.csv", "--merge", "--branch", "shorter", cwd=tmp_path)
    [run] = evalpages.load("runs")
    assert run.branch == "shorter"
    assert sorted(result.id for result in run.results) == ["greeting", "refund", "refund"]


def test_the_pytest_plugin_keeps_its_options_and_its_fixture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("test_capitals.py").write_text(EVALS_IN_PYTEST)
    facts = {"suite": "quiz", "variant": "a", "model": "m", "version": "1.0"}
    facts |= {"branch": "shorter", "title": "First"}
    options = [f"--evalpages-{name}={value}" for name, value in facts.items()]
    done = subprocess.run([sys.executable, "-m", "pytest", "--evalpages", "runs/", *options])
    assert done.returncode == 1  # one test fails
    [run] = evalpages.load("runs")
    assert {name: getattr(run, name) for name in facts} == facts
    results = {result.id: result for result in run.results}
    assert {name: result.passed for name, result in results.items()} == {
        "test_capitals::test_capital[France-Paris]": True,
        "test_capitals::test_capital[Australia-Canberra]": False,
        "tone": False,
        "brevity": None,
    }
    wrong = results["test_capitals::test_capital[Australia-Canberra]"]
    assert (wrong.input, wrong.output, wrong.expected) == ("Australia", "Sydney", "Canberra")
    assert (wrong.scores, wrong.cost_usd, wrong.trace[0].tool) == (
        {"correctness": 0},
        0.002,
        "atlas",
    )
    assert results["tone"].latency_s == 2.5


@pytest.fixture
def installed_reader(tmp_path, monkeypatch):
    """Installs `READER` as the format `tally`, for the commands that a test starts."""
    info = tmp_path / "packages/evalpages_tally-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: evalpages-tally\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[evalpages.readers]\ntally = evalpages_tally\n")
    (info.parent / "evalpages_tally.py").write_text(READER)
    monkeypatch.setenv("PYTHONPATH", str(info.parent), prepend=os.pathsep)


def test_a_reader_of_your_own_still_reads(installed_reader, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.tally").write_bytes(b"tally\r\ngreeting\r\nrefund\r\n")
    Path("b.json").write_text('{"tally": {"sum": false}}')
    Path("evalpages.yml").write_text("sources: {b.json: {format: tally}}\n")
    done = subprocess.run(
        [sys.executable, "-m", "evalpages", "add", "a.tally", "b.json"],
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    assert "is in the old layout" in done.stderr
    Path("evalpages.yml").unlink()  # this process has no such reader, and needs none
    found = {
        (run.id, run.suite, result.id, result.passed)
        for run in evalpages.load("runs")
        for result in run.results
    }
    assert found == {
        ("a", "lines", "greeting", True),
        ("a", "lines", "refund", True),
        ("c", "keys", "sum", False),
    }


def test_a_reader_of_your_own_can_refuse_a_file(installed_reader, tmp_path):
    (tmp_path / "a.tally").write_text("tally\ncut short")
    done = subprocess.run(
        [sys.executable, "-m", "evalpages", "validate", "a.tally"],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 2
    assert re.search(r"a\.tally.*has no last line", done.stderr)
