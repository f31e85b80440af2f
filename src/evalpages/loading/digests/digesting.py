"""A graded run reduced to its digest: the outcomes, numbers and checksums that analysis needs.

A history's digests all stay in memory, and its full results do not. So whatever needs a result's
text is worked out here, while the text is at hand.
"""

import hashlib
import unicodedata
import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from math import fsum
from operator import attrgetter
from os.path import commonprefix

import msgspec

from evalpages.loading.diagnosis.attribution import explain
from evalpages.loading.digests.checksums import (
    answer_checksums,
    grading_checksums,
    question_checksums,
)
from evalpages.loading.digests.score_columns import score_columns
from evalpages.loading.digests.turn_counting import turn_totals
from evalpages.loading.grades.classifying import has_classes
from evalpages.loading.grades.grading import attempts_by_item
from evalpages.loading.grades.win_rates import baseline_side
from evalpages.model import measures
from evalpages.model.attempts import ERRORED, FAILED, outcome_of
from evalpages.model.classes import ClassAnswers, class_key, plain_label, true_class_of
from evalpages.model.digest import (
    LENGTH_COLUMN,
    CriterionTotal,
    Extremes,
    ItemWords,
    Judged,
    Labels,
    RunDigest,
    Spending,
    pack,
    pack_words,
)
from evalpages.model.failure import Failure
from evalpages.model.measures import TOKEN_FIELDS
from evalpages.model.ordering import natural
from evalpages.model.preferences import Judgment, choices
from evalpages.model.run import Result, Run, RunFacts
from evalpages.model.settings import SuiteSettings
from evalpages.model.text import shorten
from evalpages.parsing import values

_WORDS_CHARS = 120  # a little more than a lead shows
_TEMPLATE_CHARS = 30  # a shorter start that all inputs share is part of the question


def digest_run(run: Run, settings: SuiteSettings) -> RunDigest:
    """The numbers of a graded run, with its items in natural order."""
    grouped = attempts_by_item(run)
    ids = tuple(sorted(grouped, key=natural))
    items = [grouped[item] for item in ids]
    facts = RunFacts(**{name: getattr(run, name) for name in RunFacts.__struct_fields__})
    at_limit = {result.id for result in run.results if result.hit_limit}
    summarised, rare_scores = score_columns(run, items, settings)
    baseline = baseline_side(run, settings)
    has_scores = any(not column.is_verdict for column in summarised.values())
    return RunDigest(
        facts=facts,
        content_hash=_content_hash(facts, items),
        ids=ids,
        attempts=tuple(map(_letters, items)),
        labels=_all_labels(items, settings.slices),
        definitions=_definitions(items),
        answers=answer_checksums(items),
        questions=question_checksums(items),
        grading=grading_checksums(facts),
        columns=_columns(items),
        score_columns=summarised,
        rare_scores=rare_scores,
        groups=_groups(items),
        extremes=_extremes(items),
        estimated_items=_estimated_items(items),
        spending=_spending(run.results),
        at_limit=sorted(at_limit, key=natural),
        criteria=_criteria(run),
        failures=_failures(items, run, settings),
        item_words=_item_words(items, has_scores, baseline),
        grader_errors=_grader_errors(run, settings),
        judged=_judged(run.results),
        swaps=list(filter(None, map(attrgetter("swap"), run.results))),
        judgments=_judgments(run.results),
        baseline_side=baseline,
        turns=turn_totals(items, facts),
        classes=_class_answers(run, items),
    )


def failed_attempt(attempts: list[Result]) -> Result | None:
    """The first failed attempt, or the first error of an item that was never graded."""
    first_error = None
    has_passed = False
    for result in attempts:
        if result.passed is False:
            return result
        if result.passed:
            has_passed = True
        if result.error and first_error is None:
            first_error = result
    if has_passed:
        return None
    return first_error


def _content_hash(facts: RunFacts, items: list[list[Result]]) -> str:
    """A hash of the run's facts and results. It tells copies of a run from its namesakes."""
    content = hashlib.sha256(msgspec.json.encode(msgspec.structs.replace(facts, added=None)))
    for attempts in items:
        content.update(msgspec.json.encode(attempts))
    return content.hexdigest()


def _letters(attempts: list[Result]) -> str:
    """An item's outcomes, a letter for each attempt."""
    return "".join(map(outcome_of, attempts))


def _columns(items: list[list[Result]]) -> dict[str, bytes]:
    """Each measure's value for every item, packed."""
    columns = {LENGTH_COLUMN: pack(map(_first_graded_length, items))}
    for measure in measures.MEASURES:
        columns[measure.name] = pack(_means(items, measure.value_of))
    # They let a recorded cost be compared with an estimate, so they matter only beside a cost.
    costed = [result for result in chain.from_iterable(items) if result.cost_usd is not None]
    if not any(map(attrgetter("model_uses"), costed)):
        for name in TOKEN_FIELDS:
            if any(map(attrgetter(name), costed)):
                columns[name] = pack(_means(items, attrgetter(name)))
    return columns


