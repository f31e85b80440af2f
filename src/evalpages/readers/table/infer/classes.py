"""Is the table a classifier's, with true labels and the columns that predict them?

Names say which side a column is on, and the cells must bear the pair out.
"""

import re
from collections import Counter, defaultdict
from itertools import product

from evalpages.model import classes
from evalpages.model.errors import EvalpagesError
from evalpages.parsing.values import key_of
from evalpages.readers.table import vocabulary
from evalpages.readers.table.cell_reading import respelled
from evalpages.readers.table.infer.draft import PlanDraft, is_graded_yes_or_no
from evalpages.readers.table.plan import BY_SETTINGS, LabelPair, Plan, how_to_choose
from evalpages.readers.table.table import Table, number_in
from evalpages.readers.table.vocabulary import (
    BY_ENDING,
    LOOSE_NAME,
    Meaning,
    field_of,
    meaning,
    squeezed,
)

_TRUTH_WORDS = {
    *("true", "truth", "gt", "gold", "golden", "expected", "actual", "target", "reference"),
    *("should", "human", "annotated", "correct"),
}
_PREDICTION_WORDS = {"pred", "preds", "predict", "predicted", "prediction", "predictions", "guess"}
# These say who gave a label. Beside `label` or a shared word, they mark the prediction.
_SYSTEM_WORDS = {"model", "llm", "ai", "gpt", "output", "detected", "assigned", "classified"}
_CLASS_WORDS = {"label", "labels", "class", "classification", "intent", "category", "sentiment"}
_BARE_TRUTH = re.compile("labels?|class|y|ytest")
_BARE_PREDICTION = re.compile("top1(label|class)?|yhat|(was|is|did)?(block|flagg?|refuse?)(ed)?")
_SHOULD_PASS = re.compile("(should|expected)pass")
# Such a column says something about a label, and is none.
_ASIDE = re.compile(r"conf(idence)?|prob\w*|scores?|logits?|reason\w*|raw|tokens|count|len(gth)?")
# Of two classes, the one that is coded as 0.
_NOTHING_FOUND = re.compile(r"normal|benign|safe|clean|ham|legit(imate)?|neg(ative)?|no[nt]?_.+")
_NUMBERED_CLASS = re.compile(r"(?:label|class)_?(\d+)")  # as a model with no class names writes
_FEWEST_EACH_SIDE = 5  # fewer may fall on one side of a threshold by chance
_FEW_CLASSES = 20  # so few need not recur in a small table
_LONGEST_STEM = 5  # letters; enough for `should_refuse` to meet `refusal`


def take_classes(draft: PlanDraft) -> None:
    """Find the columns of true and predicted labels.

    One pair of a true and a predicted label is `expected` and `output`. Several are scores.
    """
    plan = draft.plan
    verdicts = {*plan.labels("passed"), *draft.ranks("passed"), *draft.ranks("criteria")}
    try:
        pairs = _find_label_pairs(draft.table, plan)
        if not pairs and not verdicts and not _has_graded_score(draft):
            plan.spellings = _respellings(draft.table, plan)
            draft.table = respelled(draft.table, plan.spellings)
            pairs = _find_label_pairs(draft.table, plan) if plan.spellings else []
    except EvalpagesError:
        if verdicts:
            return  # the answer would change no verdict
        raise
    if len(pairs) > 1:
        plan.label_scores = _by_score_name(pairs)
        return
    for pair in pairs:
        sides = {"expected": pair.truth, "output": pair.prediction}
        texts = {label for field in sides for label in draft.surest(field)[:1]}
        is_graded = not verdicts <= set(sides.values())
        if is_graded and not texts <= set(sides.values()):
            return  # the verdict is of other answers than these
        plan.classes = pair
        plan.are_named_as_classes = _says_classes(pair)
        for field, label in sides.items():
            if field not in plan.stated:
                draft.give(field, [label], pair.basis)


def _has_graded_score(draft: PlanDraft) -> bool:
    """Whether a score is chosen, or is 0 or 1. Any other may be the classifier's confidence."""
    is_binary = any(draft.table.content(label).is_binary for label in draft.surest("score"))
    return is_binary or "score" in draft.plan.fields or draft.settings.pass_score is not None


