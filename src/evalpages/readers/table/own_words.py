"""The `outcomes` setting, which says what a table's own words for an outcome mean."""

import json

from evalpages.parsing import values
from evalpages.readers.shapes.rows import Table

_LONGEST_WORD = 60  # a longer text is an answer or a reason
# Only for the example in a message, which the user checks.
_SOUNDS_GOOD = {"safe", "good", "great", "excellent", "acceptable", "valid", "relevant", "grounded"}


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


def how_to_map(*cells: object) -> str:
    """The end of a message about outcomes that are not known, with a guess at each."""
    guesses = []
    for word in dict.fromkeys(_word_of(str(cell)) for cell in cells):
        guess = "passed" if values.key_of(word) in _SOUNDS_GOOD else "failed"
        quoted = json.dumps(word if len(word) <= _LONGEST_WORD else "WORD", ensure_ascii=False)
        guesses.append(f"{quoted}: {guess}")
    what = "it means" if len(guesses) == 1 else "its words mean"
    return f"say what {what} with `outcomes: {{{', '.join(guesses)}}}`"
