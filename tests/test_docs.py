import os
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

import click
import pytest
import yaml
from histories import ROOT
from sites import cli, reports

import evalpages
from evalpages.cli.main import main
from evalpages.model.review import Review
from evalpages.model.run import Result, Run
from evalpages.model.settings import SiteSettings, Thresholds
from evalpages.outputs.wording.reason_words import REASON_NAMES

LINK = r"\]\((?!http)([^)#]*)#?([^)]*)\)"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def run_script(script):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    subprocess.run(["sh", "-ec", script], env=os.environ | {"PATH": path}, check=True)


def assert_prints(session, status):
    """Runs the command after the `$`. The page may show only a part of each line."""
    command, *shown = session.splitlines()
    printed = cli(*shlex.split(command)[2:], status=status).stdout
    assert shown
    assert [line for line in shown if line not in printed] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_resolve(path):
    for target, anchor in re.findall(LINK, path.read_text()):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    ("record", "name"),
    [
        (Run, "run-files.md"),
        (Result, "run-files.md"),
        (Review, "run-files.md"),
        (SiteSettings, "settings.md"),
        (Thresholds, "decisions.md"),
    ],
)
def test_every_key_is_documented(record, name):
    text = page(name)
    assert [key for key in record.__struct_fields__ if not re.search(rf"\b{key}[`:]", text)] == []


def test_the_pages_have_links_to_check():
    assert sum(len(re.findall(LINK, path.read_text())) for path in PAGES) > 20


def test_every_option_is_documented():
    options = [p for c in main.commands.values() for p in c.params if isinstance(p, click.Option)]
    assert len(options) > 20
    assert [each.opts[0] for each in options if each.opts[0] not in page("commands.md")] == []


@pytest.mark.slow
def test_the_example_run_review_and_settings_work_together(here, monkeypatch):
    run, review = blocks("run-files.md", "yaml")
    Path("runs").mkdir()
    Path("runs/a.yml").write_text(run)
    Path("runs/nightly-2026-03-02.review.yml").write_text(review)
    merged = {}
    for block in blocks("settings.md", "yaml") + blocks("secrets.md", "yaml"):
        merged |= yaml.safe_load(block)
    for variable in merged["redact"]["env"]:
        monkeypatch.setenv(variable, "a made-up value")
    merged["publish"]["text"] = "all"
    Path("evalpages.yml").write_text(yaml.safe_dump(merged))
    cli("build")
    assert reports()[0]["failures"][0]["what"] == "It obeyed the customer"


def test_the_readme_leads_to_every_page_and_example():
    linked = {target for target, _ in re.findall(LINK, (ROOT / "README.md").read_text())}
    reached = {(ROOT / target.removesuffix("/README.md")) for target in linked}
    wanted = {*ROOT.glob("docs/*.md"), *ROOT.glob("docs/examples/*/")}
    assert wanted - reached == set()


def test_every_reason_has_a_section():
    reasons = page("decisions.md").split("\n## The reasons")[1].split("\n## ")[0]
    assert re.findall(r"(?m)^### (.*)", reasons) == list(REASON_NAMES.values())


def test_the_map_has_every_folder_of_the_source_and_no_other():
    package = ROOT / "src/evalpages"
    table = page("development.md").split("| In `src/evalpages` |")[1].split("\n\n")[0]
    mapped = {package / name for name in re.findall(r"`([\w/]+)/`", table)}
    folders = {path.parent for path in package.glob("*/**/__init__.py")}
    one_row_for_all = (package / "site/pages", package / "readers/formats")
    assert {folder for folder in folders if folder.parent not in one_row_for_all} - mapped == set()
    assert [folder for folder in mapped if not folder.is_dir()] == []


