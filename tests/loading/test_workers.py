import math
import operator
import os
import time
from functools import partial

import loky
import pytest

from evalpages.loading.workers import Workers


@pytest.fixture
def workers(monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 3)
    with Workers() as started:
        yield started


def shared_out(workers, make_shared, work, tasks):
    return list(workers.stage(make_shared, is_heavy=True).run_all("", work, tasks))


def test_results_come_in_order(workers):
    found = shared_out(workers, partial(int, 5), operator.sub, range(1001))
    assert found == list(range(5, -996, -1))


def test_every_process_takes_a_share_and_serves_the_next_stage_too(workers):
    processes = set(shared_out(workers, os.getpid, max, [0] * 20))
    assert len(processes) == 3 and os.getpid() in processes
    parents = shared_out(workers, os.getppid, max, [0] * 20)
    assert os.getpid() in parents
    assert set(shared_out(workers, os.getpid, max, [0] * 20)) <= processes


def test_two_large_tasks_are_done_side_by_side(workers):
    first, second = shared_out(workers, os.getpid, max, [0, 0])
    assert first != second == os.getpid()


def test_a_worker_keeps_a_large_history(workers, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_MEMORY_LEAK_SIZE", "1e6")  # so that 20 MB count as large

    def slow_size(shared, seconds):
        time.sleep(seconds)  # loky looks at a worker's size once a second
        return len(shared)

    sizes = shared_out(workers, partial(operator.mul, b"x", 20_000_000), slow_size, [0.4] * 15)
    assert sizes == [20_000_000] * 15


def test_every_process_gets_all_of_a_stages_pieces_and_none_of_the_last_ones(workers):
    for pieces in (range(250), range(3)):
        stage = workers.stage(math.hypot, pieces, is_heavy=True)
        assert list(stage.run_all("", max, [0] * 9)) == [math.hypot(*pieces)] * 9


def test_one_worker_gets_ahead_before_its_tasks(workers):
    def get_ahead(shared):
        shared.append(os.getpid())

    stage = workers.stage(list, is_heavy=True)
    stage.get_ahead(get_ahead)
    notes = set(stage.run_all("", lambda shared, _: tuple(shared), range(20)))
    assert sorted(map(len, notes)) == [0, 1]
    assert stage.shared == []


def test_a_failure_in_getting_ahead_stops_no_task(workers):
    stage = workers.stage(int, is_heavy=True)
    stage.get_ahead(math.log)
    assert list(stage.run_all("", max, range(20))) == list(range(20))


def test_light_work_stays_in_this_process(workers):
    stage = workers.stage(os.getpid, is_heavy=False)
    assert set(stage.run_all("", max, [0] * 20)) == {os.getpid()}


@pytest.mark.parametrize("place", [0, 19])
def test_a_failure_is_raised_whoever_meets_it(workers, place):
    divisors = [1] * 20
    divisors[place] = 0
    with pytest.raises(ZeroDivisionError):
        shared_out(workers, int, operator.truediv, divisors)
