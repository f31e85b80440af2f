import random
import re

import pytest

from evalpages.model import patterns
from evalpages.model.patterns import PatternTimeoutError, UserPattern

E_MAIL = [
    r"[\w.+-]+@[\w-]+\.[\w.]+",
    r"\b[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Z|a-z]{2,}\b",
    r"([\w.]+)@(\w+)\.(de|org)",
    r"\S+@\S+",
]


@pytest.fixture(autouse=True)
def short_limit(monkeypatch):
    monkeypatch.setattr(patterns, "SPARE_SECONDS", 0.2)


@pytest.mark.parametrize("pattern", E_MAIL)
def test_an_address_is_found_after_a_very_long_word(pattern):
    assert UserPattern(pattern).spans("ab1" * 17_000 + " b@c.de") == [(51_001, 51_007)]


@pytest.mark.parametrize("pattern", [*E_MAIL, r"[ab]+@|b\.", r"([ab]+)@\1", r"[ab]+?@", r"(a+)*@"])
def test_matches_are_those_of_pythons_own_engine(pattern):
    pieces = random.Random(0)
    ours = UserPattern(pattern)
    for _ in range(500):
        text = "".join(pieces.choices(["a", "B", "@", ".", " ", ".de"], k=14))
        assert ours.spans(text) == [found.span() for found in re.finditer(pattern, text, re.I)]


def test_a_pattern_that_runs_away_is_named():
    with pytest.raises(PatternTimeoutError, match=re.escape("'(a|aa)+$'")):
        UserPattern("(a|aa)+$").is_in("a" * 80 + "!")


@pytest.mark.parametrize(
    "pattern",
    [
        "(?:[)]a{600}){600,}?",
        "(a{600})(?#why){600}",
        "(?x) (a{600}) # twice (\n {6 00}",
        "(" * 17 + "a" + ")+" * 17,
        "a{200000}b{200000}",
    ],
)
def test_repeats_are_counted_however_they_are_written(pattern):
    with pytest.raises(ValueError, match="too large to compile"):
        UserPattern(pattern)


@pytest.mark.parametrize(
    "pattern",
    ["a{1,1000000000}", r"a\{1000000000}", "a[{1000000000}]", r"\w{900}-\w{900}|(a{90}){90}"],
)
def test_large_numbers_that_cost_nothing_are_allowed(pattern):
    assert not UserPattern(pattern).is_in("b")


def test_groups_nested_too_deeply_are_refused():
    with pytest.raises(ValueError, match="too many groups"):
        UserPattern("(" * 5000 + "a" + ")" * 5000)
