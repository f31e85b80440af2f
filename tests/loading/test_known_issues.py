import html
import json
import re
from pathlib import Path

import pytest
import yaml
from sites import Crawl, Parsed, cli, files_holding, reports, settings

TICKET = "https://example.org/tickets?id=412&tab=log"
ISSUE = {
    "title": "Refund tool times out",
    "match": "refund.*timed out",
    "layer": "execution",
    "owner": "tools team",
    "url": TICKET,
}
TIMEOUT = "The refund of order 17 timed out"


@pytest.fixture(autouse=True)
def runs_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs").mkdir()


def write_run(day, failures, folder="runs", **facts):
    results = [{"id": "fine", "passed": True}]
    for item, fields in failures.items():
        fields = {"reason": fields} if isinstance(fields, str) else fields
        results.append({"id": item, "passed": False} | fields)
    run = {"format": "evalpages/1", "id": f"r{day}", "date": f"2026-04-{day:02}T18:00:00Z"}
    Path(folder, f"r{day}.json").write_text(json.dumps(run | facts | {"results": results}))


def write_issues(*issues):
    Path("runs/known-issues.yml").write_text(yaml.safe_dump(list(issues)))


def write_review(run, **review):
    Path(f"runs/{run}.review.yml").write_text(yaml.safe_dump(review))


def failures_of(run):
    return json.loads(Path(f"site/runs/{run}.json").read_text())["failures"]


def latest(key):
    return {failure["id"]: failure[key] for failure in reports()[-1]["failures"]}


@pytest.mark.slow
def test_one_issue_labels_a_failure_in_ten_runs_and_lists_it_after_the_new_one():
    for day in range(1, 11):
        write_run(day, {"a": f"The refund of order {day} timed out", "z": "Wrong city"})
    write_issues(ISSUE)
    cli("build")
    for day in range(1, 11):
        labels = [(f["id"], f["known"], f["layer"], f["owner"]) for f in failures_of(f"r{day}")]
        assert labels == [("z", None, None, None), ("a", ISSUE["title"], "execution", "tools team")]
    assert TICKET in Parsed("site/runs/r4.html").links()
    assert "issues.html" in Parsed("site/index.html").links()
    assert re.search("Still failing a r1 .* r10 .* 10 in 10 runs", Parsed("site/issues.html").text)
    assert Crawl("site").faults() == []


def test_a_known_issue_changes_no_rate_or_decision_even_when_it_blames_the_grader():
    write_run(1, {f"q{n}": {"passed": True} for n in range(30)})
    write_run(2, {f"q{n}": {"passed": None, "error": TIMEOUT} for n in range(30)})
    before = reports()[-1]
    write_issues(ISSUE | {"layer": "verification", "owner": None})
    after = reports()[-1]
    assert {failure["layer"] for failure in after.pop("failures")} == {"verification"}
    before.pop("failures")
    assert after == before


@pytest.mark.parametrize(
    ("conditions", "labelled"),
    [
        ({"match": "TIMED OUT"}, "abc"),
        ({"items": ["b", "d"]}, "bd"),
        ({"tags": "Billing"}, "a"),
        ({"match": "timed out", "items": ["b", "d"]}, "b"),
        ({"items": "a", "suite": "other"}, ""),
        ({"items": "a", "suite": "shop", "variant": "small"}, "a"),
        ({"items": "a", "variant": "large"}, ""),
        ({"items": "a", "until": "2026-04-05"}, "a"),
        ({"items": "a", "until": "2026-04-04"}, ""),
    ],
)
def test_a_failure_must_meet_every_condition(conditions, labelled):
    failures = {
        "a": {"reason": TIMEOUT, "tags": ["billing"]},
        "b": "Long. " * 2000 + TIMEOUT,
        "c": {"reason": "No refund", "trace": [{"tool": "refund", "error": "timed out"}]},
        "d": {"reason": "Wrong", "output": TIMEOUT},
    }
    write_run(5, failures, suite="shop", variant="small")
    write_issues({"title": "T"} | conditions)
    assert sorted(item for item, known in latest("known").items() if known) == list(labelled)


@pytest.mark.slow
def test_a_cached_build_follows_every_change_of_the_file():
    write_run(1, {"a": TIMEOUT})
    cli("build")
    assert files_holding("issues.html", "site") == []
    for change, known in [
        ({}, ISSUE["title"]),
        ({"title": "Slow"}, "Slow"),
        ({"match": "x"}, None),
    ]:
        write_issues(ISSUE | change)
        cli("build")
        assert failures_of("r1")[0]["known"] == known
    assert "Never matched" in Parsed("site/issues.html").text


