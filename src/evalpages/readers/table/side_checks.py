"""A check of one side of an answer, such as `refusal_correct`, is no grade for the whole."""

import re

from evalpages.parsing.values import key_of
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.infer import is_score_column
from evalpages.readers.table.vocabulary import BY_ENDING, Meaning, meaning

_SIDE = re.compile(r"(.*_)?(refusal|abstention|abstain|citations?|routing|schema|json|loop)_\w+")


def drop_side_checks(columns: Columns, has_pass_mark: bool) -> None:
    """Beside other scores it is one more, and gives no pass rate."""
    if columns.rivals:
        return
    for field in ("passed", "score"):
        label = columns.labels.get(field)
        if label is None or field in columns.stated or (field == "score" and has_pass_mark):
            continue
        if meaning(label) != Meaning(field, BY_ENDING) or not _SIDE.fullmatch(key_of(label)):
            continue
        if any(is_score_column(columns.table, other) for other in columns.shown_unread):
            del columns.labels[field]