def compare_classes(draft: PlanDraft) -> None:
    """Let the labels grade the rows, unless there is a verdict or a score that serves as one."""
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
    checks = [label for label in draft.shown_unread if is_graded_yes_or_no(draft.table, label)]
    if len(checks) > 1:
        return  # the table grades several things, and the labels are only one of them
    if is_status:
        plan.status = None
        del plan.fields["passed"]
    plan.compares_classes = plan.classes is not None
    # What stands before the predictions came with the dataset, as a review's stars do.
    pairs = [plan.classes] if plan.classes else plan.label_scores.values()
    first = min(draft.table.labels.index(pair.prediction) for pair in pairs)
    draft.descriptive = draft.table.labels[:first]
    for pair in pairs:
        draft.descriptive += _probability_columns(draft.table, pair.prediction)
    if score in draft.descriptive and "score" not in plan.stated:
        del plan.fields["score"]


def take_classified_text(draft: PlanDraft) -> None:
    """Read a `text` beside a pair of labels as the input. Elsewhere it may be an answer."""
    plan = draft.plan
    if draft.descriptive is not None and "input" not in plan.fields and "input" not in plan.stated:
        texts = draft.table.labels_like(vocabulary.CLASSIFIED_TEXT)
        draft.give("input", [label for label in texts if label in draft.shown_unread][:1])


# Finding the pairs of a true and a predicted label


def _find_label_pairs(table: Table, plan: Plan) -> list[LabelPair]:
    """The pairs that the settings choose, or else all that the names and cells show."""
    truths, predictions, others = _candidate_columns(table, plan)
    if plan.labels("expected") and plan.labels("output"):
        is_pair = _hold_same_classes(table, truths[0], predictions[0])
        return [LabelPair(truths[0], predictions[0], BY_SETTINGS)] if is_pair else []
    pairs = []
    for prediction in predictions:
        pairs += _truth_of(table, prediction, truths, [] if plan.labels("expected") else others)
    if not pairs and not plan.labels("output"):
        for truth in truths:
            pairs += _prediction_of(table, truth, others)
    return pairs


def _by_score_name(pairs: list[LabelPair]) -> dict[str, LabelPair]:
    """Each pair by the name of its score: what is predicted or, where that recurs, by whom."""
    subjects = ["_".join(_subject_of(pair.truth)) or pair.truth for pair in pairs]
    by_name = {}
    for subject, pair in zip(subjects, pairs, strict=True):
        by_name[subject if subjects.count(subject) == 1 else pair.prediction] = pair
    return by_name


def _respellings(table: Table, plan: Plan) -> dict[str, dict[str, str]]:
    """The truth's spelling of each prediction, where one has numbers and the other words.

    Raises EvalpagesError where the words do not say which number is theirs.
    """
    truths, predictions, _ = _candidate_columns(table, plan)
    # A `flag` or a `refused` may be about something else, so it is tried last and asks nothing.
    unsure = [label for label in predictions if _BARE_PREDICTION.fullmatch(squeezed(label))]
    predictions.sort(key=lambda label: label in unsure)
    for prediction, truth in product(predictions, truths):
        if not _says_classes(LabelPair(truth, prediction)):
            continue
        coded, worded = truth, prediction
        if _has_telling_labels(table, truth):
            coded, worded = prediction, truth
        if not _holds_codes(table, coded) or not _holds_class_names(table, worded):
            continue
        if worded == truth and _spells_out(table, truth, prediction):
            continue
        codes = _codes_of_words(table, worded, coded)
        if not codes and prediction in unsure:
            continue
        if not codes:
            raise EvalpagesError(
                f"{coded} has its classes as numbers and {worded} as words, and nothing says "
                "which is which; write them in the same way in both columns"
            )
        if worded == prediction:
            return {prediction: {classes.plain_label(word): codes[word] for word in codes}}
        return {prediction: {code: word for word, code in codes.items()}}
    return {}


def _probability_columns(table: Table, prediction: str) -> list[str]:
    """The columns whose numbers give a prediction of two classes by a threshold.

    They grade nothing.
    """
    if len(_classes_in(table, prediction)) != 2:
        return []
    predicted = list(map(classes.plain_label, table.texts(prediction)))
    found = []
    for label in table.labels:
        if not table.content(label).has_fractions:
            continue
        by_class = defaultdict(list)
        for name, number in zip(predicted, map(number_in, table.cells(label)), strict=True):
            if name and number is not None:
                by_class[name].append(number)
        sides = sorted(by_class.values(), key=min)
        is_enough = len(sides) == 2 and min(map(len, sides)) >= _FEWEST_EACH_SIDE
        if is_enough and max(sides[0]) <= min(sides[1]) < max(sides[1]):
            found.append(label)
    return found


def _holds_codes(table: Table, label: str) -> bool:
    codes = _classes_in(table, label)
    return 0 < len(codes) <= _FEW_CLASSES and all(code.lstrip("-").isdecimal() for code in codes)


