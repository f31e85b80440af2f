import pytest

from evalpages.loading.ids_and_order.numbering import counting_order


@pytest.mark.parametrize(
    "names",
    [
        ["r1", "r2", "r10"],
        ["v1.2", "v1.2.1", "v1.10", "v2"],
        ["1-baseline", "2-new-prompt"],
        ["Run 1", "run_2", "run-03"],
        ["build-9/results", "build-10/results"],
        ["2026-03-01-take1", "2026-03-01-take2"],
    ],
)
def test_names_that_count_up(names):
    assert counting_order(names[::-1]) == list(reversed(range(len(names))))


@pytest.mark.parametrize(
    "names",
    [
        ["before", "after"],
        ["r1", "r2", "latest"],
        ["results", "results2"],
        ["r1", "r01"],
        ["v1.2", "v1.2-rc1"],
        ["3fa9c1e", "71bc02d"],
        ["llama-7b", "llama-13b"],
        ["28-02", "01-03"],
        ["28-02-26", "1-3-26"],
        ["01-03-2026", "02-02-2026"],
        ["1", "2026-03-01"],
    ],
)
def test_names_that_give_no_order(names):
    assert counting_order(names) is None
