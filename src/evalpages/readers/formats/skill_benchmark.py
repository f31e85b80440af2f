"""Benchmarks of agent skills: a `benchmark.json`, or a `grading.json` for each eval.

An agent often writes these by hand, so they stray from the layout of the skill-creator skill.
"""

import glob
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from evalpages.model.errors import EvalpagesError
from evalpages.model.notices import Notice
from evalpages.parsing.dates import without_date
from evalpages.readers import data_frames, file_notices, item_ids, score_scales, scorecards
from evalpages.readers.data_frames import first_filled
from evalpages.readers.fields import Row, dig, finite, has_keys, paragraphs, present, recorded
from evalpages.readers.remarks import Claim, Output, Remarking
from evalpages.readers.shapes.pivoting import is_system_name
from evalpages.readers.source import Source

# Where evals are listed that each hold their configurations.
_LISTS_OF_EVALS = ("scenarios", "evals", "results")
_ROUNDING = 0.0101  # rates are written with two decimals, sometimes cut and not rounded

_Entry = tuple[str | None, Row]
"""A configuration's name, and one graded attempt under it."""


def matches(source: Source) -> bool:
    """Whether the file grades evals with a skill and without, or lists one eval's checks."""
    data = source.mapping
    return (
        _grading_in(source) is not None
        or _has_runs(data)
        or _has_configurations(data)
        or bool(_evals_with_configurations(data))
    )


def _has_runs(data: Row) -> bool:
    return has_keys(dig(data, "runs", 0), "eval_id", "configuration")


def _has_configurations(data: Row) -> bool:
    first = dig(data, "configs", 0)
    return has_keys(first, "evals") and first.get("name") in _CONFIGURATIONS


def _evals_with_configurations(data: Row) -> Any:
    for key in _LISTS_OF_EVALS:
        evals = data.get(key)
        first = next(iter(evals.values()), None) if isinstance(evals, dict) else dig(evals, 0)
        graded = dig(first, "with_skill")
        if has_keys(graded, "pass_rate") or has_keys(graded, "passed", "total"):
            return evals
    return None


def read(source: Source) -> Output:
    """A run for each configuration. An eval's score is the share of its checks that passed."""
    data = source.mapping
    facts = data | (data.get("metadata") or {})
    suite = item_ids.suite_name(source, _stated(facts.get("skill_name")))
    entries_found: Iterable[_Entry]
    if _grading_in(source):
        if not facts.get("skill_name"):
            suite = _workspace_suite(source)
        yield Claim("timing.json")
        yield Claim("outputs/**/*")
        gradings = yield from _gather_gradings(source)
        entries_found = map(_grading_entry, gradings)
    else:
        # The workspace that the benchmark sums up.
        yield Claim("*/*_skill/**/*")
        yield Claim("*/eval_metadata.json")
        entries_found = _entries(data)
    by_configuration = defaultdict(list)
    for configuration, entry in entries_found:
        by_configuration[configuration].append(entry)
    for configuration, entries in by_configuration.items():
        results = [_result(entry) for entry in entries]
        yield from data_frames.name_items(results)
        yield {
            "suite": suite,
            "variant": configuration,
            "model": _stated(facts.get("executor_model")),
            "date": first_filled(facts, "timestamp", "date"),
            "scores": score_scales.of_scorecards(results, lambda _: score_scales.SHARE),
            "notices": _notices(facts, entries),
            "results": results,
        }


def _stated(value: Any) -> Any:
    """A fact, or None for a blank such as `<model-name>`, which the agent was to fill in."""
    return None if str(value).startswith("<") else value


def _entries(data: Row) -> Iterator[_Entry]:
    if _has_runs(data):
        for run in data["runs"]:
            yield run["configuration"], run
    elif _has_configurations(data):
        for configuration in data["configs"]:
            for entry in configuration["evals"]:
                yield configuration["name"], entry
    else:
        yield from _nested_entries(data)


def _grading_entry(source: Source) -> _Entry:
    """A `grading.json` as an entry. Its folders say what the file does not."""
    data = _grading_in(source) or {}
    place = _place_of(source.relative)
    configuration = first_filled(data, "configuration", "run_type") or place.configuration
    return configuration, {"name": place.eval_name} | data


def _nested_entries(data: Row) -> Iterator[_Entry]:
    evals = _evals_with_configurations(data)
    if isinstance(evals, dict):
        evals = [each | {"eval_id": name} for name, each in evals.items()]
    for each in evals:
        for configuration, graded in each.items():
            if configuration in _CONFIGURATIONS or has_keys(graded, "pass_rate"):
                checks = dig(data, "grading", str(each.get("eval_id")), configuration)
                yield configuration, each | {"evidence": checks} | (graded or {})


def _figures(entry: Row) -> Row:
    figures = dict(entry)
    for part in ("result", "summary", "timing", "execution_metrics"):
        if isinstance(entry.get(part), dict):
            figures |= entry[part]
    return figures


def _counted_rate(entry: Row) -> float | None:
    checks = entry.get("expectations")
    if has_keys(dig(checks, 0), "passed"):
        return sum(check.get("passed") is True for check in checks or ()) / len(checks or ())
    figures = _figures(entry)
    passed = finite(first_filled(figures, "passed", "assertions_passed"))
    count = finite(first_filled(figures, "total", "assertions_total"))
    if passed is None or not count:
        return None
    return passed / count


def _is_miscounted(entry: Row) -> bool:
    stated = finite(_figures(entry).get("pass_rate"))
    counted = _counted_rate(entry)
    return stated is not None and counted is not None and abs(stated - counted) > _ROUNDING


