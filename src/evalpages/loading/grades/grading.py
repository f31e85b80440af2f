"""Each attempt's outcome, settled here alone and in the same way for every format.

An attempt's own verdict stands. Without one, its criteria meet the rubric, or else its scores
meet their pass marks. Scores need no verdict: without a mark they stay numbers.
"""

from collections import defaultdict
from math import fsum

from msgspec import structs

from evalpages.loading.digests.score_columns import stated_settings
from evalpages.loading.grades.win_rates import score_preferences
from evalpages.model.errors import suggestion
from evalpages.model.notices import GRADING_KINDS, Notice, attempts
from evalpages.model.run import Result, Rubric, Run, RunFacts, ScoreSettings
from evalpages.model.score_directions import direction_of_name, direction_of_verdicts
from evalpages.model.scores import LONE_SCORE, first_direction, mark_direction, score_value
from evalpages.model.settings import SuiteSettings
from evalpages.model.text import first_few
from evalpages.model.traces import TurnTree
from evalpages.parsing.faults import Faults
from evalpages.parsing.scores import scale_fault
from evalpages.parsing.values import shown
from evalpages.readers.table.totals import adds_up

# In floating point, points that add up to the mark can fall just short of it.
_TOLERANCE = 1e-9
# Tools average and round their rewards, so full marks can be written as 0.9999999.
_FULL_MARKS_ROUNDING = 1e-6


def grade(run: Run, suite: SuiteSettings) -> None:
    """Give a verdict to each attempt of a completed run that lacks one and can have one."""
    _count_steps(run.results)
    score_preferences(run, suite)
    if run.rubric:
        _grade_by_rubric(run.results, run.rubric)
    stated = {}
    for name in (LONE_SCORE, *run.scores, *suite.scores):
        stated[name] = stated_settings(name, run, suite)
    _check_scales(run.results, stated)
    _take_directions_from_verdicts(run, stated)
    notices = _grade_by_scores(run, stated, suite)
    notices += _unscored_notices(run.results)
    notices += _withdraw_wrong_totals(run)
    _replace_grading_notices(run, notices)


def attempts_by_item(run: Run) -> dict[str, list[Result]]:
    """Each item's results, in the order of the file."""
    grouped = defaultdict(list)
    for result in run.results:
        grouped[result.id].append(result)
    return grouped


def _count_steps(results: list[Result]) -> None:
    """Where an agent's run states no steps, count each call to a tool or the model as one.

    Counted here, so that the count is neither stored nor held against a step limit.
    """
    traced = [result for result in results if result.trace]
    if not traced or any(result.steps is not None for result in results):
        return
    if not any(turn.tool or turn.parent for result in traced for turn in result.trace):
        return  # a plain conversation
    for result in traced:
        tree = TurnTree(result.trace)
        calls = [
            index for index in tree.order if result.trace[index].tool or tree.is_model_turn(index)
        ]
        result.steps = len(calls)


def _grade_by_rubric(results: list[Result], rubric: Rubric) -> None:
    faults = Faults()
    marked = set().union(*(result.criteria for result in results))
    for index, result in enumerate(results):
        if result.criteria:
            _grade_criteria(result, rubric, marked, f"results[{index}].criteria", faults)
    faults.raise_problems()


def _grade_criteria(
    result: Result, rubric: Rubric, marked: set[str], where: str, faults: Faults
) -> None:
    """Check an attempt's points against the rubric, and give it a verdict if they settle one.

    `marked` are the criteria that any result of the run has points for.
    """
    awarded = []
    missing = []
    for criterion in rubric.criteria:
        points = result.criteria.get(criterion.name)
        if points is None:
            missing.append(criterion)
            continue
        awarded.append(points)
        if not 0 <= points <= criterion.points:
            cause = f"is {points:g}, outside the rubric's range of 0 to {criterion.points:g}"
            faults.add(f"{where}.{criterion.name}", cause)
    if result.passed is not None or rubric.passing_score is None:
        return
    never_marked = [criterion.name for criterion in missing if criterion.name not in marked]
    if never_marked and not result.error and result.score is None:
        known = {criterion.name for criterion in rubric.criteria}
        hint = suggestion(never_marked[0], result.criteria.keys() - known)
        faults.add(where, f"has no points for the rubric's {never_marked[0]!r}{hint}")
    if missing and (result.error or result.score is not None):
        return
    # An empty criterion leaves the verdict open only where its points could have turned it.
    lowest_pass = rubric.passing_score - _TOLERANCE
    if fsum(awarded) >= lowest_pass:
        result.passed = True
    elif fsum(awarded) + fsum(criterion.points for criterion in missing) < lowest_pass:
        result.passed = False


