"""Follows a plan: rows become results, and the results become runs. Nothing is guessed."""

from evalpages.model.classes import true_class_of
from evalpages.model.notices import Notice
from evalpages.model.run import Rubric
from evalpages.model.scores import LONE_SCORE
from evalpages.model.settings import SuiteSettings
from evalpages.parsing.faults import Faults
from evalpages.readers import item_ids
from evalpages.readers.data_frames import unpacked
from evalpages.readers.fields import Row
from evalpages.readers.file_notices import empty_scores_notice
from evalpages.readers.forms import report_labels
from evalpages.readers.table.cell_reading import respelled, with_known_words
from evalpages.readers.table.plan import Plan, how_to_choose
from evalpages.readers.table.preferences import read_preferences
from evalpages.readers.table.row_reading import ResultReader
from evalpages.readers.table.run_facts import add_notice
from evalpages.readers.table.run_splitting import split_runs
from evalpages.readers.table.score_names import is_effort
from evalpages.readers.table.table import Table
from evalpages.readers.table.totals import adds_up

_PLACES_NAMED = 5  # as many as a notice can list and still be read


def apply(
    table: Table, plan: Plan, facts: Row, settings: SuiteSettings, rubric: Rubric | None
) -> list[Row]:
    """The table's runs. `facts` are what the file says of them. Raises for every faulty cell."""
    table = with_known_words(respelled(table, plan.spellings), plan.words)
    faults = Faults()
    reader = ResultReader(table, plan, settings, faults)
    results = reader.read_all()
    faults.raise_problems()
    if plan.preferences:
        read_preferences(table, plan, plan.preferences, results)

    file_facts: Row = facts | {
        "latency_unit_unknown": "latency_s" in plan.fields and plan.latency_unit is None,
        "scores_are_points": plan.is_lowest_rating,
        "status_column": plan.status,
        "scores": _directions(table, plan) | facts.get("scores", {}),
    }
    if plan.compares_classes or plan.are_named_as_classes:
        file_facts.setdefault("classifier", True)
        for column in plan.labels("expected"):
            if true_class_of(column):
                file_facts["truth_column"] = column
    notices = [_hold_back_status(plan, results), _rivals_notice(plan)]
    wrong_totals = _withdraw_wrong_totals(table, plan, results, rubric)
    parts = split_runs(table, plan)
    runs = []
    for part in parts:
        # The file's own title and date win over its rows', unless it holds several runs.
        run = part.facts | file_facts if len(parts) == 1 else file_facts | part.facts
        run["results"] = [results[index] for index in part.indexes]
        _number_items(plan, run["results"])
        if len(parts) == 1 and facts.get("variant"):
            run.pop("variant_derived", None)
        report_labels.complete(run, table, "run" in plan.fields)
        counted = [index for index in part.indexes if index not in wrong_totals]
        empty_scores = empty_scores_notice(reader.empty_scores(counted, results))
        places = [wrong_totals[index] for index in part.indexes if index in wrong_totals]
        for notice in (*notices, empty_scores, _wrong_totals_notice(places)):
            add_notice(run, notice)
        runs.append(run)
    return runs


def _number_items(plan: Plan, results: list[Row]) -> None:
    """Number the items that only their order tells apart.

    The count is within the run and not the file, so that the items of two runs pair up.
    """
    if plan.repeats_are_items:
        ids = item_ids.numbered(result["id"] for result in results)
    elif not plan.labels("id", "input"):
        ids = list(map(str, range(1, len(results) + 1)))
    else:
        return
    for result, item in zip(results, ids, strict=True):
        result["id"] = item


def _directions(table: Table, plan: Plan) -> Row:
    """The run's `scores`: which way is better for each, where the plan says."""
    directions = {score.name: {"better": score.better} for score in plan.scores if score.better}
    directions |= {name: {"better": "higher"} for name in plan.label_scores}
    if plan.score_better:
        directions[LONE_SCORE] = {"better": plan.score_better}
    for label in plan.labels("scores"):
        names: set[str] = set()
        for cell in map(unpacked, table.filled(label)):
            if isinstance(cell, dict):
                names.update(cell)
        for name in names:
            if is_effort(str(name)):
                directions[name] = {"better": "neither"}
    return dict(sorted(directions.items(), key=str))


def status_notice(label: str) -> Notice:
    """What a run says when its only grades are a column's `ok`."""
    text = (
        f"The column {label} never says fail, so it may only say that each call returned, and "
        f"nothing is scored. If it is the verdict, use {how_to_choose('passed', label)}."
    )
    return Notice("note", text)


def _hold_back_status(plan: Plan, results: list[Row]) -> Notice | None:
    """Leave the rows unscored when their `status` is never seen to say fail."""
    if plan.status is None or plan.status_says_fail:
        return None
    notice = None
    for result in results:
        if result.pop("passed", None):
            result["metadata"][plan.status] = "ok"
            notice = status_notice(plan.status)
    return notice


def _rivals_notice(plan: Plan) -> Notice | None:
    """Why a table with verdicts has no pass rate."""
    if not plan.rival_verdicts or plan.labels("passed", "score", "criteria"):
        return None
    names = ", ".join(plan.rival_verdicts)
    text = f"There is no pass rate: the verdict columns differ ({names}), so each is a score."
    return Notice("verdicts_differ", text)


def _withdraw_wrong_totals(
    table: Table, plan: Plan, results: list[Row], rubric: Rubric | None
) -> dict[int, str]:
    """Take the grades from each row whose criteria miss its total, unless it failed.

    Returns the places of all such rows, by their indexes.
    """
    places: dict[int, str] = {}
    if plan.total is None:
        return places
    for index, (place, row) in enumerate(table.placed):
        result = results[index]
        if adds_up(result.get("criteria"), row.get(plan.total), rubric):
            continue
        places[index] = place
        if result.get("passed") is False:
            continue  # to leave a failure out would raise the pass rate
        for field in ("passed", "score", "scores", "criteria"):
            if field in result:
                result["metadata"][f"stated {field}"] = result.pop(field)
    return places


def _wrong_totals_notice(places: list[str]) -> Notice | None:
    if not places:
        return None
    listed = "; ".join(places[:_PLACES_NAMED])
    if len(places) > _PLACES_NAMED:
        listed += f" and {len(places) - _PLACES_NAMED:,} more"
    text = f"The criteria do not add up to the total on {listed}. Such a row cannot pass."
    return Notice("counts_disagree", text)
