import pytest

from evalpages.parsing import values


@pytest.mark.parametrize(
    ("read", "written", "expected"),
    [
        (values.key_of, " Latency (ms)", "latency_ms"),
        (values.key_of, "costUsd", "cost_usd"),
        (values.name, " 007 ", "007"),
        (values.names, "a, b; a\nc", ["a", "b", "c"]),
        (values.names, "['a', 'b']", ["a", "b"]),
        (values.boolean, " PASS ", True),
        (values.boolean, "FALSCH", False),
        (values.number, "0,028", 0.028),
        (values.number, "1.234,5", 1234.5),
        (values.number, "1,234.5", 1234.5),
        (values.number, "1\N{NO-BREAK SPACE}234", 1234),
        (values.number, "０．５", 0.5),
        (values.count, "1,234", 1234),
        (values.count, "12.0", 12),
        (values.dollars, "$0.03", 0.03),
        (values.seconds, "250 ms", 0.25),
        (values.seconds, "0:01:02.5", 62.5),
        (values.seconds, "1,5 s", 1.5),
        (values.seconds, "1 250 ms", 1.25),
        (values.seconds, "1e-05 s", 0.00001),
        (values.seconds, "2 Minutes", 120),
        (values.fraction, "90%", 0.9),
        (values.case_type, "Edge Case", "edge"),
        (values.layer, "G", "governance"),
        (values.layer, "Context & Memory", "context"),
        (values.plain, {1: float("nan")}, {"1": None}),
    ],
)
def test_values_as_people_write_them(read, written, expected):
    assert read(written) == expected


@pytest.mark.parametrize(
    ("read", "written", "message"),
    [
        (values.number, "1,234", "could be 1234 or 1.234"),
        (values.number, True, "must be a number"),
        (values.number, "1e400", "too large"),
        (values.dollars, "€3", "must be a number"),
        (values.amount, -1, "must not be negative"),
        (values.seconds, "1:24", "could be minutes or hours"),
        (values.seconds, "1.2.3 s", "must be a number"),
        (values.seconds, "-1 s", "must not be negative"),
        (values.count, 1.5, "whole number"),
        (values.fraction, 90, "from 0 to 1"),
        (values.boolean, "maybe", "true or false"),
        (values.layer, "governence", "did you mean 'governance'"),
        (values.name, "x" * 2000, "is longer than"),
        (values.pattern, "a*", "matches everything"),
        (values.web_address, "javascript:alert(1)", "http or https"),
    ],
)
def test_values_that_are_wrong_or_ambiguous(read, written, message):
    with pytest.raises(ValueError, match=message):
        read(written)


def test_a_long_value_is_not_quoted_in_part():
    assert values.shown("secret" * 50) == "a long text"
