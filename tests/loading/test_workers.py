import operator
import os
import pickle

import loky
import pytest
from sites import settings

from evalpages.loading.project import Project
from evalpages.loading.workers import Workers

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def workers():
    with pytest.MonkeyPatch.context() as patch, Workers() as started:
        patch.setattr(loky, "cpu_count", lambda: 2)
        yield started


def shared_out(workers, shared, work, tasks, is_heavy=True):
    return list(workers.stage(shared, is_heavy=is_heavy).run_all("", work, tasks))


def test_results_come_in_order(workers):
    assert shared_out(workers, 5, operator.sub, range(1001)) == list(range(5, -996, -1))


def test_each_stage_has_its_own_shared_value_and_the_same_processes(workers):
    processes = set()
    for shared in ("first", "second", "third"):
        found = shared_out(workers, shared, lambda value, _: (value, os.getpid()), range(20))
        assert {value for value, _ in found} == {shared}
        processes.update(process for _, process in found)
    assert len(processes) <= 2
    assert processes - {os.getpid()}


def test_light_work_stays_in_this_process(workers):
    found = shared_out(workers, None, lambda *_: os.getpid(), range(20), is_heavy=False)
    assert set(found) == {os.getpid()}


@pytest.mark.parametrize("place", [0, 19])
def test_a_failure_is_raised_whoever_meets_it(monkeypatch, place):
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)
    divisors = [1] * 20
    divisors[place] = 0
    with pytest.raises(ZeroDivisionError), Workers() as own:
        shared_out(own, 0, operator.truediv, divisors)


def test_the_file_that_workers_are_sent_holds_no_secret(here, monkeypatch):
    monkeypatch.setenv("OUR_TOKEN", "plainwordsecret")
    settings(redact={"env": ["OUR_TOKEN"]})
    sent = pickle.dumps(Project(config=here / "evalpages.yml"))
    assert b"plainwordsecret" not in sent
    assert pickle.loads(sent).masker.text("a plainwordsecret") == "a [masked]"
