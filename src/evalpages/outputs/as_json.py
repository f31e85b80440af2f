"""Reports and comparisons as plain data. Every key here is a promise to other programs.

Keys are listed and no record is dumped whole, so a new field is private until it is named.
"""

from typing import Any

import msgspec

from evalpages.analysis.classes import Classification
from evalpages.analysis.compare.causes import regraded_items
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.compare.no_worse import no_worse
from evalpages.analysis.compare.pooling import Question
from evalpages.analysis.history.lasting_changes import LastingChange
from evalpages.analysis.history.line import Line
from evalpages.analysis.history.stops import Stop
from evalpages.analysis.report import FailedItem, Report
from evalpages.analysis.stats.rates import Rate
from evalpages.analysis.summary import Summary
from evalpages.model import addresses
from evalpages.model.attempts import PASSED
from evalpages.model.measures import COST, LATENCY, PASS_RATE, STEPS, Measure
from evalpages.model.review import CAUSES
from evalpages.model.traces import TurnTotals
from evalpages.outputs.wording import class_words, comparison_words, correction_words, step_words

_TALLY_KEYS = (
    "items",
    "attempts",
    "passed",
    "failed",
    "errored",
    "unscored",
    "scored",
    "rate",
    "lo",
    "hi",
)
_PAIRED_KEYS = ("n", "diff", "lo", "hi", "p", "verdict")
_RATIO_KEYS = ("n", "ratio", "lo", "hi", "p", "verdict")
_ITEM_LIST_KEYS = ("broke", "fixed", "added", "dropped", "edited", "ungraded", "corrected")
_TOOL_KEYS = ("name", "calls", "errors", "latency_s", "cost_usd")
_AGENT_KEYS = ("name", "calls", "latency_s", "cost_usd")
_CLASS_KEYS = ("support", "missed", "false_alarms")
_CLASSES_IN_FULL = 30
_ACTION_KEYS = ("what", "owner", "items", "done")


def reports_data(reports: list[Report]) -> dict[str, Any]:
    """Several runs' reports, and beside them every two sides that met in any."""
    pairs = [pair for report in reports for pair in _pairs(report)]
    return {"runs": list(map(report_data, reports)), "preferences": pairs}


def report_data(report: Report) -> dict[str, Any]:
    """A run's report, as `--format json` prints it and the site publishes it."""
    run, facts = report.run, report.run.facts
    data: dict[str, Any] = {
        "id": run.id,
        "title": facts.title,
        "suite": run.suite,
        "variant": facts.variant,
        "branch": report.entry.branch,
        "version": facts.version,
        "model": facts.model,
        "date": msgspec.to_builtins(facts.date),
        "url": None,
        "notices": correction_words.notices(run),
    }
    if run.is_stored:
        data["url"] = addresses.run(run.id)
    for measure in report.summary.measures:
        data[measure.name] = _measure(report.summary, measure)
    data["scores"] = _scores(report.summary)
    data |= _classes(report.summary.classification)
    if report.summary.preferences:
        data["preferences"] = _preferences(report)
    turns = run.turns or TurnTotals()
    data["steps"]["looping"] = [loop.item for loop in turns.loops]
    data["tools"] = [_listed(tool, _TOOL_KEYS) for tool in turns.tools]
    data["agents"] = [_listed(agent, _AGENT_KEYS) for agent in turns.agents]
    data["failures"] = [_failure(report, row) for row in report.failures]
    data["comparison"] = None
    if report.comparison:
        data["comparison"] = comparison_data(report.comparison)
    data["against_baseline"] = None
    if report.against_baseline:
        data["against_baseline"] = comparison_data(report.against_baseline)
    data["decision"] = _decision(report)
    return data


def comparison_data(comparison: Comparison, question: Question | None = None) -> dict[str, Any]:
    """Two runs' comparison, alone or as part of a report."""
    base, head = comparison.base, comparison.head
    data: dict[str, Any] = {"previous": base.id, "run": head.id}
    data |= _listed(comparison.test, _PAIRED_KEYS)
    data["unpaired"] = comparison.is_unpaired
    for name in _ITEM_LIST_KEYS:
        data[name] = comparison_words.item_list(comparison, name)
    data["regraded"] = regraded_items(comparison)
    data |= _no_worse(comparison, question or Question())
    for name, ratio in comparison.ratios.items():
        data[name] = _listed(ratio, _RATIO_KEYS)
    data["scores"] = {}
    for name, change in comparison.scores.items():
        data["scores"][name] = _listed(change.test, _PAIRED_KEYS)
        data["scores"][name]["p_adjusted"] = change.p_adjusted
    data["url"] = None
    if base.is_stored and head.is_stored:
        data["url"] = addresses.lasting_comparison(base.id, head.id)
    return data


