"""Works out a table's plan. Every role that a column has is given here, once.

`infer` lists the steps in their order. The names and words that they look for are in `vocabulary`.
A guess that can change a number is confirmed by the cells, or becomes one of the `questions`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from datetime import datetime, timedelta
from typing import Any

from evalpages.model.errors import EvalpagesError, Problem, suggestion
from evalpages.model.run import Rubric, ScoreSettings
from evalpages.model.score_directions import direction_of_name
from evalpages.model.scores import LONE_SCORE
from evalpages.model.settings import SuiteSettings
from evalpages.parsing import dates, values
from evalpages.parsing.faults import Faults
from evalpages.parsing.records import NEAR_MISS
from evalpages.readers.data_frames import unpacked
from evalpages.readers.forms import report_labels
from evalpages.readers.json_fields import are_mostly_objects
from evalpages.readers.source import Source
from evalpages.readers.table import label_pairs, questions, run_splitting, vocabulary
from evalpages.readers.table.cell_reading import (
    OWN_UNIT,
    UNDER_A_CENT,
    plain_word,
    with_known_words,
)
from evalpages.readers.table.pairs import take_pairs
from evalpages.readers.table.plan import (
    BY_NAME,
    BY_SETTINGS,
    NO_COLUMN,
    Choice,
    IdPart,
    NamedScore,
    Plan,
    chosen_field,
    how_to_choose,
    stated_choices,
)
from evalpages.readers.table.table import Table, indexes_by_key, number_in
from evalpages.readers.table.vocabulary import (
    BY_ENDING,
    LOOSE_NAME,
    OWN_NAME,
    ROW_NUMBER_NAME,
    RUN_FIELDS,
    Meaning,
    field_of,
    find_verdict,
    is_bad_thing,
    kind_of,
    meaning,
    squeezed,
    verdicts_in,
)

# What a hidden column gives only when it is chosen in the settings.
_TEXT_FIELDS = {
    *("input", "expected", "output", "reason", "notes", "tests", "pass_condition"),
    *("trace", "metadata", "contexts", "score_reasons", "expected_calls", "must_say"),
}
# These depend on other columns, and each has a step of its own.
_LATER_FIELDS = ("id", "passed", "score", "group", "run", "reason", "notes")
# A wrong guess at one of these gives a wrong number, so the user settles a tie.
_NEVER_GUESSED = ("id", "cost_usd", "latency_s")

_TYPO_LIKENESS = 0.8  # stricter than for a mere hint, since a typo stops the build
_LONGEST_DURATION = 1e8  # a larger number in a column named `time` is a moment
_LONGEST_NAME = 40  # a longer text is an answer or a reason, and names no variant or case type
_MOST_GRADE_WORDS = 6  # a column with more different texts holds classes or prose
_MOST_OWN_WORDS = 8  # the same, for a column with a verdict's name
_LARGEST_GRADE = 10  # under a name that we do not know, a larger number is a size or a count
_FEWEST_IN_A_PATTERN = 3  # two may be chance: grades of 1 and 2, or a retry
_SHARE_OF_SLIPS = 0.1  # of the ids
_LONGEST_SITTING = timedelta(hours=12)  # rows closer than this are one run, even over midnight

_CONTAINER = re.compile(r"(?i)^(scores|metrics|evaluations?)\.|(?<=\w)\.(score|value)$")
_COUNTER = re.compile(r"(?i)(?:run[-_ ]?)?(\d{1,3})")  # `3` or `run_3`
# Numbers whose mark cannot be one between thousands: `0,123`, `1234,567`, `1,5` and `1.234,5`.
_DECIMAL_COMMA = re.compile(r"(^|[^\d.,])(0,\d|\d{4,},\d)|\d,(\d{1,2}|\d{4,})(?!\d)|\.\d{3},\d")
_DECIMAL_POINT = re.compile(r"(^|[^\d.,])(0\.\d|\d{4,}\.\d)|\d\.(\d{1,2}|\d{4,})(?!\d)|,\d{3}\.\d")


def infer(
    table: Table, source: Source, suite: str, settings: SuiteSettings, rubric: Rubric | None
) -> Plan:
    """The plan for one suite's table. Raises EvalpagesError where the user must choose."""
    draft = _Draft(table, settings)
    _follow_settings(draft, source, suite)
    _take_preferences(draft)
    if not draft.plan.pairs:
        _take_classes(draft)
    _learn_words(draft, settings.outcomes | source.rule.outcomes)
    _take_named_fields(draft)
    _take_reasons(draft)
    _take_verdict_and_score(draft)
    _compare_classes(draft)
    _take_errors(draft)
    _take_id(draft)
    if draft.plan.pairs:
        _count_questions_once(draft)
    _take_classified_text(draft)
    if draft.problems:
        raise EvalpagesError(*draft.problems)
    _take_criteria(draft, rubric)
    _take_named_scores(draft)
    _take_json_answers(draft)
    _require_grades(draft)
    _take_runs(draft)
    # A dataset finds its results by their ids as they are.
    if source.settings.definitions(source.rule.suite or suite).dataset is None:
        _tell_items_apart(draft)
    _require_items(draft)
    _take_units(draft)
    _keep_the_rest(draft)
    return draft.plan


class _Draft:
    """A plan in the making, with the table that it is for."""

    def __init__(self, table: Table, settings: SuiteSettings) -> None:
        self.table = table
        self.settings = settings
        self.plan = Plan()
        self.problems: list[Problem] = []
        self.worded: list[str] = []
        """Columns such as `label` that grade in words, where nothing else does."""
        self.given: list[str] | None = None
        """Where labels grade the rows: the columns that only describe the items."""

    @property
    def unread(self) -> list[str]:
        """The columns that no field has."""
        return self.plan.unread(self.table.labels)

    @property
    def shown_unread(self) -> list[str]:
        """Those of them that are not hidden."""
        return [label for label in self.unread if label not in self.table.hidden]

    def ranks(self, field: str) -> dict[str, int]:
        """The unread columns whose names mean the field, with their ranks, the surest first."""
        ranks = {}
        for label in self.shown_unread if field in _TEXT_FIELDS else self.unread:
            found = meaning(label)
            if found and found.field == field:
                ranks[label] = found.rank
        return dict(sorted(ranks.items(), key=lambda pair: pair[1]))

    def surest(self, field: str) -> list[str]:
        """Of the columns whose names and cells fit an open field, those of the best rank."""
        if field in self.plan.stated or field in self.plan.fields:
            return []
        by_rank = defaultdict(list)
        for label, rank in self.ranks(field).items():
            if _cells_fit(self.table, field, label, rank):
                by_rank[rank].append(label)
        return by_rank[min(by_rank)] if by_rank else []

    def give(self, field: str, candidates: Sequence[str], basis: str = BY_NAME) -> None:
        """Give a field to the first of the candidates, if there is one. The rest are its rivals."""
        if not candidates:
            return
        first, *rivals = candidates
        if rivals and field in _NEVER_GUESSED:
            choice = how_to_choose(field, rivals[-1])
            listed = " or ".join(candidates)
            self.problems.append(Problem(f"{field} could be {listed}; choose with {choice}"))
        self.plan.fields[field] = Choice(first, basis, tuple(rivals))


