import pytest

from evalpages.outputs import numbers


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (numbers.percent(13 / 15), "86.7%"),
        (numbers.percent(2999 / 3000), "99.9%"),
        (numbers.percent(1 / 3000), "0.1%"),
        (numbers.percent(1), "100%"),
        (numbers.percent(1 / 16), "6.3%"),
        (numbers.percent(None), "not recorded"),
        (numbers.dollars(0.42), "$0.42"),
        (numbers.dollars(0.42 / 15), "$0.028"),
        (numbers.dollars(0.1), "$0.10"),
        (numbers.dollars(0.999), "$1.00"),
        (numbers.dollars(0), "$0.00"),
        (numbers.dollars(0.0000252), "$0.000025"),
        (numbers.dollars(1234.5), "$1,234.50"),
        (numbers.seconds(0.004), "0.004 s"),
        (numbers.seconds(3.14), "3.1 s"),
        (numbers.seconds(1200.4), "1,200 s"),
        (numbers.points(0), "0.0"),
        (numbers.points(-0.0002), "-0.02"),
        (numbers.points(0.04996, margin=0.05), "+4.996"),
        (numbers.points(0.05, margin=0.05), "+5.0"),
        (numbers.p_text(0.04996), "p = 0.04996"),
        (numbers.p_text(0.0004), "p < 0.001"),
    ],
)
def test_rounding_never_hides_which_side_of_a_line_a_number_is_on(text, expected):
    assert text == expected
