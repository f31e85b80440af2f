"""Whatever users stored with a release opens whole."""

import base64
import json
import re
from datetime import datetime

import pytest
from frozen_releases import for_each, since

import evalpages

# Right values for what a release reported wrongly, as {run id: {key of the report: value}}.
# Give the reason beside each.
CORRECTED = {
    # Steps were "not recorded", though these runs' traces hold every call.
    "4c56716": {"2026-03-05-test-support-small-model-358de639": {"steps": {"mean": 1.5}}},
    "1c04946": {
        "2026-03-02-capitals-7b35a476": {"steps": {"mean": 3.0}},
        "2026-03-06-deepeval-small-model-28d17593": {"steps": {"mean": 1.5}},
    },
}

# Nothing says which way these scores are better, and 1c04946 reported its guess, "higher".
UNKNOWN_DIRECTIONS = {
    "help-1.1.0": ["cited"],
    "help-1.2.0": ["cited"],
    "2026-03-04-essays-4d10703e": ["facts"],
    "2026-12-31-capitals-5c19e689": ["brevity"],
    "verdicts-differ": ["cat_result", "resp_result"],
}

# How many notices each release's stored runs have, besides advice.
NOTICE_COUNTS = {"4c56716": 21, "1c04946": 21}

# By the setting `formerly`.
RENAMED_SUITES = {"help-v1": "help"}

# Such a notice is about the settings and not the run, so it may go.
ADVICE = re.compile(r"Set `?pass_score|Give a rubric")


def assert_holds(found, expected, where):
    """Every expected value is there. Records and mappings may hold more."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            if key == "pass" and not isinstance(found, dict):
                continue  # no attribute can have this name; the counts of passes show the mark
            part = found[key] if isinstance(found, dict) else getattr(found, key)
            assert_holds(part, value, f"{where}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for index, value in enumerate(expected):
            assert_holds(found[index], value, f"{where}[{index}]")
    elif isinstance(found, datetime):
        assert found == datetime.fromisoformat(expected), where
    elif isinstance(expected, bytes):
        assert base64.b64decode(found.partition(";base64,")[2]) == expected, where
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-9), where
    else:
        assert found == expected, where


def assert_run_holds(run, fields):
    """Notices are left to their own test, as their wording may change."""
    apart = ("results", "notices", "typed_notices")
    facts = {key: value for key, value in fields.items() if key not in apart}
    assert_holds(run, facts, run.id)
    found = sorted(run.results, key=lambda result: result.id)
    expected = sorted(fields["results"], key=lambda result: result["id"])
    assert_holds(found, expected, f"{run.id}.results")


def read_stored(path):
    """A stored run's fields, with each attached file as its content, which `load` gives."""

    def with_content(record):
        if not str(record.get("path")).startswith("_attachments/"):
            return record
        content = (path.parent / record.pop("path")).read_bytes()
        return record | {"data": content}

    return json.loads(path.read_bytes(), object_hook=with_content)


def failures_of(report):
    return {failure["id"]: failure for failure in report["failures"]}


def test_every_run_is_there(release, runs, reports):
    assert runs.keys() == reports.keys() == release.values.keys()


@for_each("path", lambda release: release.stored)
def test_every_stored_field_survives(release, runs, path):
    stored = read_stored(path)
    stored["suite"] = RENAMED_SUITES.get(stored["suite"], stored["suite"])
    assert_run_holds(runs[stored["id"]], stored)


@for_each("run_id", lambda release: release.values)
def test_counts_and_values_agree(release, reports, run_id):
    expected = release.values[run_id] | CORRECTED[release.name].get(run_id, {})
    for name in expected.get("scores", {}).keys() & UNKNOWN_DIRECTIONS.get(run_id, []):
        corrected = expected["scores"][name] | {"better": None}
        expected["scores"] = expected["scores"] | {name: corrected}
    failures = failures_of(reports[run_id])
    assert failures.keys() == expected["failures"].keys()
    assert_holds(reports[run_id] | {"failures": failures}, expected, run_id)


def test_stored_notices_are_still_given_with_their_numbers(release, reports):
    checked = 0
    for path in release.stored:
        stored = json.loads(path.read_bytes())
        notices = [notice for notice in stored.get("notices", []) if not ADVICE.search(notice)]
        given = reports[stored["id"]]["notices"]
        assert len(given) >= len(notices), stored["id"]
        numbers = set(re.findall(r"\d+", " ".join(notices)))
        assert numbers <= set(re.findall(r"\d+", " ".join(given))), stored["id"]
        checked += len(notices)
    assert checked == NOTICE_COUNTS[release.name]


@since("1c04946")
def test_stored_notices_keep_their_kinds(release, runs):
    checked = set()
    for stored in map(read_stored, release.stored):
        kinds = {notice["kind"] for notice in stored.get("typed_notices", [])}
        assert kinds <= {notice.kind for notice in runs[stored["id"]].typed_notices}, stored["id"]
        checked |= kinds
    assert checked >= {
        "unfinished",
        "missing_results",
        "counts_disagree",
        "note",
        "verdicts_differ",
    }