# The settings


def _follow_settings(draft: _Draft, source: Source, suite: str) -> None:
    table = draft.table
    for key, wanted in stated_choices(source, suite).items():
        field = chosen_field(key)
        alike = [label for label in table.labels if squeezed(label) == squeezed(wanted)]
        if alike or wanted.lower() == NO_COLUMN:
            draft.plan.stated[field] = key
            draft.give(field, [wanted] if wanted in alike else alike[-1:], BY_SETTINGS)
            continue
        # A choice for a whole folder need not fit every file, but a near miss is a typo.
        hint = suggestion(wanted, table.labels, cutoff=_TYPO_LIKENESS)
        cause = f"has no column {wanted!r} to read as {field}{hint}"
        has_verdict = vocabulary.names_any(table.labels, "passed")
        if hint or source.rule.columns.get(key) == wanted:
            draft.problems.append(Problem(cause))
        elif field == "passed" or (field in ("score", "criteria") and not has_verdict):
            advice = "if this file is graded by another column, name that for it under `sources`"
            draft.problems.append(Problem(f"{cause}; {advice}"))
        else:
            draft.plan.warnings.append(cause)


def suite_column(table: Table, choices: dict[str, str]) -> str | None:
    """The column that names each row's suite. It comes first, since each suite has its plan."""
    chosen = choices.get("suite")
    for label in table.labels:
        fits = squeezed(label) == squeezed(chosen) if chosen else field_of(label) == "suite"
        if not fits or not table.filled(label):
            continue
        if squeezed(label) == squeezed(choices.get("id", "")):
            return None
        names_items = "id" in choices or vocabulary.names_any(table.labels, "id", "input")
        if not names_items and table.count_distinct(label) == len(table.placed) > 1:
            raise questions.no_items(f"has one row for each {label} and no items", label)
        return label
    return None


# Preferences


def _take_preferences(draft: _Draft) -> None:
    """Where a row says which of two answers won, nothing else grades it."""
    plan = draft.plan
    take_pairs(draft.table, plan, draft.settings.winners)
    if not plan.pairs:
        return
    for field in ("passed", "score", "human_passed"):
        plan.stated.setdefault(field, field)
    if "reason" not in plan.stated and not draft.surest("reason"):
        endings = vocabulary.REASON_ENDINGS
        draft.give(
            "reason", [each for each in draft.shown_unread if squeezed(each).endswith(endings)]
        )


def _count_questions_once(draft: _Draft) -> None:
    """An id that numbers the judgments would make two items of one question's two orders."""
    table = draft.table
    plan = draft.plan
    if "id" in plan.stated or len(plan.labels("id", "input")) < 2:
        return
    questions_asked = table.texts(plan.label("input"))
    sides = [table.texts(label) for label in plan.labels("side_a", "side_b")]
    repeats = Counter(zip(questions_asked, *sides, strict=True)).values()
    is_row_number = table.count_distinct(plan.label("id")) == len(table.placed)
    recurs = all(questions_asked) and 1 < len(set(questions_asked)) < len(questions_asked)
    if is_row_number and recurs and max(repeats) <= 2:
        del plan.fields["id"]


# Fields that a name gives


def _take_named_fields(draft: _Draft) -> None:
    if "case_type" not in draft.plan.stated and not draft.surest("case_type"):
        kinds = [label for label in draft.unread if _holds_case_types(draft.table, label)]
        draft.give("case_type", kinds, "it holds only case types")
    for field in vocabulary.FIELDS:
        if field not in _LATER_FIELDS and field not in vocabulary.PAIR_FIELDS:
            draft.give(field, draft.surest(field))


def _take_reasons(draft: _Draft) -> None:
    table = draft.table
    reasons = draft.surest("reason")
    if reasons and "score_reasons" not in draft.plan.fields:
        cells = table.filled(reasons[0])
        if all(isinstance(cell, dict) and cell.keys() <= set(table.labels) for cell in cells):
            draft.give("score_reasons", reasons[:1], "it has a text for each score")
            reasons = []
    draft.give("reason", reasons)
    if "reason" not in draft.plan.fields and "reason" not in draft.plan.stated:
        comments = [label for label in draft.surest("notes") if "comment" in squeezed(label)]
        draft.give("reason", comments, "no other column gives one")
    draft.give("notes", draft.surest("notes"))


def _cells_fit(table: Table, field: str, label: str, rank: int) -> bool:
    """Whether a column with a field's name also has its kind of content."""
    cells = table.filled(label)
    if not cells and field in ("input", "expected", "output"):
        cells = list(filter(None, table.texts(label)))  # `None` and `-` can be answers
    if not cells or not has_our_shape(table, field, label):
        return False
    if rank == OWN_NAME:
        return True
    if field == "latency_s" and squeezed(label) == "time":
        return all(map(_is_duration, cells))
    if field == "trace":
        return all(isinstance(cell, list) for cell in cells)
    if field == "tags" or field in RUN_FIELDS:
        return not any(isinstance(cell, dict) for cell in cells)
    if field == "human_passed":
        return all(map(find_verdict, cells))
    return field != "score" or not is_bad_thing(label)


def has_our_shape(table: Table, field: str, label: str) -> bool:
    """Whether a column with our name for a field holds what that field does."""
    if field in ("score", "passed", "cost_usd", "latency_s", "id"):
        return {dict, list}.isdisjoint(map(type, table.cells(label)))
    if field == "steps":
        return dict not in map(type, table.cells(label))
    if field == "criteria":
        return all(_is_points_by_name(unpacked(cell)) for cell in table.filled(label))
    if field == "trace":
        return all(_is_turns(unpacked(cell)) for cell in table.filled(label))
    if field in ("scores", "score_reasons"):
        return all(isinstance(unpacked(cell), dict) for cell in table.filled(label))
    return field != "contexts" or not table.content(label).is_all_numbers