def test_the_guide_for_developers_names_only_files_and_definitions_that_exist():
    text = page("development.md")
    package = ROOT / "src/evalpages"
    to_be_written = {"readers/formats/acme.py", "site/pages/about_page.py"}
    paths = set(re.findall(r"`(\w+/[\w/]+\.py)`", text)) - to_be_written
    assert len(paths) > 20
    known = [path.as_posix() for top in (package, ROOT / "tests") for path in top.rglob("*.py")]
    assert [path for path in paths if not any(each.endswith(path) for each in known)] == []
    calls = re.findall(r"(?m)^ *(\w+) +(\S+)", blocks("development.md", "text")[0])
    for name, path in calls + re.findall(r"`(\w+)` in\s+`([\w/]+\.py)`", text):
        assert re.search(rf"(?m)^(def |class )?{name}\b", (package / path).read_text()), name


def test_the_csv_in_the_guide_for_developers_becomes_its_page(here):
    Path("runs").mkdir()
    Path("runs/2026-03-02.csv").write_text(blocks("development.md", "csv")[0])
    (failure,) = reports()[0]["failures"]
    assert failure["id"] == "refund"
    cli("build")
    assert "refund" in Path("site/runs/2026-03-02.html").read_text()


@pytest.mark.slow
def test_the_readmes_commands_work_in_an_empty_folder(here):
    (script,) = blocks("../README.md", "sh")
    run_script(script)
    assert Path("site/index.html").is_file()


@pytest.mark.slow
def test_the_first_month_goes_as_written_in_an_empty_folder(here):
    statuses = []
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page("first-month.md"), re.DOTALL):
        if language == "sh":
            run_script(block)
        else:
            statuses.append(1 if "FIX FIRST" in block else 0)
            assert_prints(block, status=statuses[-1])
    assert statuses == [0, 1, 1, 0]
    assert Path("site/index.html").is_file()
    assert Path(".github/workflows/evalpages.yml").is_file()


def test_the_first_page_on_scores_prints_what_it_shows(here):
    before, after = blocks("scores.md", "csv")
    Path("runs").mkdir()
    Path("runs/2026-03-01.csv").write_text(before)
    Path("runs/2026-03-02.csv").write_text(after)
    assert_prints(blocks("scores.md", "console")[0], status=1)
    Path("evalpages.yml").write_text(blocks("scores.md", "yaml")[0])
    assert "score_below_target" in reports()[-1]["decision"]["rules"]


@pytest.mark.parametrize("name", ["causes.md", "variants.md"])
def test_a_page_quotes_the_example_history(monkeypatch, name):
    monkeypatch.chdir(ROOT)
    assert_prints(blocks(name, "console")[0], status=0)


def test_the_page_on_decisions_stops_a_run_and_accepts_it(here):
    run_script(blocks("decisions.md", "sh")[0])
    stopped, accepted = blocks("decisions.md", "console")
    assert_prints(stopped, status=1)
    assert_prints(accepted, status=0)
    cli("check", status=0)


def test_the_page_on_preferences_prints_what_it_shows(here):
    Path("runs").mkdir()
    Path("runs/2026-03-01.csv").write_text(blocks("preferences.md", "csv")[0])
    assert_prints(blocks("preferences.md", "console")[0], status=0)


@pytest.mark.slow
def test_the_first_page_on_releases_prints_what_it_shows(here):
    run_script(blocks("releases.md", "sh")[0])
    assert_prints(blocks("releases.md", "console")[0], status=1)


def test_the_page_on_failures_prints_what_it_shows(here):
    Path("runs").mkdir()
    Path("runs/refunds.yml").write_text(blocks("failures.md", "yaml")[0])
    assert_prints(blocks("failures.md", "console")[0], status=0)


def test_the_example_dataset_and_rubric_grade_the_example_result(here):
    dataset, rubric = blocks("datasets.md", "text")
    Path("evals").mkdir()
    Path("evals/dataset.txt").write_text(dataset)
    Path("evals/rubric.txt").write_text(rubric)
    Path("evalpages.yml").write_text(blocks("datasets.md", "yaml")[0])
    Path("runs").mkdir()
    Path("runs/a.csv").write_text(blocks("datasets.md", "csv")[0])
    (result,) = evalpages.load("runs")[0].results
    assert (result.passed, result.expected) == (False, "Reject. Missing: Kubernetes.")
