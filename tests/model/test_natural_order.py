import pytest

from evalpages.model.ordering import natural


@pytest.mark.parametrize(
    "names",
    [
        ["item_2", "Item_9", "item_10"],
        ["v1.2.0", "v1.9.3", "v1.10.0"],
        ["run-fix.json", "run.json", "run2.json", "run10.json"],
        ["gpt-4o", "gpt4"],
        ["R1", "r01", "r1"],
    ],
)
def test_names_in_reverse_are_put_back_in_order(names):
    backwards = names[::-1]
    assert sorted(backwards, key=natural) == names