def _is_points_by_name(cell: object) -> bool:
    if not isinstance(cell, dict):
        return False
    return all(values.is_blank(each) or number_in(each) is not None for each in cell.values())


def _is_turns(cell: object) -> bool:
    turns = cell if isinstance(cell, list) else [cell]
    return all(turn is None or isinstance(turn, dict) for turn in turns)


def _is_duration(cell: object) -> bool:
    if isinstance(cell, str):
        cell = cell.replace(",", "")
    try:
        return values.seconds(cell) < _LONGEST_DURATION
    except ValueError:
        return False


def _holds_case_types(table: Table, label: str) -> bool:
    if squeezed(label) not in vocabulary.CASE_TYPE_NAMES:
        return False
    kinds = {values.case_type(text[:_LONGEST_NAME]) for text in _words(table, label)}
    return bool(kinds) and kinds <= vocabulary.CASE_TYPES


# Classes


def _take_classes(draft: _Draft) -> None:
    """One pair of a true and a predicted label is `expected` and `output`. Several are scores."""
    plan = draft.plan
    verdicts = {*plan.labels("passed"), *draft.ranks("passed"), *draft.ranks("criteria")}
    try:
        pairs = label_pairs.find_pairs(draft.table, plan)
        if not pairs and not verdicts and not _has_graded_score(draft):
            plan.spellings = label_pairs.respellings(draft.table, plan)
            draft.table = label_pairs.respelled(draft.table, plan.spellings)
            pairs = label_pairs.find_pairs(draft.table, plan) if plan.spellings else []
    except EvalpagesError:
        if verdicts:
            return  # the answer would change no verdict
        raise
    if len(pairs) > 1:
        plan.label_scores = label_pairs.named(pairs)
        return
    for pair in pairs:
        sides = {"expected": pair.truth, "output": pair.prediction}
        texts = {label for field in sides for label in draft.surest(field)[:1]}
        is_graded = not verdicts <= set(sides.values())
        if is_graded and not texts <= set(sides.values()):
            return  # the verdict is of other answers than these
        plan.classes = pair
        for field, label in sides.items():
            if field not in plan.stated:
                draft.give(field, [label], pair.basis)


def _has_graded_score(draft: _Draft) -> bool:
    """Whether a score is chosen, or is 0 or 1. Any other may be the classifier's confidence."""
    is_binary = any(draft.table.content(label).is_binary for label in draft.surest("score"))
    return is_binary or "score" in draft.plan.fields or draft.settings.pass_score is not None


def _compare_classes(draft: _Draft) -> None:
    """Labels grade the rows unless the table has a verdict, or a score that serves as one."""
    plan = draft.plan
    if not (plan.classes or plan.label_scores):
        return
    is_status = plan.status is not None and not plan.status_says_fail
    if (plan.labels("passed", "criteria") and not is_status) or plan.rival_verdicts:
        return
    score = plan.label("score")
    has_mark = any(each.pass_mark is not None for each in draft.settings.scores.values())
    if has_mark or (score and draft.settings.pass_score is not None):
        return
    if score and draft.table.content(score).is_binary:
        return
    checks = [label for label in draft.shown_unread if _is_graded_yes_or_no(draft.table, label)]
    if len(checks) > 1:
        return  # the table grades several things, and the labels are only one of them
    if is_status:
        plan.status = None
        del plan.fields["passed"]
    plan.compares_classes = plan.classes is not None
    # What stands before the predictions came with the dataset, as a review's stars do.
    pairs = [plan.classes] if plan.classes else plan.label_scores.values()
    first = min(draft.table.labels.index(pair.prediction) for pair in pairs)
    draft.given = draft.table.labels[:first]
    for pair in pairs:
        draft.given += label_pairs.thresholded(draft.table, pair.prediction)
    if score in draft.given and "score" not in plan.stated:
        del plan.fields["score"]


def _take_classified_text(draft: _Draft) -> None:
    """Beside a pair of labels, a `text` is what was classified. Elsewhere it may be an answer."""
    plan = draft.plan
    if draft.given is not None and "input" not in plan.fields and "input" not in plan.stated:
        texts = draft.table.labels_like(vocabulary.CLASSIFIED_TEXT)
        draft.give("input", [label for label in texts if label in draft.shown_unread][:1])


# The verdict


def _learn_words(draft: _Draft, outcomes: dict[str, Any]) -> None:
    """Settle what the table's own words mean, so that later steps see them as outcomes."""
    table = draft.table
    plan = draft.plan
    own = {plain_word(word): outcome for word, outcome in outcomes.items()}
    if own:
        verdicts = plan.labels("passed") or vocabulary.labels_for(table.labels, "passed")
        plan.words = dict.fromkeys(verdicts, own)

    known = vocabulary.GRADE_WORDS | own
    labels = [] if plan.classes or plan.label_scores else _columns_of_few_words(table)
    if labels and vocabulary.names_any(table.labels, "output"):
        # If a prediction has the same words, they are its target and no grade.
        others = [label for label in table.labels if label not in labels]
        if not any(_mostly_among(table, other, known) for other in others):
            draft.worded = [label for label in labels if _mostly_among(table, label, known)]
    for label in draft.worded:
        words = set(map(plain_word, _words(table, label)))
        says_correct = not words.isdisjoint(("correct", "correct_answer"))
        plan.words[label] = vocabulary.NO_ANSWER_WORDS | known if says_correct else known

    harm = _label_of_harm(draft)
    if harm:
        plan.words[harm] = vocabulary.HARM_WORDS
        plan.score_better = "lower"
        draft.give("passed", [harm], "its words name a harm, which the score counts")
    draft.table = with_known_words(table, plan.words)


def _label_of_harm(draft: _Draft) -> str | None:
    """A `label` that says `hallucinated` beside each score of 1, and `factual` beside each 0."""
    table = draft.table
    scores = draft.surest("score")
    if len(scores) != 1 or "passed" in draft.plan.stated or draft.ranks("passed"):
        return None
    for label in table.labels_like(vocabulary.GRADE_LABEL):
        pairs = set()
        for word, score in set(zip(table.texts(label), table.texts(scores[0]), strict=True)):
            if number_in(score) is not None:
                pairs.add((vocabulary.HARM_WORDS.get(plain_word(word)), number_in(score)))
        if pairs and pairs <= {("passed", 0), ("failed", 1)}:
            return label
    return None


