"""Judgments of which of two answers is better, and what the sides' names say of their roles."""

import re
from collections.abc import Collection, Sequence
from typing import Literal

from msgspec import Struct

from evalpages.model.run import Preference, Winner
from evalpages.model.withheld import text_hash

WIN_RATE_PREFIX = "win rate of "  # with a side's name, the score that grading gives an attempt
WORTH_TO_B: dict[Winner, float] = {"a": 0.0, "tie": 0.5, "b": 1.0}

_BASELINE_WORDS = {"baseline", "control", "old", "before", "prod", "production", "reference"}
_CANDIDATE_WORDS = {"candidate", "challenger", "treatment", "new", "after", "ours", "proposed"}
_VERSION = re.compile(r"(?i)(.*(?<![a-z])v)(\d+(?:\.\d+)*)")


class Judgment(Struct, array_like=True, gc=False):
    """One judge's choice between two sides on one item, as a digest keeps it."""

    item: str
    a: str
    b: str
    winner: Winner
    first: Literal["a", "b"] | None
    human: Winner | None
    judge: str
    """The judge's name; empty where there is only one."""


def choices(preference: Preference) -> dict[str, Winner]:
    """Each judge's choice, by its name. There is none where a side meets itself."""
    if preference.a == preference.b:
        return {}
    if preference.winner:
        return {"": preference.winner}
    return preference.judges


def baseline_among(preferences: Sequence[tuple[str, Preference]], stated: str | None) -> str | None:
    """The side to beat, given each item with its preference. None where nothing says which."""
    sides: set[str] = set()
    first_listed: dict[str, str] = {}
    for item, preference in preferences:
        sides.update((preference.a, preference.b))
        first_listed.setdefault(item, preference.a)
    if stated:
        for side in sorted(sides):
            if side.casefold() == stated.casefold() or side.endswith(side_hash(stated)):
                return side
        return None
    named = _baseline_by_name(sides)
    if named or len(sides) != 2 or any(preference.unordered for _, preference in preferences):
        return named
    # Where the sides are shuffled, being `a` says nothing.
    openers = set(first_listed.values())
    return openers.pop() if len(openers) == 1 else None


def side_hash(name: str) -> str:
    """What is left of a side's name where it is withheld."""
    return text_hash(name.casefold())


def _baseline_by_name(sides: Collection[str]) -> str | None:
    baselines = [side for side in sides if _has_word(side, _BASELINE_WORDS)]
    others = [side for side in sides if not _has_word(side, _CANDIDATE_WORDS)]
    if len(baselines) == 1 and baselines[0] in others:
        return baselines[0]
    if len(sides) != 2:
        return None
    if len(others) == 1:
        return others[0]
    one, other = map(_VERSION.fullmatch, sorted(sides))
    if one and other and one[1] == other[1]:
        return min(one, other, key=lambda match: list(map(int, match[2].split("."))))[0]
    return None


def _has_word(name: str, words: set[str]) -> bool:
    return not words.isdisjoint(re.findall("[a-z]+", name.lower()))