def test_a_users_own_notice_is_kept_word_for_word(runs, reports):
    assert "All numbers here are simulated." in runs["v1.0.0"].notices
    assert "All numbers here are simulated." in reports["v1.0.0"]["notices"]


@for_each("run_id", lambda release: release.completed)
def test_settings_datasets_and_forms_complete_a_hand_kept_run(release, runs, run_id):
    assert_run_holds(runs[run_id], release.completed[run_id])


def test_a_layer_rule_still_suggests_its_layer(reports):
    [failure] = reports["by-hand/Support draft"]["failures"]
    assert (failure["layer"], failure["layer_source"]) == ("context", "suggested")


def test_a_review_still_counts(reports):
    report = reports["v1.2.0"]
    [failure] = report["failures"]
    assert failure["what"] == "It obeyed the customer"
    assert (failure["layer"], failure["layer_source"]) == ("governance", "stated")
    assert report["decision"]["outcome"] == "fix_first"
    actions = [(a["what"], a["owner"], a["done"]) for a in report["decision"]["actions"]]
    assert ("Stop acting on notes", "agent team", False) in actions
    assert ("Add a second injection item", "quality team", True) in actions


@since("1c04946")
def test_a_reviews_decision_stands(project, reports):
    decisions = {"help-1.2.0": "ship", "shop-small-1.2.0": "investigate", "v1.2.0": "fix_first"}
    assert {run_id: reports[run_id]["decision"]["outcome"] for run_id in decisions} == decisions
    whole = project.json("report", "--version", "1.2.0")["release"]
    still_stopped = ["cut-short", "2026-02-08-spelling-35a291ce", "status-only"]  # of no version
    assert (whole["outcome"], whole["blockers"]) == ("fix_first", ["v1.2.0", *still_stopped])


@since("1c04946")
@pytest.mark.parametrize(
    ("run_id", "item", "layer", "owner"),
    [
        pytest.param("v1.2.0", "refund", "governance", "security team", id="review"),
        pytest.param("junit", "goodbye", "lifecycle", "dialogue team", id="review-of-former-id"),
        pytest.param("typed", "authority", "governance", "support team", id="typed-form"),
        pytest.param("shop-small-1.2.0", "checkout", "tool", "payments team", id="known-issue"),
    ],
)
def test_a_stated_layer_and_owner_still_count(release, reports, run_id, item, layer, owner):
    failure = failures_of(reports[run_id])[item]
    assert (failure["layer"], failure["layer_source"]) == (layer, "stated")
    assert failure["owner"] == owner


@since("1c04946")
def test_known_issues_and_open_actions_are_listed(site):
    page = (site / "issues.html").read_text(encoding="utf-8")
    assert "Payment tool times out" in page
    assert "https://example.org/tickets/412" in page
    assert "An expired issue" in page
    assert "Stop acting on notes" in page


@since("1c04946")
def test_expected_calls_still_explain_a_failure(reports):
    failure = failures_of(reports["shop-small-1.2.0"])["refund-17"]
    assert set(re.findall(r"\d+", failure["what"])) >= {"400", "40"}
    assert failure["turn"] == 2


@since("1c04946")
def test_every_attached_file_is_published(release, site):
    attached = {path.read_bytes() for path in release.folder.glob("project/history/_attachments/*")}
    assert len(attached) == 3
    assert attached <= {path.read_bytes() for path in site.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "pass_score", "verdicts"),
    [("no-pass-score", 0.5, [True, False]), ("wide-scale", 7, [True, False, True])],
)
def test_a_later_pass_score_grades_stored_scores(tmp_path, project, name, pass_score, verdicts):
    config = tmp_path / "evalpages.yml"
    config.write_text(f"pass_score: {pass_score}\n")
    [run] = evalpages.load(project.folder / f"history/{name}.json", config=config)
    assert [result.passed for result in run.results] == verdicts


def assert_stores_nothing(project, original, suite):
    before = sorted(project.folder.glob("history/*"))
    project.command("add", original, "--suite", suite)
    assert sorted(project.folder.glob("history/*")) == before


def test_a_file_that_was_stored_is_not_stored_again(release, own_project):
    assert_stores_nothing(own_project, release.folder / "originals/2026-03-07.csv", "sums")


@since("1c04946")
def test_a_table_that_grew_adds_only_its_new_run(release, own_project, tmp_path):
    original = release.folder / "originals/log.csv"
    assert_stores_nothing(own_project, original, "spelling")
    rows = "".join(f"2026-02-09,q{number},1\n" for number in range(1, 13))
    (tmp_path / "log.csv").write_bytes(original.read_bytes() + rows.encode())
    own_project.command("add", tmp_path / "log.csv", "--suite", "spelling")
    [new] = own_project.runs.keys() - release.values.keys()
    assert str(own_project.runs[new].date.date()) == "2026-02-09"