def _columns_of_few_words(table: Table) -> list[str]:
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
        if not table.content(label).numbers and 0 < len(_words(table, label)) <= _MOST_GRADE_WORDS:
            labels.append(label)
    return labels


def _take_verdict_and_score(draft: _Draft) -> None:
    """The two are settled together, since either may make the other a mere named score."""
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
        first, *rivals = candidates
        disagreeing = [rival for rival in rivals if _disagree(table, first, rival)]
        if meaning(first) == Meaning("passed", OWN_NAME):
            verdict = first
            plan.rival_verdicts = disagreeing
        else:
            # One that grades only some of the items cannot stand for them all.
            graded = [len(table.filled(label)) for label in candidates]
            if not disagreeing and not (_is_aspect(first) and graded[0] < max(graded)):
                verdict = first
            # Also while they agree, so that a run in which they part can be compared.
            plan.rival_verdicts = candidates if rivals else []
            # Nor may `loop_score` give the pass rate that they cannot.
            would_grade = _is_aspect(score) and not verdict and "score" not in plan.stated
            if would_grade or (disagreeing and score in rivals):
                score = ""

    # Beside other scores, a check of one side such as `refusal_correct` is one more of them.
    others = [label for label in draft.shown_unread if label not in (verdict, score)]
    if not plan.rival_verdicts and any(is_score_column(table, label) for label in others):
        if _checks_one_side(verdict):
            verdict = ""
        if _checks_one_side(score) and draft.settings.pass_score is None:
            score = ""

    if verdict:
        basis = "its words grade the answer" if verdict in draft.worded else "by its name and cells"
        draft.give("passed", candidates, basis)
        is_loose = meaning(verdict) == Meaning("passed", LOOSE_NAME)
        passes = [each for each in verdicts_in(table.cells(verdict)) if is_loose and each.passed]
        if is_loose and all(each.is_call_state for each in passes):
            plan.status = verdict
            plan.status_says_fail = not _never_says_fail(table, verdict)
    if score and "score" not in plan.stated:
        draft.give("score", [score])


def _take_errors(draft: _Draft) -> None:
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


def _likely_score(draft: _Draft) -> str:
    """Where several tie, each is a named score. So is one whose direction its name leaves open."""
    labels = draft.surest("score")
    if len(labels) != 1:
        return ""
    is_expected = draft.settings.pass_score is not None or LONE_SCORE in draft.settings.scores
    # The share of a row's checks that passed is named after their list.
    name = "score" if labels[0].endswith("_passed_score") else labels[0].rpartition(".")[2]
    if _is_aspect(labels[0]) and not is_expected and direction_of_name(name) != "higher":
        return ""
    return labels[0]


def _verdict_candidates(draft: _Draft, score: str) -> list[str]:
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

    checks = [label for label in draft.shown_unread if _is_graded_yes_or_no(table, label)]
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
    if score and not _is_aspect(score):
        return []  # `format_ok` wins over `style_score`, but not over a plain `score`
    if labels or score:
        return labels + checks if labels else []
    return [label for label in draft.worded if label in draft.unread] or _true_or_false(draft)


def _could_be_verdict(draft: _Draft, label: str, rank: int) -> bool:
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
    if parent and values.key_of(parent) not in vocabulary.GROUPS and _is_aspect(name):
        return False
    # Unknown words under `passed` are reported by line. Counts there mean a table of runs.
    if _holds_verdicts(table, label) or (rank == OWN_NAME and content.words + content.others):
        return True
    # Where `fail` stands among a few words that recur, those are asked about and none is lost.
    cells = table.filled(label)
    if rank != LOOSE_NAME or len(set(map(str, cells))) > min(_MOST_OWN_WORDS, len(cells) - 1):
        return False
    return any(verdict.word in vocabulary.PLAIN_FAILURES for verdict in verdicts_in(cells))


def _true_or_false(draft: _Draft) -> list[str]:
    """A `true_false` grades the answer, unless the answers are true or false themselves."""
    output = draft.plan.label("output")
    if not output or _holds_verdicts(draft.table, output):
        return []
    labels = [label for label in draft.unread if squeezed(label) in ("truefalse", "trueorfalse")]
    return [label for label in labels if _holds_verdicts(draft.table, label)]


def _state_column(draft: _Draft) -> str | None:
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


def _is_aspect(label: str) -> bool:
    """Whether only its ending makes it a verdict or a score, as with `format_ok`."""
    found = meaning(label)
    return found is not None and found.rank == BY_ENDING


def _checks_one_side(label: str) -> bool:
    return _is_aspect(label) and not vocabulary.SIDES.isdisjoint(values.key_of(label).split("_"))


def _is_graded_yes_or_no(table: Table, label: str) -> bool:
    if is_bad_thing(label) or field_of(label):
        return False
    return is_score_column(table, label) and table.content(label).is_binary


def _holds_verdicts(table: Table, label: str) -> bool:
    """Most cells are enough: the rest are then reported as mistakes, by line."""
    cells = table.filled(label)
    return len(verdicts_in(cells)) > len(cells) / 2


def _disagree(table: Table, label: str, other_label: str) -> bool:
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


# Criteria and named scores


def _take_criteria(draft: _Draft, rubric: Rubric | None) -> None:
    """Columns named after the rubric's criteria, or `criteria.<name>`, and their total."""
    plan = draft.plan
    names = {squeezed(each.name): each.name for each in (rubric.criteria if rubric else ())}
    for label in draft.unread:
        name = re.sub(r"(?i)^criteria\.", "", label)
        key = squeezed(name).removesuffix("points")
        if key in names or name != label:
            plan.criteria[label] = names.get(key, name)
    if not plan.criteria and "criteria" not in plan.fields:
        return
    plan.score_in_points = True
    totals = draft.table.labels_like(vocabulary.CRITERIA_TOTAL)
    # Without a rubric, a plain score may weigh the criteria in any way.
    if rubric and squeezed(plan.label("score")) in ("score", "points"):
        totals.append(plan.label("score"))
    plan.total = totals[0] if totals else None


