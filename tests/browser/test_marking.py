"""Marking answers on the site, as somebody does who knows the subject and not the tool."""

import csv

import pytest
from axe_playwright_python.sync_playwright import Axe
from histories import run, write_runs
from playwright.sync_api import expect
from sites import cli, reports

import evalpages

COLUMNS = "id,input,golden_answer,answer,grader_outcome,grader_reason,your_verdict,your_note"
COLUMNS += ",run,answer_code"
HOSTILE = '=1+1, "Zoë"\n<script>alert(1)</script>'


def night(number, **answers):
    """Forty answers, of which the judge fails the first ten."""
    rows = []
    for index in range(40):
        item = f"q{index}"
        rows.append(
            {
                "id": item,
                "input": f"Question {index}?",
                "expected": f"Golden {index}",
                "output": answers.get(item, f"Answer {index}"),
                "passed": index >= 10,
                "reason": f"Reason {index}",
            }
        )
    return run(number, rows)


def build(folder, settings="{}"):
    config = folder / "evalpages.yml"
    config.write_text(settings)
    home = evalpages.build(folder / "runs", folder / "site", config=config, cache=False)
    return home.parent.as_uri() + "/"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marking")
    write_runs(folder / "runs", night(0), night(1, q1=HOSTILE))
    return build(folder)


def start(page, site, place="q0.html"):
    page.goto(f"{site}items/default/{place}")
    page.get_by_role("button", name="Mark this answer").click()
    expect(button(page, "Pass")).to_be_enabled()


def button(page, name):
    return page.locator(".ep-marking").get_by_role("button", name=name)


def press(page, key, then_at):
    page.keyboard.press(key)
    expect(page.locator(".ep-mark-controls")).to_contain_text(f"{then_at} of 40")


def download(page, folder):
    with page.expect_download() as caught:
        button(page, "Download sheet").click()
    path = folder / caught.value.suggested_filename
    caught.value.save_as(path)
    expect(page.locator(".ep-mark-pending code")).to_have_text(f"evalpages add {path.name}")
    return path


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_keys_mark_and_go_on_and_the_sheet_holds_text_as_text(page, site, tmp_path):
    start(page, site)
    press(page, "p", then_at=2)
    page.keyboard.press("n")
    page.keyboard.type("-pff, jk")
    page.keyboard.press("Enter")
    press(page, "f", then_at=3)
    press(page, "k", then_at=2)
    page.reload()
    expect(button(page, "Fail")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_label("Your note")).to_have_value("-pff, jk")
    expect(page.locator(".ep-marking")).to_contain_text("Not saved: 2 marks, only in this browser")
    assert Axe().run(page, ".ep-marking", {"preload": False}).violations_count == 0

    sheet = download(page, tmp_path)
    assert sheet.read_bytes().startswith(b"\xef\xbb\xbf")
    first, second = rows_of(sheet)
    assert ",".join(first) == COLUMNS
    given = ["q0", "Question 0?", "Golden 0", "Answer 0", "failed", "Reason 0", "pass", "", "r1"]
    assert list(first.values())[:-1] == given
    assert (second["answer"], second["your_note"]) == (f"'{HOSTILE}", "'-pff, jk")


def test_a_mark_belongs_to_its_run_and_can_be_taken_back(page, site):
    start(page, site, "q39.html#r0")
    button(page, "Fail").click()
    expect(page.get_by_text("the run's last answer")).to_be_visible()
    page.locator(".ep-dots #r1").click()
    expect(button(page, "Fail")).to_have_attribute("aria-pressed", "false")
    page.locator(".ep-dots #r0").click()
    button(page, "Unmark").click()
    expect(page.locator(".ep-mark-pending")).to_be_hidden()


def test_keys_do_nothing_for_a_reader_who_does_not_mark(page, site):
    page.goto(f"{site}items/default/q0.html")
    expect(button(page, "Mark this answer")).to_be_visible()
    page.keyboard.press("f")
    expect(page.locator(".ep-marking button:visible")).to_have_count(1)


def test_a_phone_has_the_buttons_in_reach(open_page, site):
    page = open_page(viewport={"width": 360, "height": 640}, has_touch=True)
    start(page, site)
    button(page, "Pass").tap()
    expect(page.locator("h1")).to_have_text("q1")
    expect(button(page, "Fail")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_browser_that_keeps_nothing_says_so_and_stays_on_the_page(page, site, tmp_path):
    start(page, site)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    button(page, "Pass").click()
    expect(page.locator(".ep-marking")).to_contain_text("download before you leave the page")
    assert [row["your_verdict"] for row in rows_of(download(page, tmp_path))] == ["pass"]
    expect(page.locator("h1")).to_have_text("q0")


def test_withheld_answers_have_no_code_and_leave_the_sheet(page, tmp_path):
    write_runs(tmp_path / "runs", night(0))
    start(page, build(tmp_path), "q10.html")
    press(page, "f", then_at=12)
    site = build(tmp_path, "publish: {text: failures}")
    page.goto(f"{site}items/default/q9.html")
    expect(button(page, "Pass")).to_be_enabled()
    page.keyboard.press("p")
    expect(page.get_by_text("the run's last answer")).to_be_visible()
    withheld, shown = rows_of(download(page, tmp_path))
    assert (withheld["input"], withheld["answer"], shown["answer"]) == ("", "", "Answer 9")
    published = page.evaluate("evalpages.data('data/runs/r0/0.js')")
    assert [row[0] for row in published if row[4:]] == [f"q{index}" for index in range(10)]


def test_ten_marks_count_while_the_answers_stay_the_same(page, here):
    write_runs(here / "runs", night(0), night(1))
    start(page, build(here))
    for place in range(2, 12):
        press(page, "p", then_at=place)
    sheet = download(page, here)
    assert reports()[-1]["success"]["rate"] == 0.75

    cli("add", sheet.name)
    assert reports()[-1]["success"]["rate"] == 1

    write_runs(here / "runs", night(2))
    assert reports()[-1]["success"]["rate"] == 1

    write_runs(here / "runs", night(3, **{f"q{index}": "Other words" for index in range(9)}))
    changed = reports()[-1]
    assert changed["success"]["rate"] == 31 / 40
    assert changed["decision"]["rules"] == []


def test_the_site_and_the_command_write_the_same_rows_for_awkward_ids(page, here):
    marked = night(0)
    for result, item in zip(marked["results"], ["007", "12", "=a/b", "Mar-2", "q0"], strict=False):
        result["id"] = item
    write_runs(here / "runs", marked | {"id": "2026-01-01"})
    start(page, build(here), "007.html")
    for place in range(2, 7):
        press(page, "p", then_at=place)
    sheet = download(page, here)
    cli("review", "latest", "-o", "own.csv")
    own = [row | {"your_verdict": "pass"} for row in rows_of(here / "own.csv")]
    assert [row for row in rows_of(sheet) if row not in own] == []
    cli("add", sheet.name)
    assert reports()[-1]["success"]["rate"] == 35 / 40
