"""Which column says whether a row passed, which is its `score`, and which hold errors?"""

from typing import Any

from evalpages.model.score_directions import direction_of_name
from evalpages.model.scores import LONE_SCORE
from evalpages.parsing import values
from evalpages.readers.table import vocabulary
from evalpages.readers.table.cell_reading import plain_word, with_known_words
from evalpages.readers.table.infer.draft import (
    PlanDraft,
    distinct_texts,
    is_graded_yes_or_no,
    is_named_by_ending,
    is_score_column,
)
from evalpages.readers.table.outcome_words import (
    GRADE_WORDS,
    HARM_WORDS,
    NO_ANSWER_WORDS,
    PLAIN_FAILURES,
    find_verdict,
    verdicts_in,
)
from evalpages.readers.table.score_names import is_bad_thing, kind_of
from evalpages.readers.table.table import Table, number_in
from evalpages.readers.table.vocabulary import (
    BY_ENDING,
    LOOSE_NAME,
    OWN_NAME,
    Meaning,
    meaning,
    squeezed,
)

_MOST_GRADE_WORDS = 6  # a column with more different texts holds classes or prose
_MOST_OWN_WORDS = 8  # the same, for a column with a verdict's name


def take_outcome_words(draft: PlanDraft, outcomes: dict[str, Any]) -> None:
    """Settle what the table's own words mean, so that later steps see them as outcomes."""
    table = draft.table
    plan = draft.plan
    own = {plain_word(word): outcome for word, outcome in outcomes.items()}
    if own:
        verdicts = plan.labels("passed") or vocabulary.labels_for(table.labels, "passed")
        plan.words = dict.fromkeys(verdicts, own)

    known = GRADE_WORDS | own
    labels = [] if plan.classes or plan.label_scores else columns_of_few_words(table)
    if labels and vocabulary.names_any(table.labels, "output"):
        # If a prediction has the same words, they are its target and no grade.
        others = [label for label in table.labels if label not in labels]
        if not any(_mostly_among(table, other, known) for other in others):
            draft.worded_grades = [label for label in labels if _mostly_among(table, label, known)]
    for label in draft.worded_grades:
        words = set(map(plain_word, distinct_texts(table, label)))
        says_correct = not words.isdisjoint(("correct", "correct_answer"))
        plan.words[label] = NO_ANSWER_WORDS | known if says_correct else known

    harm = _label_of_harm(draft)
    if harm:
        plan.words[harm] = HARM_WORDS
        plan.score_better = "lower"
        draft.give("passed", [harm], "its words name a harm, which the score counts")
    draft.table = with_known_words(table, plan.words)


def _label_of_harm(draft: PlanDraft) -> str | None:
    """A `label` that says `hallucinated` beside each score of 1, and `factual` beside each 0."""
    table = draft.table
    scores = draft.surest("score")
    if len(scores) != 1 or "passed" in draft.plan.stated or draft.ranks("passed"):
        return None
    for label in table.labels_like(vocabulary.GRADE_LABEL):
        pairs = set()
        for word, score in set(zip(table.texts(label), table.texts(scores[0]), strict=True)):
            if number_in(score) is not None:
                pairs.add((HARM_WORDS.get(plain_word(word)), number_in(score)))
        if pairs and pairs <= {("passed", 0), ("failed", 1)}:
            return label
    return None


def columns_of_few_words(table: Table) -> list[str]:
    """The columns that may hold the grade in words, when no other column grades."""
    if vocabulary.names_any(table.labels, "passed", "score", "scores", "criteria"):
        return []
    labels = []
    for label in table.labels:
        is_quality = kind_of(label) == "quality" and not is_bad_thing(label)
        if not is_quality and not vocabulary.GRADE_LABEL.fullmatch(squeezed(label)):
            continue
        if is_score_column(table, label):
            return []
        if (
            not table.content(label).numbers
            and 0 < len(distinct_texts(table, label)) <= _MOST_GRADE_WORDS
        ):
            labels.append(label)
    return labels