def _check_scales(results: list[Result], stated: dict[str, ScoreSettings]) -> None:
    faults = Faults()
    bounded = {name for name, each in stated.items() if (each.min, each.max) != (None, None)}
    if not bounded:
        return
    for index, result in enumerate(results):
        for name in (LONE_SCORE, *result.scores, *result.criteria):
            if name not in bounded:
                continue
            value = score_value(name, result)
            fault = None if value is None else scale_fault(value, stated[name])
            if fault:
                faults.add(f"results[{index}], item {shown(result.id)}", f"{name} {fault}")
    faults.raise_problems()


def _take_directions_from_verdicts(run: Run, stated: dict[str, ScoreSettings]) -> None:
    """Settle which way is better for the scores that have a pass mark and no direction.

    A pass mark that parts the run's own passes from its failures shows which side passes.
    """
    for name, each in stated.items():
        if each.pass_mark is None or each.better or direction_of_name(name):
            continue
        graded = []
        for result in run.results:
            value = score_value(name, result)
            if value is not None and result.passed is not None:
                graded.append((value, each.pass_mark, result.passed))
        better = direction_of_verdicts(graded)
        if better and len({passed for _, _, passed in graded}) > 1:
            each.better = better
            own = structs.replace(run.scores.get(name, ScoreSettings()), better=better)
            run.scores = run.scores | {name: own}


def _grade_by_scores(
    run: Run, stated: dict[str, ScoreSettings], suite: SuiteSettings
) -> list[Notice]:
    """Grade the attempts that have no verdict by their scores, and return what to say of that.

    An attempt passes when it meets every pass mark, and fails when it misses any.
    """
    ungraded = [result for result in run.results if result.passed is None]
    if not ungraded:
        return []
    marks, needs_full_marks = _pass_marks(run, stated, suite)
    columns = []
    guesses = []
    for name, mark in marks.items():
        is_lower_better = mark_direction(name, stated[name]) == "lower"
        if all(score_value(name, result) is None for result in run.results):
            continue  # the mark is meant for another suite's score
        values = [score_value(name, result) for result in ungraded]
        columns.append([_meets(value, mark, is_lower_better) for value in values])
        known = [value for value in values if value is not None]
        is_stated = stated[name].better not in (None, "unknown")
        if known and not (is_stated or first_direction(name, stated[name], known)):
            guesses.append(f"{name} must be at {'most' if is_lower_better else 'least'} {mark:g}")
    partial = 0
    for result, *met in zip(ungraded, *columns, strict=True):
        has_grader_error = result.error and result.layer == "verification"
        if False in met:
            result.passed = False
        elif met and None not in met and not has_grader_error:
            result.passed = True
        if needs_full_marks and 0 < (result.score or 0) < marks[LONE_SCORE]:
            partial += 1
    notices = []
    if guesses:
        text = f"The pass rate rests on a guess: {'; '.join(guesses)}. Set `better` to say so."
        notices.append(Notice("mark_without_direction", text))
    if not partial:
        return notices
    text = (
        f"{attempts(partial)} got partial credit, which counts as a failure here; "
        "`pass_score` sets a lower pass mark."
    )
    return [*notices, Notice("partial_credit", text)]


