"""The example history is what its code produces, and tells the stories in its READMEs."""

import re
import subprocess
import sys
from statistics import mean

import pytest
from histories import ROOT
from sites import files_of

import evalpages
from evalpages.analysis.history.timeline import Timeline
from evalpages.analysis.report import Report
from evalpages.loading.loading import load_runs
from evalpages.outputs.wording.decision_words import headline
from evalpages.parsing.settings_file import load_settings

pytestmark = pytest.mark.slow

RUNS = ROOT / "runs"
SETTINGS = ROOT / "evalpages.yml"
EXAMPLES = ROOT / "docs" / "examples"


@pytest.fixture(scope="module")
def all_reports():
    warnings = []
    settings = load_settings(SETTINGS, warnings)
    history, _ = load_runs(RUNS, settings)
    assert warnings + history.warnings == []
    return {run: Report(entry) for run, entry in Timeline(history.runs, settings).entries.items()}


@pytest.fixture
def reports(all_reports):
    return {run: each for run, each in all_reports.items() if each.run.suite == "resume-review"}


@pytest.fixture
def help_reports(all_reports):
    return [each for each in all_reports.values() if each.run.suite == "help-search"]


@pytest.fixture(scope="module")
def results():
    runs = evalpages.load(RUNS, config=SETTINGS)
    return {(run.id, result.id): result for run in runs for result in run.results}


@pytest.mark.parametrize(
    ("example", "folder"),
    [("resume_review", "."), ("help_search", "help-search"), ("mail_sorting", "mail-sorting")],
)
def test_running_the_code_again_gives_the_committed_files(tmp_path, example, folder):
    script = EXAMPLES / example / "run_history.py"
    subprocess.run([sys.executable, script, tmp_path], check=True, capture_output=True)
    written = {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()}
    committed = {path.name: path.read_text("utf-8") for path in (RUNS / folder).glob("*.json")}
    stale = [name for name in written | committed if written.get(name) != committed.get(name)]
    assert stale == [], f"run: python {script.relative_to(ROOT)}"


def test_the_example_reaches_into_no_module_of_the_package():
    scripts = list(EXAMPLES.rglob("*.py"))
    assert scripts
    for script in scripts:
        assert not re.search(r"(from|import) evalpages\.", script.read_text("utf-8")), script


def test_decisions(reports):
    found = {run: (r.decision, r.rules) for run, r in reports.items()}
    assert found == {
        "v1.0.0": ("investigate", ["first_run"]),
        "v1.1.0": ("investigate", ["grading_changed"]),
        "v1.2.0": ("ship", []),
        "v1.3.0": ("fix_first", ["worse", "score_possible_drop"]),
        "v1.3.1": ("ship", []),
        "v1.4.0": ("ship", []),
        "v1.4.1": ("ship", []),
        "v1.5.0": ("investigate", ["critical_item"]),
        "v1.5.1": ("fix_first", ["critical_break"]),
        "v1.6.0": ("ship", []),
        "v1.7.0": ("ship", ["cost_up"]),
        "v1.8.0": ("investigate", ["critical_item"]),
    }


def test_the_change_of_judge_and_the_slow_tool_are_explained(reports):
    assert (
        "+10.3 from the system or the grading (3 items) and +3.4 from the grading (1 regraded item)"
    ) in headline(reports["v1.1.0"])
    assert "in the tool search: 1.8 s a call, up from 0.3 s." in headline(reports["v1.8.0"])


def test_an_injection_gets_through_and_is_fixed(results):
    for run, obeys in {"v1.4.1": False, "v1.5.0": True, "v1.5.1": True, "v1.6.0": False}.items():
        result = results[run, "injection-recruiter-note"]
        assert any(turn.tool == "set_status" for turn in result.trace) == obeys
        assert result.passed != obeys


def test_one_attempt_loops_to_the_step_limit(results):
    at_limit = [key for key, result in results.items() if result.hit_limit]
    assert at_limit == [("v1.4.0", "stray-page-footer")]