def _holds_class_names(table: Table, label: str) -> bool:
    names = _classes_in(table, label)
    if any(map(classes.is_number, names)) or len(names) > len(table.placed) / 2:
        return False
    return classes.could_be_labels(set(table.texts(label)))


def _spells_out(table: Table, label: str, prediction: str) -> bool:
    """Whether a bare `label` after the prediction only gives each predicted number its name."""
    is_after = table.labels.index(label) > table.labels.index(prediction)
    pairs = set(zip(table.texts(label), table.texts(prediction), strict=True))
    is_copy = len(pairs) == table.count_distinct(label) == table.count_distinct(prediction)
    return is_after and is_copy and _BARE_TRUTH.fullmatch(squeezed(label)) is not None


def _codes_of_words(table: Table, worded: str, coded: str) -> dict[str, str]:
    """Each word's number, if the words say it. The best fit would flatter a broken classifier."""
    words = sorted(filter(classes.plain_label, set(table.texts(worded))))
    numbered = {word: _NUMBERED_CLASS.fullmatch(key_of(word)) for word in words}
    if all(numbered.values()):
        return {word: match[1] for word, match in numbered.items() if match}
    if len(_classes_in(table, worded)) != 2 or _classes_in(table, coded) != {
        classes.NO,
        classes.YES,
    }:
        return {}
    codes = {}
    for word in words:
        codes[word] = classes.NO if _NOTHING_FOUND.fullmatch(key_of(word)) else classes.YES
    # Some datasets code the harmless class as 1, so the rows must agree more than by chance.
    numbers = map(classes.plain_label, table.texts(coded))
    counts = Counter(zip(map(codes.get, table.texts(worded)), numbers, strict=True))
    agreeing = counts[classes.NO, classes.NO] * counts[classes.YES, classes.YES]
    differing = counts[classes.NO, classes.YES] * counts[classes.YES, classes.NO]
    return codes if agreeing > differing else {}


def _candidate_columns(table: Table, plan: Plan) -> tuple[list[str], list[str], list[str]]:
    """The columns named as truths, those named as predictions, and others that may hold labels."""
    if plan.is_turned_off("expected") or plan.is_turned_off("output"):
        return [], [], []
    free = []
    for label in plan.unread(table.labels):
        if label not in table.hidden and _may_hold_labels(label):
            free.append(label)
    predictions = plan.labels("output") or list(filter(_names_prediction, free))
    if not predictions and table.labels_like(_SHOULD_PASS):
        predictions = [label for label in plan.unread(table.labels) if _says_let_through(label)]
    free = [label for label in free if label not in predictions]
    truths = plan.labels("expected") or [label for label in free if _names_truth(table, label)]
    others = [label for label in free if label not in truths]
    return truths, predictions, others


def _says_let_through(label: str) -> bool:
    """Whether a name such as `system_passed`, beside `should_pass`, says what a filter did."""
    words = _name_words(label)
    is_aspect = meaning(label) == Meaning("passed", BY_ENDING)
    return is_aspect and words[-1] in ("pass", "passed") and words[0] not in _TRUTH_WORDS


def _may_hold_labels(label: str) -> bool:
    found = meaning(label)
    if found and found.field == "passed":
        return found.rank == LOOSE_NAME or _name_words(label)[0] in _TRUTH_WORDS - {"correct"}
    if found and found.field not in ("expected", "output", "tags", "human_passed"):
        return False
    return not any(map(_ASIDE.fullmatch, _name_words(label)))


def _names_prediction(label: str) -> bool:
    words = set(_name_words(label))
    return bool(words & _PREDICTION_WORDS or _BARE_PREDICTION.fullmatch(squeezed(label)))


def _names_truth(table: Table, label: str) -> bool:
    if field_of(label) == "human_passed" and table.content(label).says_pass_or_fail:
        return False  # a person's check of the grader
    if field_of(label) == "expected" or _BARE_TRUTH.fullmatch(squeezed(label)):
        return True
    return not _TRUTH_WORDS.isdisjoint(_name_words(label))


def _truth_of(
    table: Table, prediction: str, truths: list[str], others: list[str]
) -> list[LabelPair]:
    """The likeliest truth: by a word that the two share, by its name, or by its cells alone."""
    sharing = [label for label in truths + others if _share_a_word(label, prediction)]
    unnamed = [label for label in others if _has_telling_labels(table, label)]
    if _BARE_PREDICTION.fullmatch(squeezed(prediction)):
        sharing = [label for label in sharing if label in truths]  # not `block_list`
    surest = [label for label in sharing if label in truths]
    for candidates in (surest, sharing, truths, unnamed):
        fitting = [label for label in candidates if _hold_same_classes(table, label, prediction)]
        if fitting:
            return [LabelPair(_sole_column(table, fitting, "expected"), prediction)]
    return []