def _means(
    items: list[list[Result]], value_of: Callable[[Result], float | None]
) -> Iterator[float | None]:
    """Each item's mean over the attempts that recorded the measure."""
    for attempts in items:
        if len(attempts) == 1:  # the usual case, and much quicker
            yield value_of(attempts[0])
            continue
        values = [value for value in map(value_of, attempts) if value is not None]
        if values:
            yield fsum(values) / len(values)
        else:
            yield None


def _groups(items: list[list[Result]]) -> tuple[str | None, ...]:
    groups = tuple([attempts[0].group for attempts in items])
    return groups if any(groups) else ()


def _all_labels(items: list[list[Result]], slice_keys: list[str]) -> tuple[Labels, ...]:
    labels = tuple(map(_labels, items))
    if not slice_keys:
        return labels
    sliced = []
    for own, attempts in zip(labels, items, strict=True):
        sliced.append(Labels(own.case_type, own.tags, _slice_values(attempts[0], slice_keys)))
    return tuple(sliced)


def _extremes(items: list[list[Result]]) -> dict[str, Extremes]:
    results = list(chain.from_iterable(items))
    extremes = {}
    for measure in measures.AMOUNTS:
        values = list(map(measure.value_of, results))
        recorded = [value for value in values if value is not None]
        if recorded:
            lowest, highest = min(recorded), max(recorded)
            lowest_item = results[values.index(lowest)].id
            highest_item = results[values.index(highest)].id
            extremes[measure.name] = Extremes(
                float(lowest), lowest_item, float(highest), highest_item
            )
    return extremes


def _estimated_items(items: list[list[Result]]) -> bytes:
    is_estimated = attrgetter("cost_estimated")
    if not any(map(is_estimated, chain.from_iterable(items))):
        return b""
    return bytes(any(map(is_estimated, attempts)) for attempts in items)


def _labels(attempts: list[Result]) -> Labels:
    """The first case type that an attempt states, and the tags of them all."""
    if len(attempts) == 1:
        return Labels(attempts[0].case_type, tuple(attempts[0].tags))
    case_type = None
    tags = []
    for result in attempts:
        if result.case_type and case_type is None:
            case_type = result.case_type
        tags += result.tags
    return Labels(case_type, tuple(dict.fromkeys(tags)))


def _definitions(items: list[list[Result]]) -> bytes:
    """Checksums of each item's input, golden answer and pass condition, which show an edit."""
    checksums = array("I")
    for attempts in items:
        first = attempts[0]
        for text in (first.input, first.expected, first.pass_condition):
            if text:
                tidied = unicodedata.normalize("NFC", text).strip().replace("\r\n", "\n")
                checksums.append(zlib.crc32(tidied.encode()) | 1)  # 0 means not recorded
            else:
                checksums.append(0)
    return checksums.tobytes()


def _failures(items: list[list[Result]], run: Run, settings: SuiteSettings) -> dict[str, Failure]:
    """What went wrong with each item that has a failed attempt or only errors."""
    failures = {}
    for attempts in items:
        failed = failed_attempt(attempts)
        if not failed:
            continue
        failure = failures[failed.id] = explain(failed, settings.layer_rules, run.rubric)
        for other in attempts:
            if other is failed or outcome_of(other) not in (FAILED, ERRORED):
                continue
            layer = explain(other, settings.layer_rules, run.rubric).layer
            if layer and layer != failure.layer and layer not in failure.other_layers:
                failure.other_layers += (layer,)
    return failures


def _item_words(items: list[list[Result]], has_scores: bool, baseline: str | None) -> bytes:
    """The start of the input and the reason of each item that a decision may quote.

    A template that all inputs start with is left out.
    """
    quoted = []
    for attempts in items:
        result = failed_attempt(attempts) or _lost_attempt(attempts, baseline)
        if result:
            quoted.append((result, result.reason))
        elif has_scores:  # one attempt's reason does not explain the mean of several
            quoted.append((attempts[0], attempts[0].reason if len(attempts) == 1 else ""))
    if not quoted:
        return b""
    inputs = [attempts[0].input for attempts in items if attempts[0].input]
    template = commonprefix(inputs)  # noqa: RUF071, since these are no paths
    if len(template) < _TEMPLATE_CHARS or template in inputs:
        template = ""
    template = template[: max(template.rfind(" "), template.rfind("\n")) + 1]
    words = {}
    for result, reason in quoted:
        question = (result.input or "").removeprefix(template)
        words[result.id] = ItemWords(_start(question), _start(reason or ""))
    return pack_words(words)


def _start(text: str) -> str:
    return text if len(text) <= _WORDS_CHARS else f"{text[:_WORDS_CHARS]}…"


def _lost_attempt(attempts: list[Result], baseline: str | None) -> Result | None:
    """The first attempt in which the baseline's side was preferred."""
    for result in attempts:
        pair = result.preference
        if pair and (pair.winner, baseline) in (("a", pair.a), ("b", pair.b)):
            return result
    return None


