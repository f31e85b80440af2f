"""`report --format html`."""

import json
import re
from pathlib import Path

import pytest
from histories import run, write_runs
from hostile import hostile_runs
from release_histories import matrix_runs
from sites import cli, settings

SITE = "https://team.example/evals/"


def answers(who, failing, items=40):
    rows = []
    for number in range(items):
        is_good = number not in failing
        score = {"value": 0.9 if is_good else 0.2, "reason": f"{who} graded {number}."}
        call = {"tool": "search", "arguments": {"query": f"{who}-lookup"}}
        texts = {"input": f"Question {number}?", "output": f"{who} answers {number}."}
        rows.append(
            {"id": f"q{number}", "passed": is_good, "scores": {"faithfulness": score}, **texts}
            | {"trace": [call]}
        )
    return rows


def saved(content):
    Path("new.json").write_text(json.dumps(content))
    return "new.json"


def pull_request(rows=None):
    write_runs(Path("runs"), run(0, answers("Main", {39})))
    return "--new", saved(run(1, rows or answers("Branch", {*range(12), 39})))


def page_of(*arguments):
    return cli("report", "--format", "html", *arguments).stdout


def assert_links_lead_somewhere(html):
    ids = re.findall(r' id="(.*?)"', html.split("<body")[1])
    assert len(ids) == len(set(ids))
    for link in re.findall(r'<a [^>]*href="(.*?)"', html):
        assert link.startswith(SITE) or link[1:] in ids, link


def test_a_pull_requests_answers_stand_beside_mains_without_javascript(here, open_page):
    html = page_of(*pull_request(), "--site-url", SITE)
    assert_links_lead_somewhere(html)
    assert f"{SITE}items/" not in html and f"{SITE}runs/r1" not in html
    assert not (here / ".cache").exists()
    (here / "page.html").write_text(html, encoding="utf-8")

    page = open_page(java_script_enabled=False, color_scheme="dark")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((here / "page.html").as_uri())
    assert page.title().startswith("Fix first")
    page.get_by_role("link", name="q3", exact=True).first.click()
    main, branch = page.locator(":target .ep-side").all_inner_texts()
    assert "Main line" in main and "Main answers 3." in main
    assert "Branch answers 3." in branch and "Branch-lookup" in branch
    assert "Question 3?" in page.locator(":target").inner_text()
    assert len(asked) == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    colour = "getComputedStyle(document.querySelector('h1')).color"
    in_the_dark = page.evaluate(colour)
    page.emulate_media(media="print")
    assert (in_the_dark, page.evaluate(colour)) == ("rgb(227, 231, 238)", "rgb(27, 35, 48)")


def test_the_largest_falls_of_a_score_show_both_answers(here):
    rows = answers("Branch", {39})
    for number, value in {5: 0.1, 6: 0.5}.items():
        rows[number]["scores"]["faithfulness"]["value"] = value
    html = page_of(*pull_request(rows))
    order = ["Main answers 5.", "Branch answers 5.", "Branch graded 5.", "Main answers 6."]
    assert sorted(order, key=html.index) == order
    assert "Branch answers 7." not in html
    assert_links_lead_somewhere(html)


@pytest.mark.slow
@pytest.mark.parametrize("was_built", [False, True])
@pytest.mark.parametrize(
    ("publish", "shown", "absent"),
    [
        ({"text": "failures"}, ["Branch answers 3."], ["Main answers 3", "Main graded 3."]),
        ({"text": "numbers"}, ["q3"], [" answers 3", " graded 3", "Question 3", "-lookup"]),
        ({"traces": 0}, ["Main answers 3."], ["-lookup"]),
    ],
)
def test_it_shows_no_more_than_the_site_would(here, was_built, publish, shown, absent):
    arguments = pull_request()
    if was_built:
        cli("build")
    settings(publish=publish)
    html = page_of(*arguments)
    assert [text for text in shown if text in html] == shown
    assert [text for text in absent if text in html] == []


def test_secrets_are_masked(here, monkeypatch):
    monkeypatch.setenv("INTERNAL", "an-internal-password")
    settings(redact={"env": ["INTERNAL"]})
    html = page_of(*pull_request(answers("an-internal-password", {1})))
    assert " answers 1." in html and "an-internal-password" not in html


@pytest.mark.parametrize("choice", [[], ["--all"]])
def test_text_stays_text(here, page, choice):
    write_runs(here / "runs", *hostile_runs())
    (here / "page.html").write_text(page_of(*choice), encoding="utf-8")
    page.goto((here / "page.html").as_uri())
    assert "<script>window.pwned=1</script>" in page.locator(".ep-output").first.inner_text()
    assert page.locator("script, img, [onmouseover], a:not([href^='#'], .ep-tile)").count() == 0


def test_a_large_run_makes_a_small_file_that_says_what_it_leaves_out(here):
    long = {"output": "word " * 2000, "input": "word " * 2000}
    write_runs(here / "runs", run(0, [row | long for row in answers("Main", (), 300)]))
    new = saved(run(1, [row | long for row in answers("Branch", range(300), 300)]))
    html = page_of("--new", new)
    assert len(html) < 400_000
    assert "Broke (300)" in html and "And 200 more, left out" in html
    assert "need JavaScript" not in html


@pytest.mark.parametrize("choice", [[], ["--version", "2.3"], ["--all"]])
def test_many_runs_are_all_named_and_the_one_that_fell_is_shown_in_full(here, choice):
    write_runs(here / "runs", *matrix_runs(["chat", "safety", "sql"]))
    html = page_of(*choice)
    assert_links_lead_somewhere(html)
    assert re.findall('<section id="(.*?)"', html)[0] == "runs/sql-model-a-2.3"
    assert '<tr id="runs/chat-model-c-2.3"' in html
    assert ("</span> Missing</b>" in html) == ("--version" in choice)


def test_in_a_pull_requests_notes_a_broken_item_does_not_open_mains_pass(here):
    notes = cli("report", *pull_request(), "--format", "markdown", "--site-url", SITE).stdout
    assert "| `q3` |" in notes and "/q3.html" not in notes
