"""The `outcomes` setting, which says what a table's own words for an outcome mean."""

import json

from evalpages.parsing import values
from evalpages.readers.table.rows import Table

_LONGEST_WORD = 60  # a longer text is an answer or a reason


def with_known_words(table: Table, labels: list[str], outcomes: dict[str, str]) -> Table:
    """The table with our word in front of each of the user's, which stays as the reason."""
    if not outcomes or not labels:
        return table
    meanings = {_plain(word): outcome for word, outcome in outcomes.items()}
    rows = []
    for _, row in table.placed:
        known = {}
        for label in labels:
            text = str(row.get(label))
            outcome = meanings.get(_plain(text)) or meanings.get(_plain(_word_of(text)))
            if outcome:
                known[label] = f"{outcome}: {text}"
        rows.append(row | known)
    return table.with_rows(rows)


def _plain(word: str) -> str:
    return values.key_of(word[:_LONGEST_WORD]) or word.strip()  # an emoji has no letters


def _word_of(text: str) -> str:
    return text.partition(":")[0].strip()


def how_to_map(cell: object) -> str:
    """The end of a message about an outcome that is not known."""
    word = _word_of(str(cell))
    if len(word) > _LONGEST_WORD:
        word = "WORD"
    return f"say what it means with `outcomes: {{{json.dumps(word, ensure_ascii=False)}: failed}}`"