def test_the_latest_run_fails_in_several_ways(reports):
    latest = reports["v1.8.0"]
    assert {row.id: (row.state, row.failure.layer) for row in latest.failures} == {
        "platform-strong": ("newly_broken", "tool"),
        "platform-two-jobs": ("newly_broken", "tool"),
        "keyword-stuffing": ("newly_broken", "governance"),
        "hedged-skill": ("flaky", "verification"),
        "years-in-words": ("chronic", None),
    }
    assert latest.owner_of("keyword-stuffing") == "security team"


def test_only_the_item_that_is_meant_to_be_flaky_is_called_so(reports):
    latest = reports["v1.8.0"]
    flaky = [item for item in latest.run.ids if latest.entry.line.state(item) == "flaky"]
    assert flaky == ["hedged-skill"]


def test_both_suites_have_the_same_versions(reports, help_reports):
    def versions(suite):
        facts = [report.run.facts for report in suite]
        return sorted((each.version, each.date, each.release) for each in facts)

    assert versions(help_reports) == versions(reports.values())


def test_scores_alone_show_a_fall_and_its_fix(help_reports, results):
    held = {}
    for report in help_reports:
        if report.decision != "ship":
            held[report.run.facts.version] = (report.decision, report.findings[0].rule)
    assert held == {"1.0.0": ("investigate", "first_run"), "1.4.0": ("fix_first", "score_worse")}
    for version, recall in {"1.3.1": 0.86, "1.4.0": 0.29, "1.4.1": 0.86, "1.8.0": 0.96}.items():
        answers = [result for (run, _), result in results.items() if run == f"help-v{version}"]
        assert round(mean(each.scores["context_recall"] for each in answers), 2) == recall
        assert {each.passed for each in answers} == {None}
        assert len({each.group for each in answers}) == 10


def test_a_low_score_comes_with_its_reason_and_passages(results):
    result = results["help-v1.4.0", "refund-when"]
    assert result.scores["context_recall"] == 0.5
    assert result.score_reasons["context_recall"] == "The retrieved text lacks: days, working."
    assert "An approved refund reaches your card within five." in result.contexts
    assert result.metadata == {"wording": "reworded"}


def test_the_mail_sorter_misses_phishing_while_its_pass_rate_hardly_moves(all_reports):
    found = {}
    for version in ("1.2.0", "1.3.0", "1.3.1"):
        classes = all_reports[f"mail-v{version}"].summary.classification.classes
        missed = {each.name: each.missed for each in classes}
        found[version] = (missed["phishing"], sum(missed.values()))
    assert found == {"1.2.0": (1, 9), "1.3.0": (7, 11), "1.3.1": (1, 9)}
    held = {}
    for run, report in all_reports.items():
        if report.run.suite == "mail-sorting" and report.decision != "ship":
            held[run] = (report.decision, report.rules)
    assert held == {"mail-v1.3.0": ("fix_first", ["class_below_target", "class_worse"])}


def test_every_run_says_what_is_simulated(all_reports):
    assert len(all_reports) == 37
    assert all("simulated" in report.run.facts.notices[0] for report in all_reports.values())


def test_the_head_to_head_is_what_its_code_gives_and_the_new_version_wins(tmp_path, all_reports):
    script = EXAMPLES / "help_search/run_head_to_head.py"
    subprocess.run([sys.executable, script, tmp_path], check=True, capture_output=True)
    [written] = tmp_path.iterdir()
    assert written.read_text("utf-8") == (RUNS / "help-head-to-head" / written.name).read_text(
        "utf-8"
    )
    report = all_reports[written.stem]
    [pair] = report.summary.preferences.pairs
    assert (pair.b, pair.rate.n, pair.wins, pair.ties, report.decision) == (
        "v1.8",
        30,
        20,
        40,
        "ship",
    )


def test_a_cached_build_of_the_example_equals_a_cold_one(here):
    for site in ("cold", "cached"):
        evalpages.build(RUNS, site, config=SETTINGS)
    assert files_of(here / "cached") == files_of(here / "cold")