def suite_data(name: str, changes: dict[Line, list[LastingChange]]) -> dict[str, Any]:
    """A suite's shifts and stops: by variant, and then oldest first."""
    shifts = []
    stops = []
    for line, own_changes in changes.items():
        stops += [_stop(line, stop) for stop in line.stops]
        for change in own_changes:
            shifts.append(
                {
                    "variant": line.variant,
                    "measure": _measure_name(change.measure),
                    "kind": change.kind,
                    "run": change.start.id,
                    "size": change.size,
                    "status": change.status,
                }
            )
    return {"suite": name, "url": addresses.suite(name), "shifts": shifts, "stops": stops}


def _measure_name(measure: Measure) -> str:
    return "pass_rate" if measure is PASS_RATE else measure.label


def _stop(line: Line, stop: Stop) -> dict[str, Any]:
    review = stop.ended_at.review if stop.ended_at and stop.end == "accepted" else None
    return {
        "variant": line.variant,
        "measure": _measure_name(stop.measure),
        "cause": stop.cause,
        "run": stop.first.id,
        "since": stop.since.id,
        "items": stop.items,
        "blocking": stop.is_blocking,
        "status": stop.end or "open",
        "ended": stop.ended_at.id if stop.ended_at else None,
        "by": review.by if review else None,
        "why": review.why if review else None,
    }


def _no_worse(comparison: Comparison, question: Question) -> dict[str, Any]:
    found = no_worse(comparison, question.margin)
    cost_change = comparison.ratios["cost"]
    saved = None
    if cost_change.mean_before is not None and cost_change.mean_after is not None:
        saved = cost_change.mean_before - cost_change.mean_after
    data: dict[str, Any] = {
        "no_worse": found.answer,
        "items_needed": found.items_needed,
        "saved_usd": saved,
    }
    if len(question.base_runs) > 1 or len(question.head_runs) > 1:
        data["pooled"] = {
            "previous": [run.id for run in question.base_runs],
            "run": [run.id for run in question.head_runs],
        }
    return data


def _listed(record: object, keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: getattr(record, key) for key in keys}


def _measure(summary: Summary, measure: Measure) -> dict[str, Any]:
    """A measure's object: the keys that it lists and, for cost and steps, the run's totals."""
    if measure is PASS_RATE:
        return _listed(summary.success, _TALLY_KEYS) | {"corrected": len(summary.run.corrections)}
    spread = summary.spreads[measure.name]
    data: dict[str, Any] = {}
    for key, statistic in measure.json_keys:
        data[key] = None
        if spread:
            data[key] = getattr(spread, statistic)
    if measure is COST:
        spending = summary.run.spending
        data = {"total_usd": spending.total_usd} | data
        data["estimated"] = spending.estimated
        data["judge_usd"] = spending.judge_usd
        data["attempts_without_cost"] = summary.attempts_without_cost
        data["judge_attempts_without_cost"] = spending.judge_unpriced
    if measure.name == LATENCY.name:
        data = {"mean_s": None, "mean_without_unit": None} | data
    if measure is STEPS:
        data["at_limit"] = summary.run.at_limit
    return data


def _scores(summary: Summary) -> dict[str, Any]:
    scores = {}
    for measure in summary.scores:
        mean = summary.score_mean(measure)
        scores[measure.label] = {
            "n": mean.n,
            "mean": mean.rate,
            "lo": mean.lo,
            "hi": mean.hi,
            "min": measure.lowest,
            "max": measure.highest,
            "better": _better(measure),
        }
    return scores