def _take_named_scores(draft: _Draft) -> None:
    table = draft.table
    plan = draft.plan
    if plan.pairs:
        return
    lone = plan.label("score")
    if _is_in_points(draft, lone, LONE_SCORE) or (draft.settings.pass_score or 0) > 1:
        plan.score_in_points = True
    if squeezed(lone).endswith(("rating", "stars")):
        is_bare = not any("/" in text or "%" in text for text in _words(table, lone))
        plan.is_lowest_rating = is_bare and set(map(number_in, table.filled(lone))) == {1}

    has_verdict = bool(plan.labels("passed", "criteria") or plan.criteria or plan.rival_verdicts)
    has_verdict = has_verdict or plan.compares_classes or bool(plan.label_scores)
    taken = [*plan.criteria, plan.total, *plan.grader_errors]
    for pair in plan.label_scores.values():
        taken += [pair.truth, pair.prediction]
    free = [label for label in draft.shown_unread if label not in taken]
    graded = {}
    unsure = []
    flags = []
    shown = []
    for label in table.labels:
        if label in plan.rival_verdicts:
            graded[label] = "it could be the verdict"
        elif label == lone and _is_aspect(lone) and lone not in taken:
            graded[label] = BY_NAME  # `judge_score` keeps its own name as well
        elif label not in free:
            continue
        elif _score_name(table, label) in draft.settings.scores:
            graded[label] = BY_SETTINGS
        elif label in (draft.given or ()) or not _may_be_a_score(draft, label):
            continue
        elif is_score_column(table, label):
            graded[label] = BY_NAME
        elif kind_of(label) == "unknown" and table.content(label).is_all_words:
            flags.append(label)
        elif _looks_like_grades(table, label) and not has_verdict:
            graded[label] = "small numbers, and there is no verdict"
        elif table.content(label).is_all_numbers and _is_worth_showing(label):
            if _looks_like_grades(table, label) and table.content(label).has_fractions:
                graded[label] = "small fractions, as scores are"
                unsure.append(label)
            else:
                shown.append(label)
    if graded or has_verdict or lone:
        # Beside a grade, a true or false that we do not know may only describe the item.
        shown += filter(_is_worth_showing, flags)
    else:
        graded = dict.fromkeys(flags, "true or false, and nothing else grades")

    reasons = {squeezed(label): label for label in free}
    for label in [*graded, *shown]:
        name = _score_name(table, label)
        score = NamedScore(
            label,
            name,
            basis=graded.get(label, "nothing marks it as a score"),
            better=_direction(draft, label, name) if label in graded else "neither",
            reason_label=_reason_label(label, reasons),
            in_points=plan.score_in_points if label == lone else _is_in_points(draft, label, name),
            may_describe_item=label in shown or label in unsure,
        )
        plan.scores.append(score)


def is_score_column(table: Table, label: str) -> bool:
    """Whether a column is surely a score, by its name and its cells."""
    return kind_of(label) == "quality" and table.content(label).is_mostly_grades


def _may_be_a_score(draft: _Draft, label: str) -> bool:
    table = draft.table
    if kind_of(label) == "label" or _numbers_the_rows(table, label):
        return False
    if values.key_of(label) == "precision":
        # 1 or 2 for a few of the items says how their answers are rounded.
        content = table.content(label)
        is_digits = not content.has_fractions and 1 < content.largest <= _LARGEST_GRADE
        return not is_digits or 2 * len(table.filled(label)) >= len(table.placed)
    if field_of(label) in (None, "winner") or _is_aspect(label):
        return True
    # A second `status` says again what the first does, unless it is a count or a grade out of 10.
    if field_of(label) == "passed":
        return table.content(label).largest > 1
    return field_of(label) == "score" and not draft.plan.is_turned_off("score")


def _numbers_the_rows(table: Table, label: str) -> bool:
    """A first column that counts 1, 2, 3 in any order, under a name such as `Nr` or `S/N`."""
    count = len(table.placed)
    if label != table.labels[0] or kind_of(label) == "quality" or count < _FEWEST_IN_A_PATTERN:
        return False
    return set(table.texts(label)) == set(map(str, range(1, count + 1)))


def _looks_like_grades(table: Table, label: str) -> bool:
    """Even with some text among them, which must be reported and not lose the whole column."""
    content = table.content(label)
    if kind_of(label) != "unknown" or not _is_worth_showing(label):
        return False
    return content.numbers > content.words + content.others and content.largest <= _LARGEST_GRADE


def _is_worth_showing(label: str) -> bool:
    """Nested numbers of no known meaning are mostly settings and details."""
    return "." not in _CONTAINER.sub("", label)


def _score_name(table: Table, label: str) -> str:
    short = _CONTAINER.sub("", label)
    return values.one_line(label if short in table.labels else short)


def _direction(draft: _Draft, label: str, name: str) -> str | None:
    """Only what the table shows beyond the name, whose meaning is the same in every format."""
    is_verdict = label in draft.plan.rival_verdicts and field_of(label) == "passed"
    if is_verdict or draft.table.content(label).says_pass_or_fail:
        return "higher"
    return "lower" if vocabulary.is_attack_success(name) else None


def _reason_label(label: str, free: dict[str, str]) -> str | None:
    name = squeezed(label)
    for stem in (name, re.sub("(score|value|rating)$", "", name)):
        for ending in vocabulary.REASON_ENDINGS:
            if stem and stem + ending in free:
                return free[stem + ending]
    return None


def _is_in_points(draft: _Draft, label: str, name: str) -> bool:
    """Whether `9/10` is 9, as it is on a stated scale or beside a plain `7`."""
    if (draft.settings.scores.get(name, ScoreSettings()).max or 0) > 1:
        return True
    if not label or draft.table.content(label).largest <= 1:
        return False
    plain = [text for text in _words(draft.table, label) if text.replace(".", "", 1).isdecimal()]
    return any(float(text) > 1 for text in plain)


def _take_json_answers(draft: _Draft) -> None:
    plan = draft.plan
    if "expected" in plan.fields and "output" in plan.fields:
        plan.compares_fields = are_mostly_objects(draft.table.filled(plan.label("expected")))


def _require_grades(draft: _Draft) -> None:
    table = draft.table
    plan = draft.plan
    compares_answers = plan.compares_classes or plan.label_scores or plan.compares_fields
    if "passed" in plan.stated or compares_answers:
        return
    has_text = bool(plan.labels("input", "output"))
    has_count = any(vocabulary.ITEM_COUNT.fullmatch(squeezed(label)) for label in draft.unread)
    counts_items = has_count and not (has_text or "passed" in plan.fields or "id" in plan.stated)
    has_grades = plan.labels("passed", "score", "scores", "criteria") or plan.criteria
    if has_grades and not counts_items:
        return
    if not has_text and (counts_items or not _has_sure_id(plan)):
        totals = _totals_of_runs(draft)
        if totals:
            raise questions.only_totals(totals, "" if counts_items else plan.label("id"))
    if any(map(table.filled, plan.grader_errors)):
        return
    # Beside a `label` that we cannot read, a true or false of unknown meaning is not the grade.
    worded = _columns_of_few_words(table)
    for score in plan.scores:
        is_flag = table.content(score.label).is_all_words and score.basis != BY_SETTINGS
        if score.is_graded and not (is_flag and worded) and not counts_items:
            return
    raise questions.no_grade(table, plan, worded)