@pytest.mark.slow
def test_withheld_text_is_matched_and_neither_it_nor_a_secret_is_published():
    key = "sk-ant-api03-" + "a1B2c3D4" * 6
    settings(publish={"text": "numbers"})
    write_run(1, {"a": "Patient Quimby timed out", "b": "Quimby left", "c": "Quimby left"})
    write_issues({"title": f"Key {key}", "match": "Quimby timed", "url": f"https://x.org/?k={key}"})
    cli("build")
    assert [bool(failure["known"]) for failure in failures_of("r1")] == [False, False, True]
    assert files_holding("Quimby", "site") == files_holding(key, "site") == []


def test_an_issue_holds_for_a_new_run_and_so_does_an_earlier_review():
    write_run(1, {"a": TIMEOUT, "b": "Wrong city"})
    write_run(2, {"a": TIMEOUT, "b": "Wrong city"}, folder=".")
    write_issues(ISSUE)
    write_review("r1", items={"b": {"owner": "maps team"}})
    owners = [failure["owner"] for failure in reports("--new", "r2.json")[0]["failures"]]
    assert owners == ["maps team", "tools team"]


@pytest.mark.slow
def test_the_page_puts_expired_issues_first_and_lists_open_actions():
    write_run(1, {"a": TIMEOUT, "b": "Wrong city"})
    write_run(9, {"a": TIMEOUT, "b": {"passed": True}})
    write_issues({"title": "<script>City", "items": ["b"]}, ISSUE | {"until": "2026-04-05"})
    actions = [{"what": f"See {TICKET}.", "owner": "Ops"}, {"what": "Finished", "done": True}]
    write_review("r1", actions=actions)
    cli("build")
    page = Parsed("site/issues.html")
    assert re.search("Expired, and still failing.*<script>City ✓ Stopped matching", page.text)
    assert list(page.links()).count(TICKET) == 2
    assert "Finished" not in page.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- title: T", "issue 1: does not say which failures"),
        ("- match: x", "has no title"),
        ("- {title: T, match: '('}", "is not a regular expression"),
        ("- {title: T, match: '.*'}", "matches everything"),
        ("- {title: T, macth: x}", "match"),
        ("- {title: T, match: x, url: 'javascript:alert(1)'}", "starts with https://"),
        ("- {title: T, match: x, until: soon}", "is not a date"),
    ],
)
def test_a_faulty_file_is_named_with_its_cause_and_does_not_stop_add(text, cause):
    write_run(1, {"a": TIMEOUT})
    write_run(2, {"a": TIMEOUT}, folder=".")
    Path("runs/known-issues.yml").write_text(text)
    output = cli("validate", status=2).output
    assert "known-issues.yml" in output
    assert cause in output
    cli("add", "r2.json")


@pytest.mark.parametrize("text", ["", "# None yet\n", "[]", "issues:\n"])
def test_a_file_without_issues_is_no_fault(text):
    write_run(1, {"a": TIMEOUT})
    Path("runs/known-issues.yml").write_text(text)
    assert latest("known") == {"a": None}


@pytest.mark.slow
@pytest.mark.parametrize(
    "message",
    ["Row {} isn't in [cart] (a+b): \\ # </pre> why?", "Call 'x{}' timed out\x07 after 3 s"],
)
def test_the_lines_to_paste_label_their_group_and_nothing_else(message):
    plain = {"expected": "4", "output": "5"}
    write_run(1, {"a": message.format(1), "b": message.format(22), "c": plain, "d": plain})
    cli("build")
    [lines] = re.findall(r"<pre>(- title:.*?)</pre>", Path("site/runs/r1.html").read_text(), re.S)
    Path("runs/known-issues.yml").write_text(html.unescape(lines))
    assert [item for item, known in latest("known").items() if known] == ["a", "b"]
    cli("build")
    assert "to-paste" not in Parsed("site/runs/r1.html").ids


