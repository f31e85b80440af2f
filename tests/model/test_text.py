import pytest

from evalpages.model.text import shorten, without_colours


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\x1b[1;31mFAILED\x1b[0m test_sum", "FAILED test_sum"),
        ("\x1b[01;31m\x1b[Kmatch\x1b[m\x1b[K", "match"),  # as grep writes it
        ("rows[0m] and [31m", "rows[0m] and [31m"),
    ],
)
def test_only_a_terminals_codes_are_removed(text, expected):
    assert without_colours(text) == expected


def test_an_excerpt_is_one_line_within_its_length():
    assert shorten("one\n  two", 7) == "one two"
    assert shorten("\x1b[32mone\x1b[0m two three", 9) == "one two…"