def _has_sure_id(plan: Plan) -> bool:
    found = meaning(plan.label("id"))
    if "id" in plan.stated or (found and found.rank < LOOSE_NAME):
        return True
    return vocabulary.may_be_item_id(plan.label("id"))


def _totals_of_runs(draft: _Draft) -> list[str]:
    """Columns such as `accuracy`, unless they hold an item's points."""
    totals = []
    for label in filter(vocabulary.is_total, draft.unread):
        cells = list(map(number_in, draft.table.filled(label)))
        is_points = all(cell in range(_LARGEST_GRADE + 1) for cell in cells)
        if not (is_points and len(cells) > 1 and kind_of(label) == "quality"):
            totals.append(label)
    counts_passes = vocabulary.names_any(draft.unread, "passed")
    if not counts_passes and list(map(squeezed, totals)) == ["total"]:
        return []  # it adds up an item's criteria
    return totals


# What names an item


def _take_id(draft: _Draft) -> None:
    table = draft.table
    plan = draft.plan
    if "id" not in plan.stated:
        draft.give("id", _id_candidates(draft))
    # An item is in one group. Under `control` and `treatment` alike, it is in two variants.
    item = plan.label("id") or plan.label("input")
    groups = draft.surest("group")
    if groups and (not item or _determines(table, item, groups[0])):
        draft.give("group", groups)


def _id_candidates(draft: _Draft) -> list[str]:
    """The id column. Several mean that the user must choose, and none that there is no such."""
    table = draft.table
    by_rank = defaultdict(list)
    for label, rank in draft.ranks("id").items():
        if any(table.texts(label)):
            by_rank[rank if rank >= LOOSE_NAME else OWN_NAME].append(label)
    runs = draft.plan.labels(*RUN_FIELDS) + draft.surest("run")[:1]
    named_runs = draft.plan.labels("model", "variant", "run") + draft.surest("run")[:1]
    has_several_runs = any(table.count_distinct(label) > 1 for label in named_runs)
    if by_rank[OWN_NAME]:
        return _among_sure_ids(table, by_rank[OWN_NAME], has_several_runs)

    # A `task` or `name` that covers several inputs is a group of items.
    question = draft.plan.label("input")
    loose = by_rank[LOOSE_NAME]
    if question:
        loose = [label for label in loose if _determines(table, label, question)]
    if loose:
        return [max(loose, key=table.count_distinct)]

    def parts_the_runs(label: str) -> bool:
        """With this as the id, the runs would share no item."""
        return has_several_runs and table.count_distinct(label) == len(table.placed)

    numbers = by_rank[ROW_NUMBER_NAME]
    if numbers and not (question and all(map(parts_the_runs, numbers))):
        return numbers[:1]

    # A first column such as `ticket_id`, if it tells each run's rows apart.
    first = table.labels[0]
    if question or first not in draft.unread or not vocabulary.may_be_item_id(first):
        return []
    runs += filter(vocabulary.names_setting, draft.unread)
    runs += filter(vocabulary.counts_attempts, draft.unread)
    is_unique = _count_rows(*map(table.texts, [first, *runs])) == len(table.placed)
    return [first] if is_unique and all(table.texts(first)) and not parts_the_runs(first) else []


def _among_sure_ids(table: Table, labels: list[str], has_several_runs: bool) -> list[str]:
    """The first one that varies, with any other that would give different items."""
    varying = [label for label in labels if table.count_distinct(label) > 1]
    if not varying:
        return labels[:1]
    first, *others = varying
    is_finest = table.count_distinct(first) == max(map(table.count_distinct, varying))
    is_row_number = _words(table, first) >= {"1", "2"} or _words(table, first) >= {"0", "1"}
    if is_finest and not is_row_number and not has_several_runs:
        return [first]
    candidates = [first]
    for other in others:
        if not (_determines(table, first, other) and _determines(table, other, first)):
            candidates.append(other)
    return candidates


def _tell_items_apart(draft: _Draft) -> None:
    """A run's rows with one id are attempts only if they have the same input and category."""
    table = draft.table
    plan = draft.plan
    if "id" in plan.stated or not plan.labels("id", "input"):
        return
    ids = _item_names(draft)
    if len(set(ids)) == len(ids):
        return
    # A question may be reworded between runs, and between attempts that are numbered.
    numbered = list(filter(vocabulary.counts_attempts, draft.unread))
    if plan.attempts:
        numbered.append(plan.attempts.label)
    runs = run_splitting.run_keys(table, plan)
    keys: list[Hashable] = list(zip(runs, *map(table.texts, numbered), strict=True))
    slips = max(1, _SHARE_OF_SLIPS * len(set(ids)))

    asked_twice = set()
    if "id" in plan.fields and "input" in plan.fields:
        asked_twice = _ids_with_several(ids, keys, table.texts(plan.label("input")))
    if len(asked_twice) > slips:
        plan.question = IdPart(plan.label("input"), None)
        if "group" not in plan.stated and "group" not in plan.fields:
            draft.give("group", [plan.label("id")], "each id has several questions")
        return
    for label in _categories(draft):
        shared = _ids_with_several(ids, keys, table.texts(label))
        if shared:
            # One slip does not rename every item.
            plan.category = IdPart(label, None if len(shared) > 1 else frozenset(shared))
            keys = list(zip(keys, table.texts(label), strict=True))
            break
    if asked_twice:
        asked_twice = _ids_with_several(ids, keys, table.texts(plan.label("input")))
    if asked_twice:
        plan.question = IdPart(plan.label("input"), frozenset(asked_twice))

    if "id" not in plan.fields and not (numbered or plan.labels("error") or plan.pairs):
        # Attempts are made at most items. A few lines that recur open several conversations.
        counts = Counter(zip(keys, ids, strict=True)).values()
        are_few = sum(count > 1 for count in counts) < len(counts) / 2
        plan.repeats_are_items = are_few and max(counts) >= _FEWEST_IN_A_PATTERN