@pytest.mark.slow
@pytest.mark.parametrize("level", ["all", "numbers"])
def test_a_review_comes_back_with_the_same_failure_only(level):
    settings(publish={"text": level})
    for day, reason in enumerate(["Row 3 is stale", "Row 4 is stale", "Row 9 is stale", "Rude"], 1):
        write_run(day, {"a": reason})
    cli("build")
    note = f"See [the ticket]({TICKET})"
    write_review("r2", items={"a": {"layer": "context", "owner": "Data", "what_went_wrong": note}})
    cli("build")
    labels = [(f["layer"], f["owner"]) for day in (1, 2, 3, 4) for f in failures_of(f"r{day}")]
    assert labels == [(None, None), ("context", "Data"), ("context", "Data"), (None, None)]
    for run in ("r2", "r3"):
        assert (TICKET in Parsed(f"site/runs/{run}.html").links()) == (level != "numbers")


def write_attempts(*reasons):
    rows = [{"id": "a", "passed": reason is None, "reason": reason} for reason in reasons]
    Path("runs/r1.json").write_text(json.dumps({"format": "evalpages/1", "results": rows}))


@pytest.mark.slow
@pytest.mark.parametrize("level", ["all", "numbers"])
@pytest.mark.parametrize(
    ("reasons", "is_claimed"),
    [
        ([TIMEOUT, *["Wrong city"] * 4], False),
        (["Wrong city", TIMEOUT], False),
        ([TIMEOUT, None, TIMEOUT], True),
    ],
)
def test_an_issue_claims_an_item_only_for_all_its_failed_attempts(reasons, is_claimed, level):
    settings(publish={"text": level})
    write_attempts(*reasons)
    write_issues(ISSUE)
    cli("build")
    [failure] = failures_of("r1")
    assert bool(failure["known"]) == bool(failure["owner"]) == is_claimed
    assert ("Known issue in some attempts" in Parsed("site/runs/r1.html").text) != is_claimed
    assert "Still failing" in Parsed("site/issues.html").text


@pytest.mark.parametrize("step", [{"tool": "refund"}, {"role": "assistant"}])
def test_an_error_that_the_agent_recovered_from_claims_nothing(step):
    error = step | {"error": TIMEOUT}
    traces = {"recovered": [error, step | {"content": "ok"}], "stuck": [error, error]}
    write_run(1, {item: {"reason": "Wrong city", "trace": each} for item, each in traces.items()})
    write_issues(ISSUE)
    assert latest("known") == {"recovered": None, "stuck": ISSUE["title"]}


@pytest.mark.slow
def test_the_lines_to_paste_keep_the_values_that_their_group_shares():
    message = "Request {} to port {} failed with status code {}"
    first = {"a": (1, 80, 429), "b": (2, 80, 429), "c": (3, 80, 401)}
    write_run(1, {item: message.format(*values) for item, values in first.items()})
    cli("build")
    [lines] = re.findall(r"<pre>(- title:.*?)</pre>", Path("site/runs/r1.html").read_text(), re.S)
    Path("runs/known-issues.yml").write_text(html.unescape(lines))
    later = {"a": (7, 80, 429), "b": (7, 80, 401), "c": (7, 8080, 429), "d": (7, 80, 4290)}
    write_run(2, {item: message.format(*values) for item, values in later.items()})
    assert [item for item, known in latest("known").items() if known] == ["a"]


@pytest.mark.slow
def test_an_issue_is_not_fixed_until_its_items_have_run_again():
    passes = {f"q{n}": {"passed": True} for n in range(30)}
    write_run(1, passes | {"a": TIMEOUT, "b": TIMEOUT})
    write_issues(ISSUE)
    fixed = {"a": {"passed": True}}
    for day, items in enumerate([{}, fixed], 2):
        write_run(day, items)
        cli("build")
        assert "Not run since" in Parsed("site/issues.html").text
    write_run(5, passes | fixed | {"b": {"passed": True}})
    cli("build")
    assert "Stopped matching" in Parsed("site/issues.html").text


@pytest.mark.slow
def test_a_reviews_note_leaves_the_failure_among_its_like():
    write_run(1, {"a": "Row 1 is stale", "b": "Row 2 is stale"})
    write_review("r1", items={"a": {"what_went_wrong": "The index is old"}})
    cli("build")
    assert "Row … is stale 2" in Parsed("site/runs/r1.html").text


def test_a_review_named_after_a_file_is_told_the_name_that_works():
    write_run(1, {"a": TIMEOUT}, id="Eval 7/Small")
    write_review("r1", by="me")
    [name] = re.findall(r"call it (\S+\.review\.yml)", cli("validate", status=2).output)
    Path("runs/r1.review.yml").rename(Path("runs", name))
    cli("validate")
