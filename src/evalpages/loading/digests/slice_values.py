"""An item's values for the keys that the `slices` setting names."""

from evalpages.model.run import Result
from evalpages.model.text import shorten
from evalpages.parsing import values

_LONGEST = 60  # a slice is named in a table's cell


def slice_values(result: Result, keys: list[str]) -> tuple[tuple[str, str], ...]:
    """Keys match in any spelling. A list puts the item in a slice for each of its values."""
    known = values.with_plain_keys(result.metadata)
    known.setdefault("group", result.group)
    found = []
    for key in keys:
        stated = known.get(values.key_of(key))
        if not isinstance(stated, list):
            stated = [stated]
        for value in stated:
            if value is not None and value != "":
                found.append((key, shorten(values.text(value), _LONGEST)))
    return tuple(dict.fromkeys(found))
