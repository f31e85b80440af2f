"""What names an item, and are the rows that share a name attempts at one item?"""

from collections import Counter, defaultdict
from collections.abc import Hashable

from evalpages.parsing import values
from evalpages.readers.table import questions, run_splitting, vocabulary
from evalpages.readers.table.infer.draft import (
    FEWEST_IN_A_PATTERN,
    PlanDraft,
    count_distinct_rows,
    determines,
    distinct_texts,
    item_names,
)
from evalpages.readers.table.plan import IdPart, how_to_choose
from evalpages.readers.table.table import Table
from evalpages.readers.table.vocabulary import (
    LOOSE_NAME,
    OWN_NAME,
    ROW_NUMBER_NAME,
    RUN_FIELDS,
    field_of,
    squeezed,
)

_SHARE_OF_SLIPS = 0.1  # of the ids


def take_id(draft: PlanDraft) -> None:
    """Find the column that names each item, and the one that groups items."""
    table = draft.table
    plan = draft.plan
    if "id" not in plan.stated:
        draft.give("id", _id_candidates(draft))
    # An item is in one group. Under `control` and `treatment` alike, it is in two variants.
    item = plan.label("id") or plan.label("input")
    groups = draft.surest("group")
    if groups and (not item or determines(table, item, groups[0])):
        draft.give("group", groups)


def _id_candidates(draft: PlanDraft) -> list[str]:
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
        loose = [label for label in loose if determines(table, label, question)]
    if loose:
        return [max(loose, key=table.count_distinct)]

    def parts_the_runs(label: str) -> bool:
        """Whether the runs would share no item, with this column as the id."""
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
    is_unique = count_distinct_rows(*map(table.texts, [first, *runs])) == len(table.placed)
    return [first] if is_unique and all(table.texts(first)) and not parts_the_runs(first) else []


def _among_sure_ids(table: Table, labels: list[str], has_several_runs: bool) -> list[str]:
    """The first one that varies, with any other that would give different items."""
    varying = [label for label in labels if table.count_distinct(label) > 1]
    if not varying:
        return labels[:1]
    first, *others = varying
    is_finest = table.count_distinct(first) == max(map(table.count_distinct, varying))
    is_row_number = distinct_texts(table, first) >= {"1", "2"} or distinct_texts(table, first) >= {
        "0",
        "1",
    }
    if is_finest and not is_row_number and not has_several_runs:
        return [first]
    candidates = [first]
    for other in others:
        if not (determines(table, first, other) and determines(table, other, first)):
            candidates.append(other)
    return candidates


def tell_items_apart(draft: PlanDraft) -> None:
    """Add the question or the category to the ids that several items share.

    A run's rows with one id are attempts only if they have the same input and category.
    """
    table = draft.table
    plan = draft.plan
    if "id" in plan.stated or not plan.labels("id", "input"):
        return
    ids = item_names(draft)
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

    if "id" not in plan.fields and not (numbered or plan.labels("error") or plan.preferences):
        # Attempts are made at most items. A few lines that recur open several conversations.
        counts = Counter(zip(keys, ids, strict=True)).values()
        are_few = sum(count > 1 for count in counts) < len(counts) / 2
        plan.repeats_are_items = are_few and max(counts) >= FEWEST_IN_A_PATTERN


def _categories(draft: PlanDraft) -> list[str]:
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


def require_items(draft: PlanDraft) -> None:
    """Refuse a table whose rows seem to be averages, and warn where only their order names items.

    Rows with no id and no input may each be the average of a run or a category.
    """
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
    are_unique = count_distinct_rows(*map(table.texts, kinds + plan.labels(*RUN_FIELDS))) == len(
        runs
    )
    if kinds and are_unique and may_be_means and not plan.labels("output", "expected"):
        found = f"has one row for each {' and '.join(kinds)}, so it seems to hold averages"
        raise questions.no_items(found, kinds[0])
    plan.warnings.append(
        "no column holds an id or an input, so items are numbered and runs are compared by row "
        f"order; name one with {how_to_choose('id')}"
    )