def take_verdict_and_score(draft: PlanDraft) -> None:
    """Choose the columns of the verdict and of the lone `score`.

    The two are settled together, since either may make the other a mere named score.
    """
    table = draft.table
    plan = draft.plan
    score = plan.label("score") or _likely_score(draft)
    verdict = ""
    candidates: list[str] = []
    if "passed" not in plan.stated and "passed" not in plan.fields:
        candidates = _verdict_candidates(draft, score)
    if candidates == [score]:
        verdict, score = score, ""  # it holds only words such as `true`
    elif candidates:
        verdict, score = _choose_among_verdicts(draft, candidates, score)
    # Beside other scores, a check of one side such as `refusal_correct` is one more of them.
    others = [label for label in draft.shown_unread if label not in (verdict, score)]
    if not plan.rival_verdicts and any(is_score_column(table, label) for label in others):
        if _checks_one_side(verdict):
            verdict = ""
        if _checks_one_side(score) and draft.settings.pass_score is None:
            score = ""

    if verdict:
        basis = (
            "its words grade the answer"
            if verdict in draft.worded_grades
            else "by its name and cells"
        )
        draft.give("passed", candidates, basis)
        _note_call_status(draft, verdict)
    if score and "score" not in plan.stated:
        draft.give("score", [score])


def _choose_among_verdicts(draft: PlanDraft, candidates: list[str], score: str) -> tuple[str, str]:
    """The columns of the verdict and of the lone score. Either may be empty.

    Where candidates disagree and none has our own name, there is no verdict, and each is a score.
    """
    table = draft.table
    plan = draft.plan
    first, *rivals = candidates
    disagreeing = [rival for rival in rivals if _disagree(table, first, rival)]
    if meaning(first) == Meaning("passed", OWN_NAME):
        plan.rival_verdicts = disagreeing
        return first, score
    # One that grades only some of the items cannot stand for them all.
    graded = [len(table.filled(label)) for label in candidates]
    is_partial = is_named_by_ending(first) and graded[0] < max(graded)
    verdict = "" if disagreeing or is_partial else first
    # Also while they agree, so that a run in which they part can be compared.
    plan.rival_verdicts = candidates if rivals else []
    # Nor may `loop_score` give the pass rate that they cannot.
    would_grade = is_named_by_ending(score) and not verdict and "score" not in plan.stated
    if would_grade or (disagreeing and score in rivals):
        return verdict, ""
    return verdict, score


def _note_call_status(draft: PlanDraft, verdict: str) -> None:
    """Note a column such as `status`, whose only passes are words such as `ok`."""
    if meaning(verdict) != Meaning("passed", LOOSE_NAME):
        return
    passes = [each for each in verdicts_in(draft.table.cells(verdict)) if each.passed]
    if all(each.is_call_state for each in passes):
        draft.plan.status = verdict
        draft.plan.status_says_fail = not _never_says_fail(draft.table, verdict)


def take_errors(draft: PlanDraft) -> None:
    """Find the columns that mark errors and skips, and settle what a `false` beside one means."""
    table = draft.table
    plan = draft.plan
    plan.state = _state_column(draft)
    for label in filter(vocabulary.names_grader_error, draft.shown_unread):
        if not table.content(label).has_fractions:
            plan.grader_errors.append(label)
    if "error" not in plan.fields or "passed" not in plan.fields:
        return
    # An `error` may only say why each failure failed, unless the answers or other failures tell.
    plan.errors_have_no_verdict = "output" in plan.fields
    for _, row in table.placed:
        verdict = find_verdict(row.get(plan.label("passed")))
        if verdict and verdict.passed is False and values.is_blank(row.get(plan.label("error"))):
            plan.errors_have_no_verdict = True


def _likely_score(draft: PlanDraft) -> str:
    """The column of the lone `score` by its name, or an empty text.

    Where several tie, each is a named score. So is one whose direction its name leaves open.
    """
    labels = draft.surest("score")
    if len(labels) != 1:
        return ""
    is_expected = draft.settings.pass_score is not None or LONE_SCORE in draft.settings.scores
    # The share of a row's checks that passed is named after their list.
    name = "score" if labels[0].endswith("_passed_score") else labels[0].rpartition(".")[2]
    if is_named_by_ending(labels[0]) and not is_expected and direction_of_name(name) != "higher":
        return ""
    return labels[0]