def _classes(classification: Classification | None) -> dict[str, Any]:
    if classification is None:
        return {"classes": {}, "macro_f1": None, "confusion": {}}
    classes: dict[str, dict[str, Any]] = {}
    names = classification.answers.names  # as the file has them, whatever the pages call them
    predicted_names = (*names, classification.answers.other_name)
    for class_name, each in zip(names, classification.classes, strict=True):
        figures = classes[class_name] = _listed(each, _CLASS_KEYS)
        for name in class_words.FIGURE_NAMES:
            rate = getattr(each, name)
            figures |= {name: rate.rate, f"{name}_lo": rate.lo, f"{name}_hi": rate.hi}
    # A matrix of 200 classes would be 40,000 zeros, so a large one lists only its filled cells.
    is_small = len(classes) <= _CLASSES_IN_FULL
    confusion = {name: dict.fromkeys(classes if is_small else (), 0) for name in classes}
    for (truth, predicted), answers in sorted(classification.confusion.items()):
        confusion[names[truth]][predicted_names[predicted]] = answers
    return {"classes": classes, "macro_f1": classification.macro_f1, "confusion": confusion}


def _better(measure: Measure) -> str | None:
    if measure.is_direction_unknown:
        return None
    return measure.direction if measure.has_direction else "neither"


def _failure(report: Report, row: FailedItem) -> dict[str, Any]:
    run, known = report.run, row.failure.known
    url = None
    if run.is_stored:
        url = addresses.item(run.suite, row.id, run.id)
    return {
        "id": row.id,
        "outcome": row.outcome,
        "attempts": len(row.attempts),
        "passed_attempts": row.attempts.count(PASSED),
        "what": row.failure.what,
        "layer": row.failure.layer,
        "layer_source": row.failure.layer_source,
        "known": known.title if known else None,
        "owner": report.owner_of(row.id),
        "turn": row.failure.turn,
        "state": row.state,
        "corrected": row.id in run.corrections,
        "url": url,
    }


def _decision(report: Report) -> dict[str, Any]:
    data: dict[str, Any] = {
        "outcome": report.decision,
        "computed": report.computed,
        "rules": report.rules,
        "reasons": list(dict.fromkeys(finding.reason for finding in report.findings)),
        "accepted": [cause for cause in CAUSES if cause in report.entry.evidence.accepts],
        "baseline": None,
        "verdict": None,
        "actions": [_listed(step, _ACTION_KEYS) for step in step_words.next_steps(report)],
    }
    if report.against_baseline:
        data["baseline"] = report.against_baseline.base.id
        data["verdict"] = report.against_baseline.test.verdict
    return data


def _pairs(report: Report) -> list[dict[str, Any]]:
    """An object for every two sides that met, as seen by `b`."""
    preferences = report.summary.preferences
    entries = []
    for pair in preferences.pairs if preferences else ():
        entry = {"suite": report.run.suite, "run": report.run.id, "a": pair.a, "b": pair.b}
        counts = {"wins": pair.wins, "ties": pair.ties, "losses": pair.losses}
        entries.append(entry | counts | _rate("win_rate", pair.rate) | {"verdict": pair.verdict})
    return entries


def _preferences(report: Report) -> dict[str, Any] | None:
    """A run's preferences: the pairs, the sides from the strongest down, and the judge's checks."""
    preferences = report.summary.preferences
    if preferences is None:
        return None
    sides = []
    for each in preferences.standings:
        ranks = {"best_rank": each.best_rank, "worst_rank": each.worst_rank}
        sides.append(
            {"name": each.name, **_rate("win_rate", each.rate), "strength": each.strength, **ranks}
        )
    agreement = []
    for judge in preferences.agreements:
        kappa = judge.kappa(judge.rate.rate)
        agreement.append(
            {"judge": judge.judge or None, **_rate("rate", judge.rate), "kappa": kappa}
        )
    data: dict[str, Any] = {"baseline": preferences.baseline, "pairs": _pairs(report)}
    data |= {"sides": sides, "agreement": agreement, "position": None}
    position = preferences.position(report.settings.thresholds)
    if position:
        keys = ("n", "consistency", "lean", "lo", "hi", "verdict")
        data["position"] = {key: getattr(position, key) for key in keys}
        data["position"]["matters"] = preferences.could_lean_decide(report.settings.thresholds)
    return data


def _rate(name: str, rate: Rate) -> dict[str, Any]:
    return {"n": rate.n, name: rate.rate, "lo": rate.lo, "hi": rate.hi}
