"""A closing line such as `2/3 passed`, which is no item but a total to check the items against."""

import re

from evalpages.readers.shapes.rows import Row

_LEAD = r"(?:(?:grand )?totals?|overall|summary|results?|(?:final )?score)\W*"
_PASSES = r"(?:(?:tests|items|questions|cases) )?(?:pass(?:ed|es|ing|\ rate)?|correct)"
_COUNTS = r"(?P<passed>\d{1,9})(?: ?(?:/|of|out of) ?(?P<total>\d{1,9}))?"
_SHARE = r"(?:[ =(,]+[\d.,]+ ?%\)?)?"  # it says the same again
_TALLIES = (
    re.compile(rf"(?i)(?:{_LEAD})?{_COUNTS}{_SHARE} {_PASSES}{_SHARE}\.?"),
    re.compile(rf"(?i)(?:{_LEAD})?{_PASSES}\W+{_COUNTS}{_SHARE}\.?"),
)
TOTALS_KEY = "totals"
"""Where a table's facts keep a tally, as a JSON file would."""


def tally_in(text: str) -> Row | None:
    """The passes that the text states, and out of how many if it says so."""
    for pattern in _TALLIES:
        match = pattern.fullmatch(" ".join(text.replace("*", "").split()))
        if match:
            return {key: int(number) for key, number in match.groupdict().items() if number}
    return None
