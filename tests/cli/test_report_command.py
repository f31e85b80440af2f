import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from histories import ROOT, results, run, write_runs
from sites import SWE_BENCH, Parsed, cli, needs_samples, reports


@pytest.fixture
def fifteen(here):
    rows = results("P" * 13 + "FF", cost_usd=0.025, latency_s=3, steps=4)
    rows[6] |= {"cost_usd": 0.07, "latency_s": 9, "steps": 10}
    write_runs(here / "runs", run(0, "P" * 15), run(1, rows, step_limit=10))


@pytest.mark.slow
def test_the_worked_example_reads_the_same_in_text_and_on_the_page(fifteen):
    text = cli("report").stdout
    assert re.findall(r"(?m)^\d\. (\w+)", text) == [
        *("Success", "Cost", "Latency", "Steps", "Failures", "Comparison", "Decision")
    ]
    for line in ("Pass rate: 86.7% (95% interval 62.1 to 96.3%)", "Total: $0.42"):
        assert line in text
    assert "Average per item: $0.028\n  Most expensive: $0.07 (item_6)" in text
    cli("build")
    page = Parsed("site/runs/r1.html").text
    assert "Pass rate 86.7%" in page
    assert "Total $0.42 Average per item $0.028 Most expensive $0.07 item_6" in page


@pytest.mark.slow
def test_the_json_has_the_promised_keys_and_is_published_as_it_is(fifteen):
    first, last = reports("--all")
    promised = {
        "success": "items attempts passed failed errored unscored rate lo hi",
        "cost": "total_usd mean_usd most_expensive estimated",
        "latency": "mean_s slowest fastest",
        "steps": "mean at_limit",
        "comparison": "previous n diff lo hi p verdict broke fixed added dropped edited url",
        "decision": "outcome rules baseline verdict actions",
    }
    assert all(set(keys.split()) <= set(last[part]) for part, keys in promised.items())
    assert {"id", "what", "layer", "layer_source", "state", "url"} <= set(last["failures"][0])
    assert (last["url"], last["date"]) == ("runs/r1.html", "2026-01-02T00:00:00Z")
    assert (last["latency"]["slowest"], last["steps"]["at_limit"]) == ("item_6", ["item_6"])
    assert (first["comparison"], first["cost"]["total_usd"]) == (None, None)
    cli("build")
    assert json.loads(Path("site/runs/r1.json").read_text()) == last


def test_check_fails_on_what_it_is_told_to(fifteen):
    assert "INVESTIGATE: default, 2 Jan 2026 (r1)" in cli("check").stdout
    assert "fired: possible_drop" in cli("check", "--fail-on", "investigate", status=1).stdout
    cli("check", "--run", "r0", "--fail-on", "investigate")


def test_check_agrees_with_every_page_of_the_example(built):
    pages = list((built("example") / "runs").glob("*.html"))
    assert len(pages) == len(list((ROOT / "runs").rglob("*.json")))
    for page in pages:
        shown = re.search(r'class="ep-answer (\w+)"', page.read_text())[1]
        arguments = ("--config", ROOT / "evalpages.yml", "--run", page.stem)
        output = cli("check", *arguments, status=int(shown == "fix_first")).stdout
        assert output.startswith(shown.replace("_", " ").upper())


def test_a_new_run_is_judged_last_whatever_its_date_and_id(here):
    write_runs(here / "runs", run(5, "P" * 15))
    write_runs(here / "new", run(0, "F" * 15) | {"id": "r5"})
    output = cli("check", "--new", "new/0.json", status=1).stdout
    assert "FIX FIRST: default, 1 Jan 2026 (r5 (new))" in output
    (report,) = reports("--new", "new/0.json")
    assert (report["url"], report["comparison"]["url"]) == (None, None)


def test_a_new_run_with_no_line_of_its_own_is_not_passed_in_silence(here):
    write_runs(here / "runs", run(0, "P" * 15, suite="support"))
    write_runs(here / "new", run(1, "F" * 10 + "P" * 5, suite="billing"))
    assert "--suite" in cli("check", "--new", "new/0.json").stderr
    cli("check", "--new", "new/0.json", "--suite", "support", status=1)


def test_a_new_file_that_was_added_is_not_compared_with_itself(here):
    write_runs(here / "runs", run(0, "P" * 15))
    Path("out.json").write_text(json.dumps({"results": results("FF" + "P" * 13)}))
    cli("add", "out.json")
    assert reports("--new", "out.json") == reports()


def test_since_leaves_the_decision_alone(here):
    write_runs(here / "runs", run(0, "F" * 9, version="1"), run(1, "P" * 9), run(2, "F" * 9))
    (report,) = reports("--since", "1")
    assert (report["comparison"]["previous"], report["decision"]["outcome"]) == ("r0", "fix_first")


def test_the_first_pull_request_needs_no_history(here):
    write_runs(here / "new", run(0, "P"))
    assert cli("check", "--new", "new/0.json").stdout.startswith("SHIP")


def test_compare_takes_ids_or_files(fifteen):
    by_id, by_file = (
        json.loads(cli("compare", *names, "--format", "json").stdout)
        for names in (("r0", "r1"), ("runs/0.json", "runs/1.json"))
    )
    assert by_id == by_file == reports()[0]["comparison"]
    assert "matches 2 runs" in cli("compare", "r", "r1", status=2).stderr


@pytest.mark.slow
@needs_samples
def test_two_swe_bench_submissions(here):
    text = cli("compare", "claude-sonnet-4", "gemini-2.5-pro", "--runs", SWE_BENCH).stdout
    assert "80 items broke, 24 were fixed, of the 500 in both runs.\nWorse:" in text
    assert "-11.2 points (-15.2 to -7.4)" in text
    found = reports(SWE_BENCH, "--all")
    assert {(each["suite"], each["success"]["items"]) for each in found} == {("swe-bench", 500)}
    assert len({each["variant"] for each in found}) == 17


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "nowhere"], "nowhere: no such file or folder"),
        (["report", "--run", "zz"], "no run has the id 'zz'"),
        (["report", "--all", "--run", "r0"], "choose one of"),
        (["report", "--config", "absent.yml"], "absent.yml: cannot be read"),
        (["build", "--site-url", "javascript:x"], "--site-url: must be a plain http"),
        (["validate", "--column", "passed"], "must be FIELD=NAME"),
        (["add", "runs/0.json", "--date", "02/03/2026"], "--date: day and month could be swapped"),
    ],
)
def test_bad_usage_exits_2_with_the_cause_on_standard_error(fifteen, arguments, message):
    result = cli(*arguments, status=2)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.slow
@pytest.mark.parametrize("command", ["--help", "check", "report"])
def test_only_building_imports_the_site_builder(fifteen, command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "evalpages", command],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "evalpages.cli.main" in done.stderr
    assert not re.search(r"\| +(mkdocs|plotly|jinja2|genai_prices)\b", done.stderr)
