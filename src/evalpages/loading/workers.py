"""Work spread over the machine's cores.

The pool is loky's, because it works on every system and beside threads, and does not run the
caller's script again in each worker as `multiprocessing` does.
"""

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property, lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from evalpages.model.errors import EvalpagesError

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from multiprocessing.connection import Connection

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[str, int, int], None]
"""Takes the stage's name, the tasks done and their total."""

_MOST_WORKERS = 4  # each adds its own memory
_BATCHES = 200  # few enough to send cheaply, and enough to share out evenly
# loky would take a large history for a leak, and start a new worker that must load it again.
_NEVER_REPLACED = {"LOKY_MAX_MEMORY_LEAK_SIZE": str(sys.maxsize)}
# The work makes many objects and few cycles. Ten times as many would add half to peak memory.
OBJECTS_PER_COLLECTION = 20_000


def no_progress(stage: str, done: int, total: int) -> None:
    """The progress report for callers that want none."""


class Workers(ExitStack):
    """A pool of processes that starts with the first heavy stage, and ends with the block."""

    def __init__(self, progress: Progress = no_progress) -> None:
        super().__init__()
        self.progress = progress

    def stage(self, shared: S, *, is_heavy: bool) -> "Stage[S]":
        """A stage whose tasks draw on `shared`. Light work is not worth a worker at all."""
        if not is_heavy or self.pool is None:
            return Stage(self, shared, shared_file=None)
        # A pool has no way to tell every worker a thing once, so each loads it from a file.
        path = Path(self.enter_context(TemporaryDirectory(prefix="evalpages-")), "shared")
        with path.open("wb") as file:
            pickle.dump(shared, file)
        return Stage(self, shared, path)

    @cached_property
    def pool(self) -> "Executor | None":
        """None on a machine with one core."""
        # Not before they are needed, so that light commands start quickly.
        from multiprocessing import Pipe

        import loky

        size = min(loky.cpu_count(), _MOST_WORKERS)
        if size == 1:
            return None
        lifeline, parents_end = Pipe(duplex=False)
        self.enter_context(lifeline)
        self.enter_context(parents_end)
        with _no_imports_from_here(), _ctrl_c_held_back():
            pool: Executor = loky.ProcessPoolExecutor(
                size, initializer=_start_worker, initargs=[lifeline], env=_NEVER_REPLACED
            )
            self.enter_context(pool)
            pool.submit(int)  # the first task starts the workers
        return pool


class Stage(Generic[S]):
    """Tasks that all draw on one thing, such as a history, of which each process has a copy."""

    def __init__(self, workers: Workers, shared: S, shared_file: Path | None) -> None:
        self._workers = workers
        self._shared = shared
        self._shared_file = shared_file

    def run_all(self, name: str, work: Callable[[S, T], R], tasks: Sequence[T]) -> Iterator[R]:
        """`work` on each task, with results in order. All must be fit to pickle."""
        if self._shared_file is None:
            results = (work(self._shared, task) for task in tasks)
        else:
            results = self._in_workers(partial(_run_task, self._shared_file, work), tasks)
        with closing(results):
            for done, result in enumerate(results, 1):
                self._workers.progress(name, done, len(tasks))
                yield result

    def _in_workers(self, work: Callable[[T], R], tasks: Sequence[T]) -> Generator[R, None, None]:
        pool = self._workers.pool
        assert pool
        try:
            with _deaths_explained():
                yield from pool.map(work, tasks, chunksize=1 + len(tasks) // _BATCHES)
        except BaseException:
            pool.shutdown()  # no worker may write on, once the caller has begun to tidy up
            raise


@contextmanager
def _deaths_explained() -> Iterator[None]:
    import loky

    try:
        yield
    except loky.BrokenProcessPool as error:
        cause = "a worker process was killed; is the machine out of memory?"
        raise EvalpagesError(cause) from error


@contextmanager
def _no_imports_from_here() -> Iterator[None]:
    """In processes started in the block, a user's random.py cannot take the place of Python's."""
    before = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop("PYTHONSAFEPATH", None)
        else:
            os.environ["PYTHONSAFEPATH"] = before


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Processes started in the block never see Ctrl-C, even while Python is still loading."""
    if sys.platform == "win32":  # it has no signal masks
        yield
        return
    import multiprocessing.resource_tracker

    import loky.backend.resource_tracker

    # Either of these, if first started within the block, would lift the mask.
    multiprocessing.resource_tracker.ensure_running()
    loky.backend.resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(lifeline: "Connection") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C does
    threading.Thread(target=_end_with_parent, args=[lifeline], daemon=True).start()
    gc.set_threshold(OBJECTS_PER_COLLECTION)


def _end_with_parent(lifeline: "Connection") -> None:
    """Nothing is ever sent: the wait ends when the parent's end closes, even by a kill."""
    try:
        lifeline.poll(None)
    finally:
        os._exit(1)


def _run_task(shared_file: Path, work: Callable[[Any, T], R], task: T) -> R:
    return work(_loaded(shared_file), task)


@lru_cache(maxsize=1)
def _loaded(shared_file: Path) -> Any:
    with shared_file.open("rb") as file:
        shared = pickle.load(file)
    gc.freeze()  # it lasts as long as the stage, so collections may skip it
    return shared
