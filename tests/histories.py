"""Small histories for tests, written as outcome letters."""

import json
from datetime import date, timedelta
from pathlib import Path

from evalpages.analysis.gate.releases import Releases
from evalpages.analysis.history.timeline import Timeline
from evalpages.analysis.report import Report
from evalpages.loading.digests.digesting import digest_run
from evalpages.model.review import Review
from evalpages.model.run import Run
from evalpages.model.settings import Settings, SiteSettings
from evalpages.outputs.wording.release_words import run_decision
from evalpages.parsing.records import convert

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT.parent / "shared" / "samples"
REFERENCE = json.loads((ROOT / "tests/analysis/statistics-reference.json").read_text())["cases"]
OUTCOMES = {"P": {"passed": True}, "F": {"passed": False}, "E": {"error": "crashed"}, "U": {}}


def results(attempts, **fields):
    """One item for each entry of `attempts`; an empty entry is an absent item."""
    return [
        {"id": f"item_{number}", **OUTCOMES[letter], **fields}
        for number, letters in enumerate(attempts)
        for letter in letters
    ]


def run(number, rows, **facts):
    day = date(2026, 1, 1) + timedelta(days=number)
    if rows and isinstance(rows[0], str):
        rows = results(rows)
    return {
        "format": "evalpages/1",
        "id": f"r{number}",
        "date": str(day),
        "results": rows or [],
        **facts,
    }


def write_runs(folder, *runs):
    folder.mkdir(parents=True, exist_ok=True)
    for each in runs:
        name = f"{len(list(folder.glob('*.json')))}.json"
        (folder / name).write_text(json.dumps(each), encoding="utf-8")
    return folder


def timeline(*runs, reviews=None, **settings):
    site = convert(settings, SiteSettings)
    digests = [digest_run(convert({"suite": "s", **each}, Run), site) for each in runs]
    for digest in digests:
        digest.review = convert((reviews or {}).get(digest.id, {}), Review)
    return Timeline(digests, Settings(site))


def last_report(*runs, **settings):
    return Report(list(timeline(*runs, **settings).entries.values())[-1])


def release_of(version, *runs, **settings):
    releases = Releases(timeline(*runs, **settings))
    return releases.release(releases.find(version), lambda entry: run_decision(Report(entry)))


def expand(rows):
    """Reference rows start with how many identical items they stand for."""
    return [row[1:] for row in rows for _ in range(row[0])]


def assert_close(actual, expected, tolerance):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_close(actual[key], value, tolerance)
    elif isinstance(expected, list):
        for got, wanted in zip(actual, expected, strict=True):
            assert_close(got, wanted, tolerance)
    elif isinstance(expected, float):
        assert abs(actual - expected) <= tolerance, (actual, expected)
    else:
        assert actual == expected, (actual, expected)
