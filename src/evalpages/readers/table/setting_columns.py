"""Finds the columns, such as `temperature`, that make repeats of an item different variants."""

from collections import Counter
from collections.abc import Hashable, Sequence

from evalpages.model.errors import EvalpagesError
from evalpages.readers.table import vocabulary
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.id_column import determines
from evalpages.readers.table.plan import how_to_choose
from evalpages.readers.table.vocabulary import find_verdict

_LONGEST_VALUE = 40  # a longer text is an answer or a reason, and no name for a variant
_SAMPLING = ("temperature", "temp", "topp", "topk")  # these may vary among one system's attempts


def setting_columns(columns: Columns, items: Sequence[Hashable]) -> list[str]:
    """`items` has each row's run and id. Without these columns, repeats would be attempts."""
    if "variant" in columns.stated and "variant" not in columns.labels:
        return []  # the user has turned variants off
    table = columns.table
    found = []
    for label in filter(vocabulary.names_setting, columns.shown_unread):
        texts = table.texts(label)
        if vocabulary.squeezed(label) in _SAMPLING and _is_set_for_a_few(texts):
            continue
        finer = list(zip(items, texts, strict=True))
        if len(set(finer)) > len(set(items)) and max(map(len, texts)) <= _LONGEST_VALUE:
            found.append(label)
            items = finer
    if found:
        return found
    for label in columns.unread:
        if vocabulary.counts_attempts(label) or vocabulary.field_of(label) == "run":
            items = list(zip(items, table.texts(label), strict=True))
    for label in columns.shown_unread:
        is_free = vocabulary.field_of(label) in (None, "group")
        if is_free and _crosses_items(table.texts(label), items):
            found.append(label)
    for other in found[1:]:
        if not determines(table, found[0], other):
            raise EvalpagesError(
                f"the variant could be {found[0]} or {other}; choose with "
                f"{how_to_choose('variant', other)}"
            )
    return found[:1]


def _is_set_for_a_few(texts: list[str]) -> bool:
    """As when the first of ten attempts is greedy. Two variants would be of like size."""
    blanks = texts.count("")
    return len(set(texts)) == 2 and blanks > 2 * (len(texts) - blanks)


def _crosses_items(texts: list[str], items: Sequence[Hashable]) -> bool:
    """Whether several items each come once under each of the same few values."""
    most = max(Counter(items).values())
    distinct = set(texts)
    if most == 1 or len(items) < 2 * most or len(distinct) != most:
        return False
    if len(set(zip(items, texts, strict=True))) < len(items):
        return False
    for start in (0, 1):
        if distinct == set(map(str, range(start, start + most))):
            return False  # it numbers the attempts
    if all(map(find_verdict, distinct)):
        return False
    return "" not in distinct and max(map(len, distinct)) <= _LONGEST_VALUE
