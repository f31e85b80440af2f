"""`report --format junit` and `--format jsonl`."""

import json
from pathlib import Path

import pytest
from histories import results, run, write_runs
from hostile import hostile_runs
from junitparser import JUnitXml
from sites import cli, reports, settings

pytestmark = pytest.mark.usefixtures("here")
TEXTS = {"input": "Why?", "expected": "Because", "output": "No idea", "reason": "Evasive"}
TRACE = [{"tool": "search", "arguments": {"q": "why"}, "content": "nothing"}]


def store(*runs):
    write_runs(Path("runs"), *runs)


def junit(*flags):
    return JUnitXml.fromstring(cli("report", "--format", "junit", *flags).stdout_bytes)


def outcomes(xml):
    found = {}
    for suite in xml:
        for case in suite:
            assert (case.classname, case.name) not in found
            found[case.classname, case.name] = [type(each).__name__ for each in case.result]
    return found


def lines(*flags):
    printed = cli("report", "--format", "jsonl", *flags).stdout
    return [json.loads(line) for line in printed.splitlines()]


def test_junit_has_each_item_and_the_decision():
    rows = results(["P", "F", "PF", "E", "U", "PE"], latency_s=1.5, **TEXTS)
    store(run(0, rows, suite="s"))
    settings(must_pass=["item_1"])
    xml = junit("--site-url", "https://example.org/")
    assert outcomes(xml) == {
        ("evalpages.decision", "s"): ["Failure"],
        ("s", "item_0"): [],
        ("s", "item_1"): ["Failure"],
        ("s", "item_2"): ["Failure"],
        ("s", "item_3"): ["Error"],
        ("s", "item_4"): ["Skipped"],
        ("s", "item_5"): [],
    }
    (suite,) = xml
    for counted in (xml, suite):
        assert (counted.tests, counted.failures, counted.errors, counted.skipped) == (7, 3, 1, 1)
    failed = list(suite)[2]
    assert (failed.time, failed.result[0].message) == (1.5, "Evasive")
    assert "Output: No idea\nhttps://example.org/items/s/item_1.html#r0" in failed.result[0].text


@pytest.mark.parametrize(
    ("decision", "shown"), [("ship", []), ("investigate", ["Skipped"]), ("fix_first", ["Failure"])]
)
def test_the_decision_passes_only_on_ship(decision, shown):
    store(run(0, results("PF"), suite="s", version="1.0"))
    Path("runs/r0.review.yml").write_text(f"decision: {decision}\nwhy: Looked")
    assert outcomes(junit())["evalpages.decision", "s"] == shown
    release = outcomes(junit("--version", "1.0"))
    assert (release["evalpages.decision", "release"], len(release)) == (shown, 3)


def test_runs_are_chosen_as_for_other_formats():
    store(*(run(day, results("PF"), suite="s", version=f"1.{day}") for day in range(3)))
    assert len(outcomes(junit("--all"))) == 9
    assert outcomes(junit("--run", "r0")).keys() == outcomes(junit()).keys()
    chosen = {(): "r2", ("--run", "r1"): "r1", ("--version", "1.0"): "r0", ("--all",): "r0 r1 r2"}
    for flags, ids in chosen.items():
        assert [line["run"] for line in lines(*flags)[::2]] == ids.split()


def test_any_text_stays_text():
    store(*hostile_runs())
    text = "\x00\x0b\ufffe\uffff]]>&\u2028"
    store(run(9, [{"id": f"a{text}b", "passed": False, "output": text, "reason": text}], suite="z"))
    expected = reports("--all")
    assert len(outcomes(junit("--all"))) == sum(each["success"]["items"] + 1 for each in expected)
    assert len(lines("--all")) == sum(each["success"]["attempts"] for each in expected)


def test_jsonl_has_a_line_for_each_attempt():
    store(run(0, results(["PF", "E"], trace=TRACE, **TEXTS), suite="s"))
    passed, failed, errored = lines()
    (turn,) = failed.pop("trace")
    assert turn.items() >= TRACE[0].items()
    assert failed.items() >= (TEXTS | {"run": "r0", "id": "item_0", "state": "flaky"}).items()
    assert (passed["outcome"], failed["outcome"]) == ("passed", "failed")
    assert (errored["outcome"], errored["reason"]) == ("errored", "crashed")
    assert errored["url"] == "items/s/item_1.html#r0"
    assert passed["url"] != failed["url"]


def test_both_follow_corrections_into_later_runs():
    store(*(run(day, results("PF", **TEXTS), suite="s") for day in range(2)))
    verdicts = {"item_0": {"passed": False, "note": "Rude"}, "item_1": {"passed": True}}
    Path("runs/r0.review.json").write_text(json.dumps({"items": verdicts}))
    assert [(line["outcome"], line["corrected"], line["reason"]) for line in lines()] == [
        ("failed", True, "Corrected to a fail by a person: Rude"),
        ("passed", True, "Corrected to a pass by a person"),
    ]
    xml = junit()
    assert [outcomes(xml)["s", item] for item in verdicts] == [["Failure"], []]
    assert b"Corrected to a pass" in xml.tostring()
    settings(publish={"text": "numbers"})
    for form in ("junit", "jsonl"):
        assert "Rude" not in cli("report", "--format", form).stdout


def test_both_obey_masking_and_publish():
    rows = results("PF", trace=TRACE, **TEXTS | {"output": "It is customer-123456"})
    store(*(run(day, rows, suite="s") for day in range(2)))
    settings(redact={"patterns": [r"customer-\d+"]}, publish={"keep": 1, "traces": 1})
    for form in ("junit", "jsonl"):
        printed = cli("report", "--all", "--format", form).stdout
        assert "It is" in printed
        assert "123456" not in printed
    shown = [(bool(line["output"]), bool(line["trace"])) for line in lines("--all")]
    assert shown == [(False, False), (True, False), (True, True), (True, True)]
    write_runs(Path("new"), run(2, rows, suite="s"))
    assert [(bool(line["trace"]), line["url"]) for line in lines("--new", "new")] == [
        (True, None)
    ] * 2
    settings(publish={"text": "failures", "traces": 0})
    shown = [(bool(line["output"]), line["trace"]) for line in lines("--new", "new")]
    assert shown == [(False, []), (True, [])]


@pytest.mark.parametrize(("form", "name"), [("junit", "tests.xml"), ("jsonl", "2026-02-01.jsonl")])
def test_a_report_is_never_read_as_a_run(form, name):
    store(run(0, results("PF", **TEXTS)))
    Path("runs", name).write_bytes(cli("report", "--format", form).stdout_bytes)
    for command in (["check"], ["add", f"runs/{name}", "--runs", "stored"]):
        assert "is a report that evalpages wrote" in cli(*command, status=2).output
