"""People's verdicts and labels, in their own run and wherever the answer recurs.

A verdict corrects the grader's outcome, and a label only measures the grader. Only the digest
changes: a run's full results keep the grader's outcome.
"""

from collections import defaultdict
from collections.abc import Iterable

from evalpages.loading.diagnosis.attribution import WHAT_CHARS
from evalpages.model.attempts import ERRORED, FAILED, PASSED, SCORED, UNSCORED, pass_share
from evalpages.model.digest import LENGTH_COLUMN, AnswerKey, Judged, RunDigest, pack
from evalpages.model.failure import Failure
from evalpages.model.measures import COST, PASS_RATE
from evalpages.model.review import Correction, ItemReview, answer_name
from evalpages.model.run import Run
from evalpages.model.settings import SiteSettings
from evalpages.model.text import shorten

_VerdictsByAnswer = dict[str, dict[AnswerKey, tuple[str, ItemReview]]]
"""By item and answer: the latest review of it, after the id of that review's run."""


def correct_runs(
    runs: Iterable[RunDigest], stored: Iterable[RunDigest], site: SiteSettings
) -> None:
    """Correct each run, oldest first. They come after `stored`, which are corrected already."""
    by_suite: defaultdict[str, _VerdictsByAnswer] = defaultdict(dict)
    for run in stored:
        _remember(run, by_suite[run.suite], site)
    for run in runs:
        remembered = by_suite[run.suite]
        verdicts: dict[str, tuple[str | None, ItemReview]] = {}
        for item, by_answer in remembered.items():
            answer = run.answer_key(item)
            if answer in by_answer:
                verdicts[item] = by_answer[answer]
        for item, note in _own_verdicts(run).items():
            verdicts[item] = None, note
        if verdicts:
            _correct(run, verdicts)
        _remember(run, remembered, site)


def outdated_items(run: RunDigest) -> list[str]:
    """The items whose verdict in the run's review is about another answer than the run has."""
    return [item for item, note in run.review.items.items() if _is_outdated(note, run, item)]


def correct_results(run: Run, digest: RunDigest) -> None:
    """Give a whole run, in place, the outcomes that its digest has."""
    letters = {item: iter(digest.attempts_at(item)) for item in digest.corrections}
    for result in run.results:
        if result.id in letters:
            letter = next(letters[result.id])
            if letter in (PASSED, FAILED):
                result.passed = letter == PASSED


def _is_outdated(note: ItemReview, run: RunDigest, item: str) -> bool:
    return note.answer is not None and note.answer != answer_name(run.answer(item))


def _own_verdicts(run: RunDigest) -> dict[str, ItemReview]:
    """The verdicts in the run's own review that are about its present answers.

    Those that people disagree about count too, since that sets an earlier verdict aside.
    """
    verdicts = {}
    for item, note in run.review.items.items():
        if (note.passed is not None or note.opinions) and not _is_outdated(note, run, item):
            verdicts[item] = note
    return verdicts


def _remember(run: RunDigest, remembered: _VerdictsByAnswer, site: SiteSettings) -> None:
    if site.side_branch(run.facts.branch):
        return
    for item, note in _own_verdicts(run).items():
        answer = run.answer_key(item)
        if answer:
            remembered.setdefault(item, {})[answer] = run.id, note


def _correct(run: RunDigest, verdicts: dict[str, tuple[str | None, ItemReview]]) -> None:
    # A pass rate of the few marked items must not take the place of a run's scores.
    has_only_scores = bool(run.score_columns) and not run.pass_shares()
    attempts = list(run.attempts)
    for item, (made_in, note) in verdicts.items():
        if note.passed is None:
            run.unsettled.append(item)
            continue
        graded = run.attempts_at(item)
        share = pass_share(graded)
        if share is not None:
            run.judged[item] = Judged(note.passed, share == 1, run.value_at(LENGTH_COLUMN, item))
        is_agreed = share is not None and note.passed == (share == 1)
        if is_agreed or has_only_scores:
            continue
        corrected = _with_verdict(graded, note.passed, run.has_crashed_on(item))
        if corrected != graded:
            attempts[run.positions[item]] = corrected
            run.corrections[item] = Correction(
                passed=note.passed, graded=graded, by=note.by, note=note.note, made_in=made_in
            )
            _update_failures_and_totals(run, item, corrected)
    run.attempts = tuple(attempts)
    run.columns = run.columns | {PASS_RATE.name: pack(map(pass_share, attempts))}
    run.failures = {item: run.failures[item] for item in run.ids if item in run.failures}


def _with_verdict(graded: str, passed: bool, has_crashed: bool) -> str:
    """The attempts once a person has spoken. An error of the system's left no answer to judge."""
    letter = PASSED if passed else FAILED
    answered = [PASSED, FAILED, SCORED, UNSCORED]
    if not has_crashed:
        answered.append(ERRORED)
    return "".join(letter if each in answered else each for each in graded)


def _update_failures_and_totals(run: RunDigest, item: str, corrected: str) -> None:
    """Bring the run's failures and totals into line with an item's new attempts."""
    correction = run.corrections[item]
    if ERRORED not in corrected:
        run.grader_errors.pop(item, None)
    if run.value_at(COST.name, item) is not None:
        passes = run.spending.passes + corrected.count(PASSED) - correction.graded.count(PASSED)
        run.spending.passes = min(max(passes, 0), run.spending.attempts)
    if correction.passed:
        run.failures.pop(item, None)
        return
    what = correction.headline
    if correction.note:
        what += f": {correction.note}"
    run.failures[item] = Failure(shorten(what, WHAT_CHARS))


def carry_labels(runs: Iterable[RunDigest]) -> None:
    """Give each run, oldest first, the earlier labels of answers that it repeats."""
    by_line: defaultdict[object, dict[str, dict[AnswerKey, bool]]] = defaultdict(dict)
    for run in runs:
        labels = by_line[run.suite, run.facts.variant]
        for item, judged in run.judged.items():
            answer = run.answer_key(item)
            if answer:
                labels.setdefault(item, {})[answer] = judged.human
        for item, by_answer in labels.items():
            answer = run.answer_key(item)
            share = pass_share(run.graded_at(item))
            is_open = item not in run.judged and item not in run.unsettled
            if answer in by_answer and share in (0, 1) and is_open:
                length = run.value_at(LENGTH_COLUMN, item)
                run.judged[item] = Judged(by_answer[answer], share == 1, length)
