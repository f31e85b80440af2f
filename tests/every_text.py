"""A project with a text of its own in every field, found from the records and not from a list."""

import json
from pathlib import Path
from urllib.parse import quote

import yaml
from histories import run
from msgspec import inspect
from sites import cli, settings

from evalpages.model.failure import KnownIssue
from evalpages.model.review import Review
from evalpages.model.run import Attachment, Item, Result, RunFacts
from evalpages.model.settings import SiteSettings

# Words of ours, which take no other text.
FIXED_WORDS = {"case_type": "edge", "layer": "tool"}
NOT_TEXT_OF_A_RUN = {"format", "branch", "fingerprint", "origin", "typed_notices", "scores"}
# Settings that name files, variables or parts of a file, and so must name real ones.
NOT_TEXT_OF_SETTINGS = {
    *("dataset", "rubric", "judge", "logo", "templates", "runs", "colors", "encoding"),
    *("site_url", "repo_url", "redact", "suites", "sources", "prices", "scores"),
    *("critical", "must_pass", "accepted_failures", "retired", "scorer", "columns", "classes"),
}
OUTCOMES = {
    "passing": {"passed": True},
    "failing": {"passed": False},
    "crashing": {},
    "scored": {"error": None},
}


def filled(record, place, text, leave=()):
    """The record as plain data, with `text(place)` wherever it takes a text."""
    return _fields(inspect.type_info(record), place, text, leave)


def _fields(record, place, text, leave=()):
    data = {}
    for field in record.fields:
        value = _value(field.type, f"{place}_{field.name}", text)
        if value is not None and field.name not in leave:
            data[field.encode_name] = FIXED_WORDS.get(field.name, value)
    return data


def _value(kind, place, text):
    match kind:
        case inspect.Metadata(extra={"kind": "link"}):
            return f"https://example.org/{quote(text(place), safe='')}"
        case inspect.Metadata(extra={"kind": "pattern"}):
            return f"\\w|{quote(text(place), safe='')}"
        case inspect.Metadata():
            return _value(kind.type, place, text)
        case inspect.UnionType():
            return _value(kind.types[0], place, text)
        case inspect.StrType():
            return text(place)
        case inspect.AnyType():
            return {text(f"{place}_key"): [text(place)]}
        case inspect.ListType(item_type=inspect.StructType(cls=cls)) if cls is Attachment:
            return _attachments(kind.item_type, place, text)
        case inspect.ListType():
            return [_value(kind.item_type, place, text)]
        case inspect.DictType():
            return _mapping(kind, place, text)
        case inspect.StructType():
            return _fields(kind, place, text)
    return None


def _mapping(kind, place, text):
    key = "tool" if place.endswith("_layers") else text(f"{place}_key")
    if isinstance(kind.value_type, inspect.FloatType):
        return {key: 0.5}
    value = _value(kind.value_type, place, text)
    return None if value is None else {key: value}


def _attachments(kind, place, text):
    words = _fields(kind, place, text, leave={"path", "data", "url", "left_out"})
    return [
        words | {"data": f"data:,{quote(text(f'{place}_data'))}"},
        words | {"url": f"https://example.org/{quote(text(f'{place}_url'), safe='')}"},
        words | {"left_out": text(f"{place}_left_out")},
    ]


def _results(number, text):
    rows = [{"id": text("dataset_id"), "passed": True}]
    for outcome, grade in OUTCOMES.items():
        row = filled(Result, outcome, text, leave={"criteria", "layer"}) | grade
        row["trace"] *= 4  # a loop
        row["trace"].append({"role": "assistant", "content": text(f"{outcome}_trace_content")})
        row["metadata"]["region"] = text(f"{outcome}_slice")
        row |= {"cost_usd": 0.01 * (number + 1), "latency_s": 1, "human_passed": True}
        rows.append(row)
    # Without an error or a reason, a failure is told by its calls or by its answer.
    for name, keys in (("calls", ("trace", "expected_calls", "must_say")), ("answer", ())):
        row = filled(Result, "failing", text)
        row = {key: row[key] for key in ("input", "expected", "output", *keys)}
        rows.append(row | {"id": name, "passed": False})
    turning = "failing" if number else "passing"
    rows.append(filled(Result, turning, text, {"criteria"}) | {"id": "broke", "passed": not number})
    fixed = "passing" if number else "failing"
    rows.append(filled(Result, fixed, text, {"criteria"}) | {"id": "fixed", "passed": bool(number)})
    return rows


def write_project(text, with_missing_files=True, **own_settings):
    """Two releases of one variant and a run of another, with all that people add to them."""
    runs = []
    for number in range(3):
        facts = filled(RunFacts, "run", text, NOT_TEXT_OF_A_RUN)
        facts["rubric"]["criteria"][0]["points"] = 1
        for name in ("id", "version", "commit"):
            facts[name] += f" {number}"
        facts["variant"] += f" {number // 2}"
        facts["settings"]["prompt"] = f"{text('run_settings')} {number}"
        facts["judge"]["instructions"] += f" {number}"
        runs.append(run(number, _results(number, text), release=True, **facts))
    runs[0]["id"] = "first"
    if with_missing_files:  # which `add` refuses
        for outcome, row in zip(OUTCOMES, runs[1]["results"][1:], strict=False):
            row["attachments"].append({"path": text(f"{outcome}_attachments_path")})
            row["attachments"].append({"url": text(f"{outcome}_attachments_odd_url")})
    Path("runs").mkdir(exist_ok=True)
    for number, each in enumerate(runs):
        Path(f"runs/{number}.json").write_text(json.dumps(each))

    review = filled(Review, "review", text) | {"decision": "ship"}
    [note] = review["items"].values()
    note["opinions"][0]["passed"] = True
    correction = {"passed": False, "by": note["by"], "note": text("passing_correction_note")}
    items = {text("failing_id"): note, text("passing_id"): correction}
    _write("runs/first.review.yml", review | {"items": items})
    issue = filled(KnownIssue, "issue", text)
    everywhere = {key: issue[key] for key in ("title", "match", "owner", "url")}
    _write("runs/known-issues.yml", [issue, everywhere | {"items": ["broke"]}])
    item = filled(Item, "dataset", text)
    Path("dataset.json").write_text(json.dumps([item, item | {"id": text("unrun_id")}]))
    stated = filled(SiteSettings, "settings", text, NOT_TEXT_OF_SETTINGS)
    settings(**stated | {"dataset": "dataset.json", "slices": ["region"]} | own_settings)


def _write(name, data):
    Path(name).write_text(yaml.safe_dump(data))


def outputs():
    """What each command prints, in each of its formats."""
    every_run = json.loads(cli("report", "--all", "--format", "json").stdout)["runs"]
    latest = every_run[1]
    commands = {"check": (["check", "--fail-on", "investigate"], 1), "validate": (["validate"], 0)}
    for form in ("text", "markdown", "json", "html"):
        chosen = ["--format", form, "--site-url", "https://example.org"]
        commands[f"report {form}"] = (["report", "--all", *chosen], 0)
        commands[f"release {form}"] = (["report", "--version", latest["version"], *chosen], 0)
        if form != "html":
            commands[f"compare {form}"] = (["compare", "first", latest["id"], *chosen], 0)
            commands[f"files {form}"] = (["compare", "runs/0.json", "runs/1.json", *chosen], 0)
    return {name: cli(*words, status=status).output for name, (words, status) in commands.items()}
