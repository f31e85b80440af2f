"""The types of the fields that users write.

A type's `kind` names the function in `parsing.values` that reads it as people write it.
"""

from typing import Annotated

from msgspec import Meta, Struct

# An id, suite, variant or the like: never empty, and a number is taken as typed.
Name = Annotated[str, Meta(min_length=1, extra={"kind": "name"})]
# A list of names, which may be typed as one text with commas.
Names = Annotated[list[str], Meta(extra={"kind": "names"})]
CaseType = Annotated[str, Meta(extra={"kind": "case_type"})]
Layer = Annotated[str, Meta(extra={"kind": "layer"})]
Link = Annotated[str, Meta(extra={"kind": "link"})]
# Numbers that cannot be negative. People type them with units, such as $0.02, 300 ms or 90%.
Amount = Annotated[float, Meta(ge=0, extra={"kind": "amount"})]
Dollars = Annotated[float, Meta(ge=0, extra={"kind": "dollars"})]
Seconds = Annotated[float, Meta(ge=0, extra={"kind": "seconds"})]
Count = Annotated[int, Meta(ge=0)]
Fraction = Annotated[float, Meta(ge=0, le=1, extra={"kind": "fraction"})]


class Record(Struct, kw_only=True, omit_defaults=True):
    """The base of all that users write. Unknown keys go to `metadata` where there is one."""