def _pass_marks(
    run: Run, stated: dict[str, ScoreSettings], suite: SuiteSettings
) -> tuple[dict[str, float], bool]:
    """The mark of each score that has one, and whether the lone score needs full marks unasked."""
    marks = {name: each.pass_mark for name, each in stated.items() if each.pass_mark is not None}
    is_users_mark = suite.scores.get(LONE_SCORE, ScoreSettings()).pass_mark is not None
    if suite.pass_score is not None and not is_users_mark:
        marks[LONE_SCORE] = suite.pass_score
        is_users_mark = True
    if LONE_SCORE not in marks and _needs_full_marks(run, stated[LONE_SCORE]):
        marks[LONE_SCORE] = 1
    needs_full_marks = marks.get(LONE_SCORE) == 1 and not is_users_mark
    if needs_full_marks:
        marks[LONE_SCORE] -= _FULL_MARKS_ROUNDING
    return marks, needs_full_marks


def _meets(value: float | None, mark: float, is_lower_better: bool) -> bool | None:
    if value is None:
        return None
    if is_lower_better:
        return value <= mark + _TOLERANCE
    return value >= mark - _TOLERANCE


def _needs_full_marks(run: Run, stated: ScoreSettings) -> bool:
    """Whether a lone `score` with no pass mark is a verdict, in which only 1 passes."""
    # The whole run decides the scale: a 1 among grades out of 10 is no pass.
    is_other_scale = stated.max not in (None, 1) or stated.min == 1 or run.scores_are_points
    if is_other_scale or stated.better in ("lower", "neither", "unknown"):
        return False
    scores = {result.score for result in run.results if result.score is not None}
    if run.is_stored_graded:
        # What was left unscored then stays so.
        return scores <= {0, 1}
    if all(score == 0 or abs(score - 1) <= _FULL_MARKS_ROUNDING for score in scores):
        return True
    # To leave 0.9 unscored beside results that pass would raise the pass rate.
    has_verdicts = any(result.passed is not None for result in run.results)
    return has_verdicts and all(0 <= score <= 1 + _FULL_MARKS_ROUNDING for score in scores)


def _unscored_notices(results: list[Result]) -> list[Notice]:
    """A notice where some results have only a score, and the run's pass rate leaves them out."""
    if all(result.passed is None for result in results):
        return []
    for result in results:
        if result.passed is None and result.score is not None and not result.error:
            text = "Some results have a score but no verdict. Set pass_score to grade them."
            return [Notice("no_pass_mark", text)]
    return []


def _replace_grading_notices(facts: RunFacts, current: list[Notice]) -> None:
    """Bring the notices of an earlier grading up to date.

    An earlier notice that still holds keeps its place and its words.
    """
    current_kinds = {notice.kind for notice in current}
    for earlier in list(facts.typed_notices):
        if earlier.kind in GRADING_KINDS and earlier.kind not in current_kinds:
            facts.remove_notice(earlier)
    kept_kinds = {notice.kind for notice in facts.typed_notices}
    for notice in current:
        if notice.kind not in kept_kinds:
            facts.add_notice(notice)


# Totals that an attempt's criteria do not give


# Keys that are no field of a result, and so end up in its metadata.
_TOTAL_KEYS = ("total", "total_score", "total_points")
# More would bury the rest of the page.
_ITEMS_NAMED = 5


def _withdraw_wrong_totals(run: Run) -> list[Notice]:
    """Leave unscored each pass that rests on a total which its own criteria do not give.

    A failure stands, since to leave it out would raise the pass rate.
    """
    if run.is_stored_graded:
        return []
    items = []
    for result in run.results:
        if result.criteria and result.passed and _has_wrong_total(result, run.rubric):
            result.passed = None
            items.append(result.id)
    if not items:
        return []
    listed = first_few(items, _ITEMS_NAMED)
    text = f"The criteria do not add up to the total of {listed}. Such a result cannot pass."
    return [Notice("wrong_total", text)]


def _has_wrong_total(result: Result, rubric: Rubric | None) -> bool:
    for key in _TOTAL_KEYS:
        if key in result.metadata:
            return not adds_up(result.criteria, result.metadata[key], rubric)
    # A score out of 1, or one with no rubric, may weigh the criteria in any way.
    if rubric is None or rubric.passing_score is None or (result.score or 0) <= 1:
        return False
    falls_short = sum(result.criteria.values()) < rubric.passing_score
    return falls_short and not adds_up(result.criteria, result.score, rubric)