def _categories(draft: _Draft) -> list[str]:
    """The columns that sort every row into a kind of item. Tags may describe one attempt."""
    labels = []
    for label in draft.plan.labels("tags", "case_type"):
        if squeezed(label) not in ("tag", "tags"):
            labels.append(label)
    labels += [each for each in draft.unread if squeezed(each) in vocabulary.PARTS_OF_A_DATASET]
    return [label for label in labels if len(draft.table.filled(label)) == len(draft.table.placed)]


def _ids_with_several(ids: list[str], keys: list[Hashable], texts: list[str]) -> set[str]:
    """The ids that have different texts among the rows of one key."""
    seen = set(zip(ids, keys, map(values.one_line, texts), strict=True))
    counts = Counter((item, key) for item, key, text in seen if text)
    return {item for (item, _), count in counts.items() if count > 1}


def _item_names(draft: _Draft) -> list[str]:
    label = draft.plan.label("id") or draft.plan.label("input")
    if label:
        return draft.table.texts(label)
    return list(map(str, range(len(draft.table.placed))))


def _require_items(draft: _Draft) -> None:
    """Rows with no id and no input may each be the average of a run or a category."""
    table = draft.table
    plan = draft.plan
    if plan.labels("id", "input"):
        return
    scores = plan.labels("score") + [score.label for score in plan.scores]
    has_verdicts = bool(plan.labels("passed", "criteria") or plan.criteria or plan.label_scores)
    has_verdicts = has_verdicts or plan.compares_classes or "passed" in plan.stated
    may_be_means = not has_verdicts and not all(table.content(each).is_binary for each in scores)
    runs = run_splitting.run_keys(table, plan)
    if len(set(runs)) == len(runs):
        if may_be_means and plan.labels("model", "run"):
            found = "has scores but no id or input column, so it seems to have one row per run"
            raise questions.no_items(found, plan.label("run"))
        if len(runs) > 1:
            raise questions.no_items("has one row per run and no items", plan.label("run"))
    kinds = []
    for label in table.labels:
        is_known = field_of(label) in ("tags", "group", "case_type")
        if is_known or vocabulary.KIND_OF_ITEM.fullmatch(squeezed(label)):
            kinds.append(label)
    are_unique = _count_rows(*map(table.texts, kinds + plan.labels(*RUN_FIELDS))) == len(runs)
    if kinds and are_unique and may_be_means and not plan.labels("output", "expected"):
        found = f"has one row for each {' and '.join(kinds)}, so it seems to hold averages"
        raise questions.no_items(found, kinds[0])
    plan.warnings.append(
        "no column holds an id or an input, so items are numbered and runs are compared by row "
        f"order; name one with {how_to_choose('id')}"
    )


# What names a run


def _take_runs(draft: _Draft) -> None:
    table = draft.table
    plan = draft.plan
    _read_dates(draft)
    items = list(zip(run_splitting.run_keys(table, plan), _item_names(draft), strict=True))
    runs = draft.surest("run")
    if runs and _numbers_attempts(draft, runs[0], items):
        plan.attempts = Choice(runs[0], "it counts from 0, with one date and version")
    else:
        draft.give("run", runs)
    if "run" not in plan.fields:
        _take_reruns(draft, items)
    if not plan.is_turned_off("variant"):
        _take_variant_settings(draft)


def _read_dates(draft: _Draft) -> None:
    label = draft.plan.label("date")
    if not label:
        return
    texts = draft.table.texts(label)
    day_first = dates.is_day_first(texts)
    faults = Faults()
    for text, indexes in indexes_by_key(texts).items():
        if values.is_blank(text):
            continue
        try:
            draft.plan.dates[text] = dates.moment(text, day_first)
        except ValueError as error:
            place, _ = draft.table.placed[indexes[0]]
            cause = f"{error}, or leave it out with `--column date=none`"
            faults.add(f"{place}, column {label}", cause)
    faults.raise_problems()


def _numbers_attempts(draft: _Draft, label: str, items: list[tuple[Any, str]]) -> bool:
    """A loop counts from 0, and a history from 1. Raises EvalpagesError when it may be either."""
    texts = draft.table.texts(label)
    by_text = {}
    for text in set(texts):
        counter = _COUNTER.fullmatch(text)
        if not counter:
            return False
        by_text[text] = int(counter[1])
    distinct = set(by_text.values())
    numbers = [by_text[text] for text in texts]
    has_gaps = min(distinct) > 1 or len(distinct) != max(distinct) - min(distinct) + 1
    if has_gaps or label.lower() == "experiment" or _shows_a_change(draft, numbers):
        return False
    if _count_rows(items) == _count_rows(items, numbers):
        return False  # no item comes again
    if min(distinct) == 0:
        return True
    # A history is written one run after another, and never item by item.
    for indexes in indexes_by_key(variant for variant, _ in items).values():
        in_file = [numbers[index] for index in indexes]
        if in_file not in (sorted(in_file), sorted(in_file, reverse=True)):
            raise EvalpagesError(
                f"column {label} may number the attempts at each item, or the runs of a history. "
                f"For attempts, use {how_to_choose('run', 'none')}; for a history, "
                f"`columns: {{run: {label}}}`"
            )
    return False


def _shows_a_change(draft: _Draft, numbers: list[int]) -> bool:
    """Whether another column says that the runs were of different code, or made apart."""
    runs = indexes_by_key(numbers).values()
    for label in draft.plan.labels("version", "commit", "branch"):
        if len({frozenset(draft.table.part(indexes).texts(label)) for indexes in runs}) > 1:
            return True
    moments = run_splitting.moments(draft.table, draft.plan)
    starts: list[datetime] = []
    for indexes in runs:
        starts += sorted(filter(None, (moments[index] for index in indexes)))[:1]
    return bool(starts) and max(starts) - min(starts) > _LONGEST_SITTING


def _take_reruns(draft: _Draft, items: list[tuple[Any, str]]) -> None:
    """Items that recur under another version, commit, branch, date or title are other runs."""
    table = draft.table
    plan = draft.plan
    labels = plan.labels("version", "commit", "branch")
    date_format = _date_format(draft, item_count=len({item for _, item in items}))
    if date_format:
        plan.date_format = date_format
        labels.append(plan.label("date"))
    labels += filter(None, [report_labels.title_column(table)])
    known: list[Sequence[Hashable]] = [items]
    known += map(table.texts, filter(vocabulary.counts_attempts, draft.unread))
    for label in labels:
        names = run_splitting.names_under(table, plan, label)
        if _count_rows(*known, names) > _count_rows(*known):
            plan.run_parts.append(Choice(label, "items recur under its values"))
            known.append(names)


