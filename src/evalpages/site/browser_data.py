"""The data behind the views that the browser computes: search, failures and any two runs.

`catalog` and `item_index` are about the whole site. `run_numbers` and `run_failures` are about one
run. Each becomes a data file, which the scripts in site_template/js load when they need it.
"""

from collections.abc import Iterable, Sequence
from math import floor, log10
from typing import Any

from msgspec.structs import asdict

from evalpages.analysis.compare.pooling import poolable_runs, unpooled
from evalpages.analysis.compare.set_up import set_up
from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.suite import Suite
from evalpages.analysis.history.timeline import Timeline
from evalpages.analysis.report import Report
from evalpages.analysis.scales import sign_of
from evalpages.analysis.slices import slice_positions
from evalpages.analysis.summary import Summary
from evalpages.model import addresses
from evalpages.model.digest import RunDigest
from evalpages.model.failure import message_of
from evalpages.model.layers import LAYER_NAMES
from evalpages.model.measures import AMOUNTS, TOKEN_FIELDS, amount_margins
from evalpages.model.number_formats import percent
from evalpages.model.scores import score_measure
from evalpages.model.settings import Price
from evalpages.outputs.wording.decision_words import STATE_NAMES
from evalpages.outputs.wording.no_worse_words import unpooled_note
from evalpages.outputs.wording.run_header import day_beside
from evalpages.site.search_index import errors_beside_passes, searched_failures
from evalpages.store.result_store import ResultStore, cached_results_of


def catalog(timeline: Timeline) -> dict[str, Any]:
    """Every suite and run, oldest first."""
    suites = []
    suite_numbers = {}
    for number, suite in enumerate(timeline.all_suites.values()):
        suites.append(_catalog_suite(suite))
        suite_numbers[suite.name] = number
    runs = []
    pooled_runs = pools(timeline)
    for entry in timeline.entries.values():
        runs.append(_catalog_run(entry, suite_numbers[entry.run.suite]))
        if entry.run.id in pooled_runs:
            runs[-1]["pooled"] = [addresses.run_slug(run.id) for run in pooled_runs[entry.run.id]]
        if not entry.branch and entry is entry.line.entries[-1]:
            left_out = unpooled(entry.line)
            runs[-1]["unpooled"] = left_out and unpooled_note(left_out)
        if entry.evidence.has_record:
            runs[-1]["judgedByRecord"] = True
    return {"layers": LAYER_NAMES, "states": STATE_NAMES, "suites": suites, "runs": runs}


def _catalog_suite(suite: Suite) -> dict[str, Any]:
    return {
        "name": suite.name,
        "slug": addresses.slug(suite.name),
        "margin": suite.settings.margin,
        "margins": amount_margins(suite.settings),
        "sliceItems": suite.settings.thresholds.slice_items,
    }


def _catalog_run(entry: Entry, suite_number: int) -> dict[str, Any]:
    run, facts = entry.run, entry.run.facts
    branch = f" (branch {entry.branch})" if entry.branch else ""
    failures = len(run.failures)
    if entry.summary.success.errored and entry.summary.has_repeats:
        failures += len(errors_beside_passes(run))
    date = against = None
    if facts.date:
        date = f"{facts.date:%Y-%m-%d}"
    if entry.shown_against:
        against = addresses.run_slug(entry.shown_against.run.id)
    return {
        "id": run.id,
        "slug": addresses.run_slug(run.id),
        "label": run.name + branch,
        "fullLabel": run.full_name + branch,
        "suite": suite_number,
        "variant": facts.variant,
        "line": entry.line.variant,
        "branch": entry.branch,
        "title": facts.title,
        "version": facts.version,
        "date": date,
        "day": day_beside(run),
        "failures": failures,
        "scores": [measure.label for measure in entry.summary.scores],
        "against": against,
    }


def _page_names(items: Iterable[str]) -> list[tuple[str, str]]:
    """Each item's id and the name of its page, only where the two differ."""
    names = []
    for item in items:
        slug = addresses.slug(item)
        if slug != item:
            names.append((item, slug))
    return names


def item_index(suites: Iterable[Suite]) -> list[dict[str, Any]]:
    """Each suite's items, for the search box."""
    index = []
    for suite in suites:
        index.append({"ids": suite.items, "slugs": _page_names(suite.items)})
    return index


