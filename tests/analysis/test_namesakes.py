"""What runs are called."""

import json
import re
from pathlib import Path

import pytest
from histories import results, run, timeline, write_runs
from sites import cli

UUID = "3f2b8c1e-9a4d-4e0b-b7c5-1d2e3f4a5b6c"


def names(*runs):
    return [entry.run.name for entry in timeline(*runs).entries.values()]


@pytest.mark.parametrize("chosen", ["r7", "v1.8.0", "nightly-2026-01-05", "sonnet-4-20250514"])
def test_an_id_that_somebody_chose_is_the_name(chosen):
    assert names(run(1, ["P"], id=chosen, variant="big", version="2.3")) == [chosen]


@pytest.mark.parametrize(
    "code",
    [
        "2026-01-02-s-big-12345678",
        UUID,
        "a1b2c3d",
        "18812345678",
        "dTw6rMr9KvfH5R8vKoMdQh",
        "eval-Xy1-2026-01-02T10:00:00",
    ],
)
def test_a_code_gives_way_to_the_variant_the_version_and_the_date(code):
    assert names(run(1, ["P"], id=code, variant="big", version="2.3")) == ["big 2.3"]
    assert names(run(1, ["P"], id=code, variant="big")) == ["big"]
    twice = run(1, ["P"], id=code, variant="big"), run(2, ["P"], id="c1b2c3d", variant="big")
    assert names(*twice) == ["big · 2 Jan 2026", "big · 3 Jan 2026"]
    assert names(run(1, ["P"], id=code)) == ["2 Jan 2026"]


def test_namesakes_are_told_apart_by_day_then_time_then_number():
    dates = ["01T08:00:00", "02T08:00:00", "02T09:30:00", "02T09:30:20"]
    runs = [
        run(1, ["P"], id=f"{UUID}{number}", version="2.3", date=f"2026-01-{date}Z")
        for number, date in enumerate(dates)
    ]
    assert names(*runs) == [
        "2.3 · 1 Jan 2026",
        "2.3 · 2 Jan 2026, 08:00",
        "2.3 · 2 Jan 2026, 09:30",
        "2.3 · 2 Jan 2026, 09:30 (2)",
    ]


def test_the_suite_is_added_where_another_has_the_name():
    runs = [run(1, ["P"], id=UUID + suite, version="2.3", suite=suite) for suite in "ab"]
    entries = timeline(*runs, run(2, ["P"])).entries.values()
    assert [entry.run.full_name for entry in entries] == ["a · 2.3", "b · 2.3", "r2"]


def store(version, outcomes):
    Path("out.json").write_text(json.dumps(results(outcomes)))
    cli("add", "out.json", "--suite", "s", "--variant", "big", "--version", version)


@pytest.mark.slow
def test_no_page_or_note_shows_the_id_that_add_made(here):
    store("2.2", "P" * 40)
    store("2.3", "F" * 20 + "P" * 20)
    cli("build")
    texts = [cli("report", "--format", "markdown").stdout]
    assert "Against `big 2.2`, the previous run" in texts[0]
    texts[0] = re.sub(r"`evalpages accept .*`", "", texts[0])
    for path in Path("site").rglob("*.html"):
        # A run's own page gives its id once, as code, for use in commands.
        texts.append(re.sub(r"(?s)<(script|code)\b.*?</\1>|<[^>]*>", "", path.read_text()))
    assert any("big 2.2 → big 2.3" in text for text in texts)
    assert [text for text in texts if re.search(r"s-big-[0-9a-f]{8}", text)] == []


def test_a_new_run_is_not_named_like_its_baseline(here):
    store("2.2", "P" * 40)
    new = write_runs(here / "new", run(1, ["F"] * 40, id=UUID, variant="big", version="2.2"))
    notes = cli("report", "--new", new, "--suite", "s", "--format", "markdown").stdout
    assert "`s · big 2.2 · 2 Jan 2026`" in notes
    assert "Against `big 2.2`" in notes


@pytest.mark.slow
def test_a_cached_page_follows_a_change_of_name(here):
    write_runs(here / "runs", run(1, ["P"], id="a1b2c3d", version="2.3", suite="s"))
    cli("build")
    write_runs(here / "runs", run(2, ["P"], id="b1b2c3d", version="2.3", suite="s"))
    cli("build")
    assert "<h1>s · 2.3 · 2 Jan 2026" in Path("site/runs/a1b2c3d.html").read_text()