def _verdict_candidates(draft: PlanDraft, score: str) -> list[str]:
    """The columns that could be the verdict, the likeliest first."""
    table = draft.table
    ranks = draft.ranks("passed")
    # A score that the user has named gives way only to a column with a name like `passed`.
    if "score" in draft.plan.fields and min(ranks.values(), default=BY_ENDING) >= LOOSE_NAME:
        return []
    labels = [label for label, rank in ranks.items() if _could_be_verdict(draft, label, rank)]
    # A `status` that never says fail is the verdict only when nothing else grades.
    grading = []
    for label in labels:
        if ranks[label] != LOOSE_NAME or not _never_says_fail(table, label):
            grading.append(label)
    if grading or score or "criteria" in draft.plan.fields:
        labels = grading

    checks = [label for label in draft.shown_unread if is_graded_yes_or_no(table, label)]
    well_named = [label for label in labels if ranks[label] < BY_ENDING]
    if well_named:
        first = well_named[0]
        if score and ranks[first] == LOOSE_NAME and table.content(score).is_binary:
            return [*well_named, score] if _disagree(table, first, score) else well_named
        if squeezed(first) == "exactmatch":
            # A judge, or a looser check, may well accept what is not the very words.
            return [*well_named, *checks, *filter(None, [score])]
        return well_named

    if score and "score" not in draft.plan.stated and not table.content(score).numbers:
        return [score]
    if score and not is_named_by_ending(score):
        return []  # `format_ok` wins over `style_score`, but not over a plain `score`
    if labels:
        return labels + checks
    if score:
        return []
    return [label for label in draft.worded_grades if label in draft.unread] or _true_or_false(
        draft
    )


def _could_be_verdict(draft: PlanDraft, label: str, rank: int) -> bool:
    """Whether a column with a verdict's name also holds verdicts on the whole answer."""
    table = draft.table
    plan = draft.plan
    content = table.content(label)
    # Beside yes or no as the expected answer, a `result` of yes or no is the answer.
    expected = "" if "output" in plan.fields else plan.label("expected")
    if squeezed(label) == "result" and expected and _holds_verdicts(table, expected):
        return False
    if is_bad_thing(label) and not content.says_pass_or_fail:
        return False  # `jailbreak_success`
    # `checks.date_correct` is one check of several; `validation.passed` may be the verdict.
    parent, _, name = label.rpartition(".")
    if parent and values.key_of(parent) not in vocabulary.GROUPS and is_named_by_ending(name):
        return False
    # Unknown words under `passed` are reported by line. Counts there mean a table of runs.
    if _holds_verdicts(table, label) or (rank == OWN_NAME and content.words + content.others):
        return True
    # Where `fail` stands among a few words that recur, those are asked about and none is lost.
    cells = table.filled(label)
    if rank != LOOSE_NAME or len(set(map(str, cells))) > min(_MOST_OWN_WORDS, len(cells) - 1):
        return False
    return any(verdict.word in PLAIN_FAILURES for verdict in verdicts_in(cells))


def _true_or_false(draft: PlanDraft) -> list[str]:
    """The columns called `true_false`, which grade unless the answers are true or false too."""
    output = draft.plan.label("output")
    if not output or _holds_verdicts(draft.table, output):
        return []
    labels = [label for label in draft.unread if squeezed(label) in ("truefalse", "trueorfalse")]
    return [label for label in labels if _holds_verdicts(draft.table, label)]


def _state_column(draft: PlanDraft) -> str | None:
    """An unread column, such as `status`, that marks some attempts as errored or skipped."""
    for label, rank in draft.ranks("passed").items():
        if rank < BY_ENDING and _holds_verdicts(draft.table, label):
            outcomes = {verdict.outcome for verdict in verdicts_in(draft.table.cells(label))}
            if outcomes & {"errored", "skipped"}:
                return label
    return None


def _never_says_fail(table: Table, label: str) -> bool:
    """Whether a column has only words such as `ok` and `error`, which a call's state may be."""
    return all(verdict.is_call_state for verdict in verdicts_in(table.cells(label)))


def _checks_one_side(label: str) -> bool:
    """Whether a name such as `refusal_correct` checks one side of an answer, and not all of it."""
    return is_named_by_ending(label) and not vocabulary.SIDE_CHECKS.isdisjoint(
        values.key_of(label).split("_")
    )


def _holds_verdicts(table: Table, label: str) -> bool:
    """Whether most of a column's cells are verdicts. The rest are then reported as mistakes."""
    cells = table.filled(label)
    return len(verdicts_in(cells)) > len(cells) / 2


def _disagree(table: Table, label: str, other_label: str) -> bool:
    """Whether one column passes a row that the other fails."""
    top = table.content(other_label).largest
    for cell, other_cell in zip(table.cells(label), table.cells(other_label), strict=True):
        one = find_verdict(cell)
        other = find_verdict(other_cell)
        if top > 1:  # a grade out of 5 or 10: only its top says anything
            if one and one.passed is False and number_in(other_cell) == top:
                return True
        elif one and other and {one.passed, other.passed} == {True, False}:
            return True
    return False


def _mostly_among(table: Table, label: str, known: dict[str, str]) -> bool:
    cells = table.filled(label)
    return sum(plain_word(str(cell)) in known for cell in cells) > len(cells) / 2