def pools(timeline: Timeline) -> dict[str, list[RunDigest]]:
    """The runs that pool into one variant, by the latest one's id, in suites with variants."""
    found = {}
    for suite in timeline.suites.values():
        if len(suite.lines) < 2:
            continue
        for line in suite.lines:
            runs = poolable_runs(line)
            if len(runs) > 1:
                found[runs[-1].id] = runs
    return found


def run_numbers(
    summary: Summary, editions: Sequence[int], answers: Sequence[int] = ()
) -> dict[str, Any]:
    """All that a comparison needs of a run, a column a field.

    `editions` and `answers` come from `ChecksumNumbers`.
    """
    run = summary.run
    groups = []
    for group, positions in slice_positions(run).items():
        groups.append((group.name, group.kind, _gaps(sorted(positions))))
    what_went_wrong = []
    for item, failure in run.failures.items():
        what_went_wrong.append((run.positions[item], failure.what))
    return {
        "ids": run.ids,
        "slugs": _page_names(run.ids),
        "attempts": run.attempts,
        "editions": editions,
        "answers": answers,
        "grading": run.grading,
        "corrected": list(run.corrections),
        "overruled": list(run.overruled),
        "failedByPeople": run.failed_by_people,
        "graderErrors": list(run.grader_errors.items()),
        "metrics": {measure.name: run.values(measure.name) for measure in AMOUNTS},
        "unlike": {measure.name: run.doubtful(measure.name) for measure in AMOUNTS},
        "pricing": _pricing(run),
        "unmeasured": sorted(summary.measured.exceptions),
        "rate": asdict(summary.success.as_rate()),
        "groups": groups,
        "scores": _scores(summary),
        "itemGroups": _group_numbers(run),
        "whats": what_went_wrong,
        "setUp": list(set_up(run).items()),
        "chunkStarts": cached_results_of(run).chunk_starts,
    }


def _scores(summary: Summary) -> list[dict[str, Any]]:
    """Each score, with what is stated and seen of its scale, since the other run may widen it."""
    run = summary.run
    scores = []
    for name, column in run.score_columns.items():
        own = (column.lowest, column.highest)
        lowest, highest, direction = summary.ranges.get(name, (*own, None))
        seen = (lowest, highest)
        measure = score_measure(name, column.stated, seen, direction)
        scores.append(
            {
                "name": name,
                "values": run.values(measure.name),
                "mean": asdict(summary.sample_mean(measure)),
                "isPercent": measure.unit.text is percent,
                "own": own,
                "seen": seen,
                "min": column.stated.min,
                "max": column.stated.max,
                "margin": column.stated.margin,
                "digits": max(0, 2 - floor(log10(measure.width))),
                "sign": sign_of(measure),
                "hasDirection": measure.has_direction,
                "isGated": measure.is_gated,
                "isVerdict": column.is_verdict,
                "isShown": name in summary.ranges,
            }
        )
    return scores


def _group_numbers(run: RunDigest) -> list[int | None]:
    """Each item's group as a number, since a group's name may be withheld."""
    numbers: dict[str, int] = {}
    found: list[int | None] = []
    for group in run.groups:
        found.append(None if group is None else numbers.setdefault(group, len(numbers)))
    return found


def _pricing(run: RunDigest) -> dict[str, Any]:
    """What it takes to set a recorded cost against an estimate."""
    tokens = [run.values(name) if name in run.columns else [] for name in TOKEN_FIELDS]
    known = Price.__struct_fields__
    prices = {name: rate for name, rate in run.facts.token_prices.items() if name in known}
    return {"model": run.facts.model, "prices": prices, "tokens": tokens}


def _gaps(ascending: Iterable[int]) -> list[int]:
    """The steps from each number to the next, which are small and so compress well."""
    gaps = []
    previous = 0
    for number in ascending:
        gaps.append(number - previous)
        previous = number
    return gaps


def run_failures(report: Report, store: ResultStore) -> list[list[object]]:
    """A row for each failure, in the order that the search index has them."""
    run = report.run
    states = {failed.id: failed.state for failed in report.failures}
    rows: list[list[object]] = []
    for item, failure in searched_failures(run, store).items():
        labels = run.labels[run.positions[item]]
        issue = failure.known or failure.partly_known
        rows.append(
            [
                item,
                addresses.slug(item),
                failure.what,
                message_of(failure),
                failure.layer,
                failure.layer_source,
                labels.case_type,
                labels.tags,
                states.get(item),
                run.attempts_at(item),
                failure.other_layers,
                issue and (issue.title, issue.url, failure.known is None),
                report.owner_of(item),
            ]
        )
    return rows