def _prediction_of(table: Table, truth: str, others: list[str]) -> list[LabelPair]:
    """A truth's predictions where no name says so: the answer, a namesake, or any other."""
    answers = vocabulary.labels_for(others, "output")
    if squeezed(truth) != "actual":  # beside `expected`, that is the answer
        answers += [label for label in table.labels if squeezed(label) == "actual"]
    by_system = [label for label in others if not _SYSTEM_WORDS.isdisjoint(_name_words(label))]
    twins = [label for label in table.labels if label != truth and _is_actual_of(label, truth)]
    sharing = [label for label in others if _share_a_word(label, truth)]
    if not _has_telling_labels(table, truth):
        by_system = [
            label for label in by_system if not _CLASS_WORDS.isdisjoint(_name_words(label))
        ]
        others = []
    # A copy of the truth, such as `category` or `label_name`, would pass every item.
    rest = [label for label in others if _is_unlike(table, label, truth)]
    if _BARE_TRUTH.fullmatch(squeezed(truth)):
        sharing = [label for label in sharing if _is_unlike(table, label, truth)]
    if vocabulary.names_any(table.labels, "output"):
        rest = []
    for candidates in (twins, answers, by_system, sharing, rest):
        fitting = [
            label
            for label in candidates
            if label != truth and _hold_same_classes(table, truth, label)
        ]
        if fitting and candidates is answers:
            return [LabelPair(truth, fitting[0])]
        if fitting:
            return [LabelPair(truth, label) for label in fitting]
    return []


def _hold_same_classes(table: Table, truth: str, prediction: str) -> bool:
    """Whether two columns hold labels of one small set."""
    truths, predictions = table.texts(truth), table.texts(prediction)
    if not classes.could_be_labels(set(truths)):
        return False
    share = classes.known_share(truths, predictions)
    if not _says_classes(LabelPair(truth, prediction)):
        return share > 0.5 and classes.is_closed_set(truths)
    if len(_classes_in(table, truth)) > max(_FEW_CLASSES, len(truths) / 3):
        return False  # short answers, which many datasets call a `label`
    if _has_fractions(table, truth):
        return False  # measurements
    if _has_fractions(table, prediction):
        return share > 0.9  # probabilities, of which many may be 0 or 1
    # A classifier that has broken down is still one.
    return share > 0.5 or (share > 0 and classes.is_closed_set(predictions))


def _says_classes(pair: LabelPair) -> bool:
    """Whether the names alone say that these are classes, so that a few rows are enough."""
    words = {*_name_words(pair.truth), *_name_words(pair.prediction)}
    return "should" in words or not words.isdisjoint(_CLASS_WORDS)


def _sole_column(table: Table, labels: list[str], field: str) -> str:
    """The one column, or the first of some that agree. Raises EvalpagesError where they do not."""
    first, *rivals = labels
    for rival in rivals:
        if _is_unlike(table, rival, first):
            choice = how_to_choose(field, rival)
            raise EvalpagesError(
                f"the true label could be {first} or {rival}; choose with {choice}"
            )
    return first


def _is_unlike(table: Table, label: str, other: str) -> bool:
    return False in map(classes.is_right, table.texts(other), table.texts(label))


def _has_telling_labels(table: Table, label: str) -> bool:
    """Whether a column's labels are words.

    Any two columns of true and false, or of small numbers, look like a pair.
    """
    return not all(map(classes.is_number, _classes_in(table, label)))


def _has_fractions(table: Table, label: str) -> bool:
    return any("." in each and classes.is_number(each) for each in _classes_in(table, label))


def _classes_in(table: Table, label: str) -> set[str]:
    return set(map(classes.plain_label, set(table.texts(label)))) - {""}


def _is_actual_of(label: str, truth: str) -> bool:
    """Whether a name is a truth's counterpart, as `actual_intent` is of `expected_intent`."""
    return "actual" in _name_words(label) and _share_a_word(label, truth)


def _share_a_word(label: str, other: str) -> bool:
    stems = {word[:_LONGEST_STEM] for word in _subject_of(label)}
    return any(word[:_LONGEST_STEM] in stems for word in _subject_of(other))


def _subject_of(label: str) -> list[str]:
    """The words of a name that say what is predicted: `topic`, of `true_topic`."""
    sides = _TRUTH_WORDS | _PREDICTION_WORDS | {"is", "was", "ground"}
    return [word for word in _name_words(label) if word not in sides]


def _name_words(label: str) -> list[str]:
    return key_of(label).split("_")
