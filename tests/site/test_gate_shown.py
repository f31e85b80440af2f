"""What a reader sees of the gate: stops, the accept command, and no word against the banner."""

import json
import re
import shlex
from pathlib import Path

import pytest
from histories import results, run
from hostile import PAYLOAD
from sites import Crawl, Parsed, cli, reports, settings
from stories import at, nights, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("here")]

BROKEN = "F" * 8 + "P" * 32


def text(address):
    return Parsed(f"site/{address}.html").text


def scored(values):
    return [{"id": f"q{n}", "scores": {"quality": value}} for n, value in enumerate(values)]


def one_file(*options):
    Path("one.html").write_text(cli("report", "--format", "html", *options).stdout, "utf-8")


def every_output(run_id):
    cli("build")
    one_file("--run", run_id)
    yield text(f"runs/{run_id}")
    yield Parsed("one.html").text
    yield cli("report", "--run", run_id).stdout
    yield cli("report", "--run", run_id, "--format", "markdown").stdout


def test_a_suite_lists_its_stops_on_its_page_and_as_data():
    sound, later = at(40, 40), "F" * 8 + "P" * 20 + "F" * 12
    write(*nights(*[sound] * 5, "P" * 30 + "F" * 10, sound, sound, BROKEN, BROKEN, later))
    cli("accept", "r9", "--why", "A <b>new</b> policy", "--by", "<i>Ana</i>")
    cli("build")
    stops = json.loads(Path("site/suites/default.json").read_text())["stops"]
    assert [(s["run"], s["status"], s["ended"], s["by"], len(s["items"])) for s in stops] == [
        ("r5", "recovered", "r6", None, 10),
        ("r8", "accepted", "r9", "<i>Ana</i>", 8),
        ("r10", "open", None, None, 12),
    ]
    rows = (
        "r10 Open Pass rate item_28 .* and 8 others "
        "r8 Accepted by <i>Ana</i> at r9 A <b>new</b> policy Pass rate item_0 .* and 4 others "
        "r5 Recovered at r6 Pass rate item_30"
    )
    assert re.search(rows, text("suites/default"))
    assert Crawl("site").faults() == []


def test_a_suite_that_never_stopped_has_no_table_of_stops():
    write(*nights("PP", "PP"))
    cli("build")
    assert "stops" not in Parsed("site/suites/default.html").ids


def test_a_drop_that_only_the_record_shows_is_explained_beside_the_comparison():
    flaky = ["FFFPPP", "PPPFFF"] * 5
    write(*nights(*["P" * 34 + each for each in flaky], "F" * 7 + "P" * 33))
    cli("check", status=1)
    for output in every_output("r10"):
        assert "The pass rate is not clearly worse in these two runs alone." in output
    assert "-10.0 points (worse than usual)" in text("runs/r10")
    assert "reliably detects only" not in text("runs/r10")


def test_flaky_items_that_fail_together_are_not_shown_as_a_drop():
    flaky = ["FFFFPP", "PPFFFF", "FFPPFF"] * 3 + ["FFFFFP", "PFFFFF", "P" * 6]
    write(*nights(*["P" * 34 + each for each in flaky], "P" * 34 + "F" * 6))
    [report] = reports()
    assert (report["decision"]["outcome"], report["decision"]["verdict"]) == ("ship", "worse")
    for output in every_output("r12"):
        assert "The pass rate looks worse in these two runs alone." in output
    assert "-15.0 points (within its usual range)" in text("runs/r12")
    assert "6 of the items that broke are flaky" in text("runs/r12")
    assert "ep-verdict failed" not in Path("site/runs/r12.html").read_text("utf-8")


def test_a_wild_score_does_not_make_a_collapse_look_like_a_gain():
    sound = [run(number, scored([0.9] * 50)) for number in range(3)]
    write(*sound, run(3, scored([99] + [0.1] * 49)))
    cli("build")
    assert "but really worse distorted by 1 value off the scale" in text("index")
    assert "which distorts this comparison" in text("runs/r3")


def test_a_scores_tile_tells_of_critical_items_that_its_average_hides():
    settings(critical=["q0", "q1", "q2"])
    sound = [run(number, scored([0.95] * 200)) for number in range(6)]
    write(*sound, run(6, scored([0] * 3 + [0.95] * 197)))
    cli("build")
    assert "3 critical items got far worse" in text("index")


def test_a_rise_in_cost_has_one_figure():
    costs = [0.010] * 4 + [0.015, 0.015, 0.016]
    write(*[run(number, results("P" * 40, cost_usd=cost)) for number, cost in enumerate(costs)])
    for output in every_output("r6"):
        assert set(re.findall(r"\+[\d.]+%(?!\))", output)) == {"+60.0%"}


def test_a_hotfix_does_not_take_over_the_home_page():
    versions = {"1.0": at(60), "2.0": at(100), "1.0.1": at(60)}
    for number, (version, outcomes) in enumerate(versions.items()):
        write(run(number, outcomes, version=version, release=True))
    cli("build")
    assert "Latest run: r1" in text("index")
    assert "1 run of an older series" in text("index")
    assert "Against r0, an earlier run of its series" in text("runs/r2")


def test_the_home_page_leads_with_a_release_that_is_stopped_on_its_branch():
    write(run(0, at(100), version="1.0", release=True), run(1, at(100), version="1.1"))
    write(run(2, at(40), version="1.1", release=True, branch="release/1.1"))
    cli("build")
    home = text("index")
    assert home.index("Fix first Release 1.1") < home.index("Latest run")


HOSTILE_IDS = {
    "markup": PAYLOAD.replace("\x1b[31m\u202e", "")[:190],
    "shell": 'a\'; touch pwned; $(touch pwned) `touch pwned` "b"',
    "option": "--only=cost",
    "spaces": "two  spaces",
    "quotes": "it's " * 38 + "long",
}


@pytest.mark.parametrize("run_id", HOSTILE_IDS.values(), ids=HOSTILE_IDS)
def test_hostile_ids_stay_text_and_the_printed_command_accepts_that_run(run_id):
    runs = nights(*[at(40, 40)] * 4, BROKEN)
    for each in runs:
        each["results"][0]["id"] = PAYLOAD
    runs[-1]["id"] = run_id
    write(*runs)
    [command] = re.findall(r"^ *Meant to\? (.*)", cli("check", status=1).stdout, re.MULTILINE)
    words = shlex.split(command)
    assert [word for word in words if word != "--"].count(reports()[0]["id"]) == 1
    assert command in cli("report").stdout

    notes = cli("report", "--format", "markdown").stdout
    [(fence, span)] = re.findall(r"^- Meant to\? (`+)(.*)\1$", notes, re.MULTILINE)
    assert span.strip() == command and fence not in span

    cli("build")
    one_file()
    for path in ("site/index.html", "site/suites/default.html", "one.html"):
        page = Parsed(path)
        assert command in page.words
        for _, attributes in page.tags:
            assert not {"onerror", "onmouseover"} & attributes.keys()
            assert "evil.example" not in (attributes.get("href") or "").split("/")[:3]

    cli(*["Meant." if word == "..." else word for word in words[1:]])
    cli("check")