def _grader_errors(run: Run, settings: SuiteSettings) -> dict[str, int]:
    """For each item, how many attempts have no verdict because the grader broke."""
    counts: Counter[str] = Counter()
    for result in run.results:
        is_errored = result.error and result.passed is None
        if is_errored and explain(result, settings.layer_rules, run.rubric).layer == "verification":
            counts[result.id] += 1
    return dict(counts)


def _judged(results: list[Result]) -> dict[str, Judged]:
    """Each item's first answer that both a person and the judge graded."""
    judged: dict[str, Judged] = {}
    for result in results:
        if result.human_passed is not None and result.passed is not None:
            judged.setdefault(
                result.id, Judged(result.human_passed, result.passed, _length(result))
            )
    return judged


def _judgments(results: list[Result]) -> list[Judgment]:
    judgments = []
    for result in results:
        pair = result.preference
        if pair:
            for judge, winner in choices(pair).items():
                judgments.append(
                    Judgment(result.id, pair.a, pair.b, winner, pair.first, pair.human, judge)
                )
    return judgments


def _length(result: Result) -> float | None:
    if result.output is None:
        return None
    return float(len(result.output))


def _first_graded_length(attempts: list[Result]) -> float | None:
    for result in attempts:
        if result.passed is not None:
            return _length(result)
    return None


def _spending(results: list[Result]) -> Spending:
    spending = Spending()
    costs = []
    judge_costs = []
    for result in results:
        if result.cost_usd is not None:
            costs.append(result.cost_usd)
            if result.passed:
                spending.passes += 1
            if result.cost_estimated:
                spending.estimated = True
                spending.estimated_attempts += 1
        if result.judge_cost_usd is not None:
            judge_costs.append(result.judge_cost_usd)
        elif result.judge_input_tokens or result.judge_output_tokens:
            spending.judge_unpriced += 1
        if result.input_tokens is not None:
            spending.input_tokens = (spending.input_tokens or 0) + result.input_tokens
        if result.output_tokens is not None:
            spending.output_tokens = (spending.output_tokens or 0) + result.output_tokens
        if result.input_tokens is not None or result.output_tokens is not None:
            spending.attempts_with_tokens += 1
    if costs:
        spending.total_usd = fsum(costs)
        spending.attempts = len(costs)
    if judge_costs:
        spending.judge_usd = fsum(judge_costs)
        spending.judge_estimated = any(result.judge_cost_estimated for result in results)
    return spending


def _criteria(run: Run) -> list[CriterionTotal]:
    """The rubric's criteria in its order, then any others that results name."""
    possible = {}
    awarded: dict[str, list[float]] = {}
    if run.rubric:
        for criterion in run.rubric.criteria:
            possible[criterion.name] = criterion.points
            awarded[criterion.name] = []
    for result in run.results:
        for name, points in result.criteria.items():
            awarded.setdefault(name, []).append(points)
    totals = []
    for name, marks in awarded.items():
        if marks:
            mean = fsum(marks) / len(marks)
            full_marks = marks.count(possible.get(name, 1))  # without a rubric, marks are out of 1
            totals.append(CriterionTotal(name, possible.get(name), mean, len(marks), full_marks))
    return totals


_SLICE_CHARS = 60  # a slice is named in a table's cell


def _slice_values(result: Result, keys: list[str]) -> tuple[tuple[str, str], ...]:
    """An item's values for the keys that the `slices` setting names.

    Keys match in any spelling. A list puts the item in a slice for each of its values.
    """
    known = values.with_plain_keys(result.metadata)
    known.setdefault("group", result.group)
    found = []
    for key in keys:
        stated = known.get(values.key_of(key))
        if not isinstance(stated, list):
            stated = [stated]
        for value in stated:
            if value is not None and value != "":
                found.append((key, shorten(values.text(value), _SLICE_CHARS)))
    return tuple(dict.fromkeys(found))


def _class_answers(run: Run, items: list[list[Result]]) -> ClassAnswers | None:
    """A classifier's answers, as the numbers of their classes. None for any other run.

    `items` are in the digest's order.
    """
    if not has_classes(run):
        return None
    spellings: dict[str, str] = {}
    for result in run.results:
        if plain_label(result.expected):
            spellings.setdefault(plain_label(result.expected), (result.expected or "").strip())
    names = tuple(sorted(spellings.values(), key=natural))
    numbers = {plain_label(name): number for number, name in enumerate(names)}
    packed = array("I")
    for position, attempts in enumerate(items):
        for result in attempts:
            truth = numbers.get(plain_label(result.expected))
            if truth is None or not _was_answered(result):
                continue
            # The file's own verdict may accept `Spam.` for `spam`.
            outside = truth if result.passed else len(names)
            packed.extend((position, truth, numbers.get(plain_label(result.output), outside)))
    if not packed:
        return None
    true_class = true_class_of(run.truth_column or "")
    return ClassAnswers(names, tuple(map(class_key, names)), packed.tobytes(), true_class)


def _was_answered(result: Result) -> bool:
    return result.passed is not None or bool(result.output and not result.error)
