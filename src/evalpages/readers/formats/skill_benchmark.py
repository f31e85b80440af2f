"""Benchmarks of agent skills: a `benchmark.json`, or a `grading.json` for each eval.

An agent often writes these by hand, so they stray from the layout of the skill-creator skill.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from evalpages.model.notices import Notice
from evalpages.readers import data_frames, item_ids, scorecards, tool_scores
from evalpages.readers.data_frames import first_filled
from evalpages.readers.fields import Row, dig, finite, has_keys, paragraphs, present, recorded
from evalpages.readers.formats import skill_gradings
from evalpages.readers.formats.skill_gradings import CONFIGURATIONS, grading_in
from evalpages.readers.interface import Source
from evalpages.readers.remarks import (
    Claim,
    Output,
)

# Where evals are listed that each hold their configurations.
_LISTS_OF_EVALS = ("scenarios", "evals", "results")
_ROUNDING = 0.0101  # rates are written with two decimals, sometimes cut and not rounded

_Entry = tuple[str | None, Row]
"""A configuration's name, and one graded attempt under it."""


def matches(source: Source) -> bool:
    """Whether the file grades evals with a skill and without, or lists one eval's checks."""
    data = source.mapping
    return (
        grading_in(source) is not None
        or _has_runs(data)
        or _has_configurations(data)
        or bool(_evals_with_configurations(data))
    )


def _has_runs(data: Row) -> bool:
    return has_keys(dig(data, "runs", 0), "eval_id", "configuration")


def _has_configurations(data: Row) -> bool:
    first = dig(data, "configs", 0)
    return has_keys(first, "evals") and first.get("name") in CONFIGURATIONS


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
    if grading_in(source):
        if not facts.get("skill_name"):
            suite = skill_gradings.workspace_suite(source)
        yield Claim("timing.json")
        yield Claim("outputs/**/*")
        gradings = yield from skill_gradings.gather_gradings(source)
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
            "scores": scorecards.scales(results, lambda _: scorecards.SHARE),
            "notices": _notices(facts, entries),
            "results": results,
        }


def _stated(value: Any) -> Any:
    """The script leaves `<model-name>` for the agent to fill in."""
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
    """Its folders say what the file does not."""
    data = grading_in(source) or {}
    place = skill_gradings.place_of(source.relative)
    configuration = first_filled(data, "configuration", "run_type") or place.configuration
    return configuration, {"name": place.eval_name} | data


def _nested_entries(data: Row) -> Iterator[_Entry]:
    evals = _evals_with_configurations(data)
    if isinstance(evals, dict):
        evals = [each | {"eval_id": name} for name, each in evals.items()]
    for each in evals:
        for configuration, graded in each.items():
            if configuration in CONFIGURATIONS or has_keys(graded, "pass_rate"):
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
    texts = []
    for check in checks if isinstance(checks, list) else ():
        if has_keys(check, "passed") and check["passed"] is not True:
            texts.append(f"Not met: {check.get('text')}\n{check.get('evidence') or ''}".strip())
    return paragraphs(*texts)


def _notices(facts: Row, entries: list[Row]) -> list[Notice]:
    rest = "stated a pass rate that the checks do not give. The checks were counted."
    notices = tool_scores.counted(sum(map(_is_miscounted, entries)), rest)
    if isinstance(facts.get("evals_run"), list):
        found = {str(entry.get("eval_id")) for entry in entries}
        notices += tool_scores.count_falls_short("evals", len(facts["evals_run"]), len(found))
    return notices
