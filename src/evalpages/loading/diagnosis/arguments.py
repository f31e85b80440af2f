"""How a call's arguments differ from the expected ones. Those not expected are not compared."""

import json
from typing import Any, NamedTuple

from evalpages.masking.secrets import MASK
from evalpages.model.text import shorten

# Two values must leave room for the words around them in what went wrong.
_VALUE_CHARS = 60
_ABSENT = object()


class Mismatch(NamedTuple):
    """One value that is not the expected one."""

    path: str
    """Such as `flights[0].date`."""
    given: Any
    expected: Any
    is_slight: bool = False
    """Only a list's order, or a number written as text, which many tools do not mind."""

    @property
    def is_absent(self) -> bool:
        """Whether the call lacks the argument altogether."""
        return self.given is _ABSENT

    def words(self) -> str:
        """The mismatch in words, as they follow "Called refund"."""
        name = self.path or "arguments"
        if self.is_absent:
            return f"without {name}, expected {shown(self.expected)}"
        are_lists = isinstance(self.given, list) and isinstance(self.expected, list)
        if are_lists and not self.is_slight:
            return _list_words(name, self.given, self.expected)
        return f"with {name} {shown(self.given)}, expected {shown(self.expected)}"


def mismatches(given: Any, expected: Any, path: str = "") -> list[Mismatch]:
    """Every expected value that the given arguments lack or have otherwise."""
    if expected == MASK or (expected is None and (not path or given is _ABSENT)):
        return []
    if isinstance(expected, dict) and not path and given is None:
        given = {}
    if isinstance(given, dict) and isinstance(expected, dict):
        found = []
        for key, value in expected.items():
            inner = f"{path}.{key}" if path else key
            found += mismatches(given.get(key, _ABSENT), value, inner)
        return found
    if isinstance(given, list) and isinstance(expected, list):
        return _list_mismatches(given, expected, path)
    if given == expected:
        return []
    return [Mismatch(path, given, expected, is_slight=str(given) == str(expected))]


def shown(value: Any) -> str:
    """A value in a sentence: text in quotes, and nothing long."""
    if isinstance(value, str):
        return f'"{shorten(value, _VALUE_CHARS)}"'
    return shorten(json.dumps(value, ensure_ascii=False), _VALUE_CHARS)


def _list_mismatches(given: list[Any], expected: list[Any], path: str) -> list[Mismatch]:
    if len(given) != len(expected):
        return [Mismatch(path, given, expected)]
    found = []
    for index, pair in enumerate(zip(given, expected, strict=True)):
        found += mismatches(*pair, f"{path}[{index}]")
    if found and sorted(map(_canonical, given)) == sorted(map(_canonical, expected)):
        return [Mismatch(path, given, expected, is_slight=True)]
    return found


def _canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def _list_words(name: str, given: list[Any], expected: list[Any]) -> str:
    """How two lists differ, in words. Long ones would be cut, so only what one lacks is named."""
    if any(isinstance(entry, dict | list) for entry in given + expected):
        return f"with {len(given)} {name}, expected {len(expected)}"
    in_both = set(given) & set(expected)
    lacking = [entry for entry in expected if entry not in in_both]
    surplus = [entry for entry in given if entry not in in_both]
    if lacking and not surplus:
        return f"without {shown(lacking[0])} in {name}"
    if surplus and not lacking:
        return f"with an unexpected {shown(surplus[0])} in {name}"
    return f"with {name} {shown(given)}, expected {shown(expected)}"
