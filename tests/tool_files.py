"""Fixtures of other tools' formats: loading them, and editing copies of them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import evalpages
from evalpages.loading.diagnosis.attribution import explain

FIXTURES = Path(__file__).parent / "fixtures"


def outcome(result):
    if result.passed is None:
        return "errored" if result.error else "unscored"
    return "passed" if result.passed else "failed"


def outcomes(run):
    """Each item's attempts, like {"cat": "passed failed"}."""
    ids = dict.fromkeys(result.id for result in run.results)
    return {item: " ".join(outcome(r) for r in run.results if r.id == item) for item in ids}


def attempt(run, start):
    """The first attempt whose item id starts this way."""
    return next(result for result in run.results if result.id.startswith(start))


def layer_of(result):
    return explain(result, [], None).layer


def fixture(pattern):
    [path] = FIXTURES.glob(pattern)
    return path


def copied(pattern, folder):
    original = fixture(pattern)
    copy = shutil.copytree if original.is_dir() else shutil.copy
    return Path(copy(original, folder / original.name))


def data_of(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in text.splitlines()]
    return json.loads(text)


def save(path, data):
    rows = data if path.suffix == ".jsonl" and isinstance(data, list) else [data]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def load_with(path, folder, **settings):
    return evalpages.load(path, config=save(folder / "evalpages.yml", settings))


def load_data(data, folder, name="results.json", **settings):
    return load_with(save(folder / name, data), folder, **settings)


def stored(path):
    """The run as `add` keeps it, read once the original is gone."""
    command = [sys.executable, "-m", "evalpages", "add", path.name]
    subprocess.run(command, cwd=path.parent, check=True, capture_output=True)
    path.unlink()
    [run] = evalpages.load(path.parent / "runs")
    return run


def has_notice(run, words):
    return any(words in notice for notice in run.notices)


def notice_kinds(run):
    return [notice.kind for notice in run.typed_notices]