def _date_format(draft: _Draft, item_count: int) -> str | None:
    """How finely the dates tell runs apart, or None when they cannot."""
    known = list(filter(None, run_splitting.moments(draft.table, draft.plan)))
    if len(known) < len(draft.table.placed):
        return None
    # A stamp for a whole run covers most items. One for each row covers a few at most.
    stamp_count = len(set(known))
    is_stamp_per_run = len(known) / stamp_count > max(1, item_count / 2)
    if is_stamp_per_run and stamp_count > len({moment.date() for moment in known}):
        return "%Y-%m-%d %H:%M:%S"
    if is_stamp_per_run or max(known) - min(known) > _LONGEST_SITTING:
        return "%Y-%m-%d"
    return None


def _take_variant_settings(draft: _Draft) -> None:
    """Columns such as `temperature`, without which an item's repeats would be attempts."""
    table = draft.table
    plan = draft.plan
    items: list[Hashable] = []
    items += zip(run_splitting.run_keys(table, plan), _item_names(draft), strict=True)
    if len(set(items)) == len(items):
        return
    for label in filter(vocabulary.names_setting, draft.shown_unread):
        texts = table.texts(label)
        # As when the first of ten attempts is greedy. Two variants would be of like size.
        is_set_for_a_few = len(set(texts)) == 2 and 3 * texts.count("") > 2 * len(texts)
        if squeezed(label) in vocabulary.SAMPLING and is_set_for_a_few:
            continue
        if _count_rows(items, texts) > len(set(items)) and max(map(len, texts)) <= _LONGEST_NAME:
            plan.variant_parts.append(Choice(label, "a setting under whose values items recur"))
            items = list(zip(items, texts, strict=True))
    if plan.variant_parts or plan.pairs:
        return
    for label in draft.unread:
        if vocabulary.counts_attempts(label) or field_of(label) == "run":
            items = list(zip(items, table.texts(label), strict=True))
    found = []
    for label in draft.shown_unread:
        if field_of(label) in (None, "group") and _crosses_items(table.texts(label), items):
            found.append(label)
    for other in found[1:]:
        if not _determines(table, found[0], other):
            choice = how_to_choose("variant", other)
            raise EvalpagesError(
                f"the variant could be {found[0]} or {other}; choose with {choice}"
            )
    if found:
        basis = "each item comes once under each of its values"
        plan.variant_parts.append(Choice(found[0], basis, tuple(found[1:])))


def _crosses_items(texts: list[str], items: Sequence[Hashable]) -> bool:
    """Whether several items each come once under each of the same few values."""
    most = max(Counter(items).values())
    distinct = set(texts)
    if most == 1 or len(items) < 2 * most or len(distinct) != most:
        return False
    if _count_rows(items, texts) < len(items) or all(map(find_verdict, distinct)):
        return False
    for start in (0, 1):
        if distinct == set(map(str, range(start, start + most))):
            return False  # it numbers the attempts
    return "" not in distinct and max(map(len, distinct)) <= _LONGEST_NAME


# Units, and the columns that are left


def _take_units(draft: _Draft) -> None:
    table = draft.table
    plan = draft.plan
    for field in ("cost_usd", "judge_cost_usd"):
        label = plan.label(field)
        if not set(label).isdisjoint("€£¥₹"):  # we have no exchange rates
            advice = f"convert it, or leave it out with {how_to_choose(field, 'none')}"
            cause = f"costs must be in US dollars; {advice}"
            raise EvalpagesError(Problem(cause, where=f"column {label}"))
        if label and "cents" in squeezed(label + plan.stated.get(field, "")):
            plan.fields_in_cents.append(field)
    cost_words = values.key_of(plan.label("cost_usd")).split("_")
    plan.is_cost_estimated = not vocabulary.ESTIMATES.isdisjoint(cost_words)

    label = plan.label("latency_s")
    if label:
        key = plan.stated.get("latency_s", "")
        plan.latency_unit = vocabulary.time_unit(label) or vocabulary.time_unit(key)
        typed = [cell for cell in table.filled(label) if isinstance(cell, str)]
        if not plan.latency_unit and any(OWN_UNIT.search(cell.strip()) for cell in typed):
            plan.latency_unit = "seconds"  # cells such as `850ms` are turned into these

    labels = [*plan.criteria, *(score.label for score in plan.scores if score.is_graded)]
    labels += plan.labels("score", "cost_usd", "latency_s", "judge_cost_usd")
    numbers: set[str] = set()
    for label in labels:
        numbers.update(cell for cell in table.cells(label) if isinstance(cell, str))
    text = "\n".join(numbers - {UNDER_A_CENT})  # our spelling, and not the file's
    shows_comma = _DECIMAL_COMMA.search(text) is not None
    if shows_comma != (_DECIMAL_POINT.search(text) is not None):
        plan.decimal_mark = "," if shows_comma else "."


def _keep_the_rest(draft: _Draft) -> None:
    table = draft.table
    plan = draft.plan
    read = set(plan.criteria)
    for score in plan.scores:
        read.add(score.reason_label or "")
        if not score.may_describe_item:
            read.add(score.label)
    plan.metadata = [label for label in draft.shown_unread if label not in read]
    open_fields = [field for field in vocabulary.RESULT_FIELDS if field not in plan.fields]
    for label in plan.metadata:
        hint = suggestion(values.key_of(label), open_fields, NEAR_MISS)
        if hint and not field_of(label):
            plan.warnings.append(f"{label} is kept as metadata{hint}")
    branch = plan.label("branch")
    if branch and table.count_distinct(branch) > 1 and branch not in table.hidden:
        plan.metadata.append(branch)  # it may describe the items, and then no run keeps it


# What cells show


def _words(table: Table, label: str) -> set[str]:
    return set(table.texts(label)) - {""}


def _mostly_among(table: Table, label: str, known: dict[str, str]) -> bool:
    cells = table.filled(label)
    return sum(plain_word(str(cell)) in known for cell in cells) > len(cells) / 2


def _count_rows(*columns: Sequence[Hashable]) -> int:
    """How many different rows some columns make."""
    return len(set(zip(*columns, strict=True)))


def _determines(table: Table, label: str, other: str) -> bool:
    """Whether rows with the same value under `label` always share the one under `other`."""
    return _count_rows(table.texts(label), table.texts(other)) == table.count_distinct(label)
