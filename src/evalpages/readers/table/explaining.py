"""A plan in words, as `validate` prints it: each choice, and in brackets why it was made."""

import glob
import json
from collections import Counter
from pathlib import PurePosixPath

from evalpages.model.run import ScoreSettings
from evalpages.model.score_directions import direction_of_name
from evalpages.model.scores import LONE_SCORE
from evalpages.model.settings import SuiteSettings
from evalpages.readers.fields import Row
from evalpages.readers.table import vocabulary
from evalpages.readers.table.plan import BY_NAME, BY_SETTINGS, Choice, Plan, how_to_choose
from evalpages.readers.table.table import Table

# The choices that a reader is likeliest to want otherwise.
_PASTED_FIELDS = ("id", "input", "expected", "output", "passed", "score")


def explain(
    table: Table, plan: Plan, runs: list[Row], settings: SuiteSettings, file: PurePosixPath
) -> list[str]:
    """The plan's lines. `runs` are what it gave."""
    lines = [f"items: under {table.path}"] if table.path else []
    for field in vocabulary.FIELDS:
        if field in plan.fields:
            lines.append(f"{field}: {_with_basis(plan.fields[field])}")
    lines += _item_lines(plan, runs)
    lines += [f"a run for each {_with_basis(part)}" for part in plan.run_parts]
    lines += [f"a variant for each {_with_basis(part)}" for part in plan.variant_parts]
    lines += _grade_lines(table, plan, settings)
    lines += _unit_lines(plan)
    hidden = [label for label in plan.unread(table.labels) if label in table.hidden]
    if hidden:
        lines.append(f"hidden, and not published: {', '.join(hidden)}")
    if plan.metadata:
        lines.append(f"kept as metadata: {', '.join(plan.metadata)}")
    lines.append(f"for another reading, paste and edit: {_as_settings(table, plan, file)}")
    return lines


def _with_basis(choice: Choice) -> str:
    rivals = f"; not {' or '.join(choice.rivals)}" if choice.rivals else ""
    return f"{choice.label} ({choice.basis}{rivals})"


def _item_lines(plan: Plan, runs: list[Row]) -> list[str]:
    lines = []
    if "id" not in plan.fields:
        question = plan.label("input")
        lines.append(f"id: the text of {question}" if question else "id: the row's number")
    as_attempts = (
        f"for attempts, use {how_to_choose('id', plan.label('id') or plan.label('input'))}"
    )
    for part in filter(None, (plan.category, plan.question)):
        lines.append(f"rows with one id and another {part.label} are other items; {as_attempts}")
    if plan.repeats_are_items:
        lines.append(f"each row is an item, since only a few inputs recur; {as_attempts}")
    if plan.attempts:
        choice = how_to_choose("run", plan.attempts.label)
        lines.append(
            f"{plan.attempts.label} numbers the attempts ({plan.attempts.basis}); "
            f"for a run each, use {choice}"
        )
    most = 0
    for run in runs:
        attempts = Counter(result["id"] for result in run["results"])
        most = max(most, max(attempts.values()))
    if most > 1:
        lines.append(f"a repeated id is another attempt (up to {most} an item)")
    return lines


def _grade_lines(table: Table, plan: Plan, settings: SuiteSettings) -> list[str]:
    lines = []
    if plan.classes and plan.compares_classes:
        truth, prediction, _ = plan.classes
        lines.append(f"classes: an item passes when {prediction} equals {truth}")
    for label, spelling in plan.spellings.items():
        listed = ", ".join(f"{written} is {meant}" for written, meant in sorted(spelling.items()))
        lines.append(f"in {label}, {listed}")
    for name, pair in plan.label_scores.items():
        lines.append(f"score {name} ({pair.basis}): 1 when {pair.prediction} equals {pair.truth}")
    if plan.compares_fields:
        lines.append(f"a score for each field of {plan.label('expected')} (it holds JSON objects)")
    if plan.preferences:
        columns = ", ".join([*plan.preferences.judges, *plan.preferences.marks])
        lines.append(f"preferences, and no pass rate: the winner is in {columns}")
        if "side_a" not in plan.fields:
            lines.append(f"the sides are called {' and '.join(plan.preferences.names)}")
    if plan.criteria:
        lines.append(f"criteria: {', '.join(plan.criteria)}")
    if "score" in plan.fields:
        scale = _scale(table, plan.label("score"), LONE_SCORE, plan.score_better, settings)
        lines.append(f"the score is {scale}")
    for score in plan.scores:
        if score.is_graded:
            scale = _scale(table, score.label, score.name, score.better, settings)
            lines.append(f"score {score.label} ({score.basis}): {scale}")
    shown = [score for score in plan.scores if not score.is_graded]
    if shown:
        advice = "to gate one, set `better` for it under `scores`"
        lines.append(f"shown, and not gated: {', '.join(each.label for each in shown)} ({advice})")
    if plan.rival_verdicts and "passed" not in plan.fields:
        rivals = " and ".join(plan.rival_verdicts)
        choice = how_to_choose("passed", plan.rival_verdicts[0])
        lines.append(f"no pass rate, since {rivals} differ; for one, use {choice}")
    if plan.state:
        lines.append(f"errors and skips: {plan.state}")
    if plan.grader_errors:
        lines.append(f"the grader's errors: {', '.join(plan.grader_errors)}")
    return lines


def _scale(table: Table, label: str, name: str, better: str | None, settings: SuiteSettings) -> str:
    """A score's reach and its direction, which is never assumed."""
    stated = settings.scores.get(name, ScoreSettings())
    if stated.max is not None:
        reach = f"out of {stated.max:g} ({BY_SETTINGS})"
    elif table.content(label).is_binary:
        reach = "0 or 1"
    else:
        reach = f"up to {table.content(label).largest:g} here"
    directions = {
        BY_SETTINGS: stated.better,
        "as the table shows": better,
        BY_NAME: direction_of_name(name),
        "if it began low": direction_of_name(name, level=0),
        "if it began high": direction_of_name(name, level=1),
    }
    for basis, direction in directions.items():
        if direction:
            return f"{reach}; {direction} is better ({basis})"
    return f"{reach}; which way is better is unknown, and is asked if it moves"


def _unit_lines(plan: Plan) -> list[str]:
    lines = [f"{plan.label(field)} is in cents" for field in plan.fields_in_cents]
    latency = plan.label("latency_s")
    if plan.latency_unit:
        lines.append(f"{latency} is in {plan.latency_unit}")
    elif latency:
        lines.append(
            f"{latency} has no unit; for seconds, use `columns: {{latency_s: {latency}}}`, and "
            f"for milliseconds, {how_to_choose('latency_ms', latency)}"
        )
    if plan.decimal_mark == ",":
        lines.append("numbers have a decimal comma")
    return lines


def _as_settings(table: Table, plan: Plan, file: PurePosixPath) -> str:
    """Settings that give this same reading, as one line of YAML."""
    rule: Row = {"items": table.path} if table.path else {}
    # To state one of these would say more than its column, and so change the reading.
    unsaid = {plan.status, *table.hidden, *plan.words}
    if plan.category or plan.question:
        unsaid.add(plan.label("id"))
    if plan.rival_verdicts or plan.score_better:
        unsaid.update(plan.labels("passed", "score"))
    rule["columns"] = {}
    for field in _PASTED_FIELDS:
        if field in plan.fields and plan.label(field) not in unsaid:
            rule["columns"][field] = plan.label(field)
    return f"sources: {json.dumps({glob.escape(str(file)): rule}, ensure_ascii=False)}"
