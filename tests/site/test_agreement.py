"""One eventful history reads the same in every output, from the cache, and once it is stored."""

import json
import re
from pathlib import Path

import pytest
import yaml
from histories import run
from sites import Crawl, Parsed, cli, files_of, reports, settings

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("here")]

SETTINGS = {"slices": ["region"], "publish": {"keep": 2}}


def result(number, passed, night):
    call = {"tool": "look_up", "arguments": {"order": number}, "content": "busy", "latency_s": 1}
    return {
        "id": f"q{number}",
        "passed": passed,
        "input": f"Where is order {number}?",
        "output": "On its way" if passed else f"No idea {night}",
        "reason": None if passed else "The index is stale",
        "scores": {"faithfulness": 0.9 if passed else 0.3},
        "group": f"customer {number // 2}",
        "metadata": {"region": "north" if number < 10 else "south"},
        "cost_usd": 0.01,
        "trace": [call] * (1 if passed else 4),
        "attachments": [{"path": "log.txt"}] if number == 0 else [],
    }


def write_night(night, failing, suite="support", version=None):
    rows = [result(number, number not in failing, night) for number in range(20)]
    version = version or f"1.{night}"
    data = run(night, rows, id=f"{suite}{night}", suite=suite, version=version, release=True)
    Path(f"runs/{suite}{night}.json").write_text(json.dumps(data))


def write_yaml(name, data):
    Path("runs", name).write_text(yaml.safe_dump(data))


@pytest.fixture(autouse=True)
def history(here):
    Path("runs").mkdir()
    Path("runs/log.txt").write_text("first log")
    for night, failing in enumerate([{0}, {0}, range(13)]):
        write_night(night, failing)
        write_night(night, set(), "search")
    write_yaml("support0.review.yml", {"items": {"q0": {"owner": "data team"}}})
    write_yaml("known-issues.yml", [{"title": "Old index", "match": "stale", "items": ["q1"]}])
    settings(**SETTINGS)


def data(address):
    return json.loads(Path(f"site/{address}.json").read_text())


def test_every_output_gives_the_same_decision_and_numbers():
    cli("build")
    [report] = reports("--suite", "support")
    assert report == data("runs/support2") == data("latest/support")
    assert (report["decision"]["outcome"], report["success"]["rate"]) == ("fix_first", 0.35)
    assert len(report["against_baseline"]["broke"]) == 12
    assert data("badges/support")["message"] == "35.0% · fix first"

    told = {}
    for name, choice in (("run", ["--suite", "support"]), ("release", ["--version", "1.2"])):
        told[f"{name} check"] = cli("check", *choice, status=1).stdout
        for form in ("text", "markdown", "html"):
            told[f"{name} {form}"] = cli("report", *choice, "--format", form).stdout
        Path("one.html").write_text(told[f"{name} html"])
        told[f"{name} html"] = Parsed("one.html").text
    [release] = Path("site/releases").glob("1?2*.html")
    for page in ("site/index.html", "site/suites/support.html", "site/runs/support2.html", release):
        told[page] = Parsed(page).text
    for name, text in told.items():
        assert "fix first" in text.lower(), name
        assert "The pass rate fell from 95.0% to 35.0%" in text, name
        if "check" not in str(name):  # which gives reasons, and no table of changes
            assert re.search(r"-60\.0 points|35\.0% \(?-60\.0\b", text), name
        assert set(re.findall(r"(\d+) items broke", text)) <= {"12"}, name
    cli("check", "--suite", "search")
    cli("check", "--version", "1.1")


CHANGES = [
    lambda: write_night(3, {0, 1}),
    lambda: write_yaml("support2.review.yml", {"accepted": True, "decision": "ship"}),
    lambda: write_yaml("known-issues.yml", [{"title": "Gave up", "match": "idea 2", "owner": "x"}]),
    lambda: Path("runs/log.txt").write_text("second log"),
    lambda: write_night(4, {5}, "search", version="1.3"),
    lambda: Path("runs/support1.json").unlink(),
    lambda: settings(**SETTINGS, scores={"faithfulness": {"target": 0.95}}),
]


def test_a_cached_build_equals_a_cold_one_after_each_kind_of_change():
    cli("build")
    for number, change in enumerate(CHANGES):
        before = files_of("site")
        change()
        cli("build")
        cli("build", "-o", "cold", "--no-cache")
        cached, cold = files_of("site"), files_of("cold")
        assert cached != before, number
        assert [name for name in cached | cold if cached.get(name) != cold.get(name)] == [], number
    assert Crawl("site").faults() == []


def test_what_add_stored_shows_as_the_original():
    cli("build")
    cli("add", "runs", "--runs", "stored")
    Path("runs/known-issues.yml").rename("stored/known-issues.yml")
    cli("build", "stored", "-o", "again")
    original, stored = files_of("site"), files_of("again")
    assert original.keys() == stored.keys()
    assert [name for name in original if original[name] != stored[name]] == []