def _result(entry: Row) -> Row:
    figures = _figures(entry)
    rate = finite(figures.get("pass_rate"))
    if rate is None or _is_miscounted(entry) or figures.get("total") == 0:
        rate = _counted_rate(entry)
    card = scorecards.Scorecard()
    if rate is None:
        card.crash("of the eval", "it graded no checks.")
    card.add("pass_rate", rate, _failed_checks(entry.get("expectations") or entry.get("evidence")))
    seconds = recorded(first_filled(figures, "time_seconds", "executor_duration_seconds"))
    milliseconds = recorded(figures.get("duration_ms"))
    if milliseconds:
        seconds = milliseconds / 1000
    tokens = recorded(first_filled(figures, "tokens", "total_tokens"))
    return card.outcome() | {
        "id": first_filled(entry, "eval_id", "id", "eval_name", "name"),
        "input": entry.get("prompt"),
        "tests": first_filled(entry, "eval_name", "label"),
        "latency_s": seconds,
        "steps": recorded(finite(first_filled(figures, "total_tool_calls", "tool_calls"))),
        "metadata": present({"tokens": tokens}),
    }


def _failed_checks(checks: Any) -> str:
    if not isinstance(checks, list):
        return ""
    texts = []
    for check in checks:
        if has_keys(check, "passed") and check["passed"] is not True:
            texts.append(f"Not met: {check.get('text')}\n{check.get('evidence') or ''}".strip())
    return paragraphs(*texts)


def _notices(facts: Row, entries: list[Row]) -> list[Notice]:
    rest = "stated a pass rate that the checks do not give. The checks were counted."
    notices = file_notices.attempts_note(sum(map(_is_miscounted, entries)), rest)
    if isinstance(facts.get("evals_run"), list):
        found = {str(entry.get("eval_id")) for entry in entries}
        notices += file_notices.count_falls_short("evals", len(facts["evals_run"]), len(found))
    return notices


# A workspace with a `grading.json` for each attempt, read by the first of them


_CONFIGURATIONS = ("with_skill", "without_skill", "old_skill", "new_skill")
"""The names of the variants that a skill's benchmark compares."""
# Other names for `expectations`. Home-made results use them too, so they count only by file name.
_OTHER_CHECK_KEYS = ("assertion_results", "assertions")
_ATTEMPT = re.compile(r"(run|trial|attempt)[-_]?\d+")
_ITERATION = re.compile(r"iteration[-_]?\d+")


class Place(NamedTuple):
    """What the folders above a grading, as in `<eval>/<configuration>/run-1`, say of it."""

    workspace: tuple[str, ...]
    eval_name: str | None
    configuration: str | None


def _grading_in(source: Source) -> Row | None:
    """The file with its checks under `expectations`, if it lists one eval's checks."""
    data = source.mapping
    keys = ["expectations"]
    if source.path.name == "grading.json" and not isinstance(data.get("passed"), bool):
        keys += _OTHER_CHECK_KEYS
    for key in keys:
        if has_keys(dig(data, key, 0), "text", "passed"):
            return data | {"expectations": data[key]}
    return None


def _place_of(relative: PurePosixPath) -> Place:
    """What a grading's folders say of it.

    A file that no folder names an eval for is a workspace by itself.
    """
    folders = list(relative.parts[:-1])
    configuration = None
    if folders and _ATTEMPT.fullmatch(folders[-1]):
        folders.pop()
    if folders and folders[-1] in _CONFIGURATIONS:
        configuration = folders.pop()
    if not folders or (not configuration and _names_a_run(folders[-1])):
        return Place(relative.parts, None, configuration)
    eval_name = folders.pop()
    if folders and folders[-1] in _CONFIGURATIONS:
        configuration = folders.pop()
    return Place(tuple(folders), eval_name, configuration)


def _names_a_run(folder: str) -> bool:
    is_dated = without_date(folder) != folder
    return is_dated or is_system_name(folder) or bool(_ITERATION.fullmatch(folder))


def _gather_gradings(source: Source) -> Remarking[list[Source]]:
    """The workspace's gradings for the first of them, which claims the others. Else none."""
    place = _place_of(source.relative)
    if place.eval_name is None:
        return [source]
    yield Claim("eval_metadata.json")
    depth = len(source.relative.parts) - len(place.workspace) - 1
    for up in range(1, depth):
        yield Claim("../" * up + "eval_metadata.json")
    members = [source]
    for other in source.neighbours("../" * depth + "*/" * depth + glob.escape(source.path.name)):
        is_in_workspace = _place_of(other.relative).workspace == place.workspace
        if not is_in_workspace or not source.is_read_with(other):
            continue
        try:
            if _grading_in(other) is None:
                continue
        except EvalpagesError:
            continue  # it is reported under its own name
        if other.path < source.path:
            return []
        members.append(other)
    for other in members[1:]:
        below = other.relative.parts[len(place.workspace) :]
        yield Claim("../" * depth + glob.escape("/".join(below)))
    return members


def _workspace_suite(source: Source) -> str:
    """The suite by the workspace's folder. Those of an eval and of an iteration name none."""
    folders = _place_of(source.relative).workspace
    if folders == source.relative.parts:
        folders = folders[:-1]
    kept = [name for name in folders if not _ITERATION.fullmatch(name)]
    path = source.root.joinpath(*kept, source.path.name)
    return Source(path, source.root, source.settings).folder_suite
