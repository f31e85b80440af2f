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
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from evalpages.model.errors import EvalpagesError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future
    from multiprocessing.connection import Connection

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[str, int, int], None]
"""Takes the stage's name, the tasks done and their total."""

_MOST_PROCESSES = 4  # each adds its own memory
_BATCHES = 200  # few enough to send cheaply, and enough to share out evenly
_BATCHES_IN_HAND = 3  # keeps a worker busy while this process is at a batch of its own
_PIECES_PER_PARCEL = 100  # the runs of one parcel share their ids and messages
_PARCELS_UNDER_WAY = 6  # so that a short history need not wait for a worker to start
# loky would take a large history for a leak, and replace its worker by one that lacks it.
_NEVER_REPLACED = {"LOKY_MAX_MEMORY_LEAK_SIZE": str(sys.maxsize)}
# The work makes many objects and few cycles. Ten times as many would add half to peak memory.
OBJECTS_PER_COLLECTION = 20_000

_pieces: list[object] = []
"""In a worker, those that have arrived for the next stage."""
_shared: Any = None
"""In a worker, what the tasks of the current stage draw on."""


def no_progress(stage: str, done: int, total: int) -> None:
    """The progress report for callers that want none."""


class Workers(ExitStack):
    """Processes that start with the first heavy stage, and serve all until the block ends."""

    def __init__(self, progress: Progress = no_progress) -> None:
        super().__init__()
        self._progress = progress
        self._pools: list[Executor] = []
        """One for each worker, so that each can be sent what a stage shares."""

    def stage(
        self, make_shared: Callable[..., S], pieces: Sequence[object] = (), *, is_heavy: bool
    ) -> "Stage[S]":
        """Have every process call `make_shared(*pieces)` at once, for the tasks to draw on.

        Both must be fit to pickle. Light work is not worth a worker at all.
        """
        preparing = {}
        if is_heavy and self._start():
            with _deaths_explained():
                self._send(pieces)
                # Pickled now, since this process may change what it has before the pool sends it.
                pickled = pickle.dumps(make_shared)
                for pool in self._pools:
                    preparing[pool] = pool.submit(_prepare, pickled, len(pieces))
        return Stage(make_shared(*pieces), preparing, self._progress)

    def _send(self, pieces: Sequence[object]) -> None:
        """A few at a time, since pickling a long history whole would double its memory."""
        under_way: deque[Future[None]] = deque()
        for start in range(0, len(pieces), _PIECES_PER_PARCEL):
            pickled = pickle.dumps(pieces[start : start + _PIECES_PER_PARCEL])
            under_way.extend(pool.submit(_receive, pickled) for pool in self._pools)
            while len(under_way) > _PARCELS_UNDER_WAY:
                under_way.popleft().result()

    def _start(self) -> bool:
        """Whether there is any worker."""
        # Not before they are needed, so that light commands start quickly.
        from multiprocessing import Pipe

        import loky

        wanted = min(loky.cpu_count(), _MOST_PROCESSES) - 1
        while len(self._pools) < wanted:
            lifeline, parents_end = Pipe(duplex=False)
            self.enter_context(lifeline)
            self.enter_context(parents_end)
            with _no_imports_from_here(), _ctrl_c_held_back():
                pool = loky.ProcessPoolExecutor(
                    1, initializer=_start_worker, initargs=[lifeline], env=_NEVER_REPLACED
                )
                self._pools.append(self.enter_context(pool))
                pool.submit(int)  # the first task starts the worker
        return bool(self._pools)


class Stage(Generic[S]):
    """Tasks that all draw on one thing, such as a history, of which each process has its own."""

    def __init__(
        self, shared: S, preparing: "dict[Executor, Future[None]]", progress: Progress
    ) -> None:
        self.shared = shared
        self._preparing = preparing
        self._progress = progress

    def get_ahead(self, work: Callable[[S], object]) -> None:
        """Have a worker, if there is one, do work that only saves time later.

        Nobody waits for it, and its failure is left for the task that needs the work to meet.
        """
        if self._preparing:
            first_pool = next(iter(self._preparing))
            with _deaths_explained():
                first_pool.submit(_run_once, work)

    def run_all(self, name: str, work: Callable[[S, T], R], tasks: Sequence[T]) -> Iterator[R]:
        """`work` on each task, with results in order. All must be fit to pickle."""
        if self._preparing:
            results = self._shared_out(work, tasks)
        else:
            results = (work(self.shared, task) for task in tasks)
        with closing(results):
            for done, result in enumerate(results, 1):
                self._progress(name, done, len(tasks))
                yield result

    def _shared_out(
        self, work: Callable[[S, T], R], tasks: Sequence[T]
    ) -> Generator[R, None, None]:
        """Each batch goes to a worker that is short of work, and else is done here."""
        from concurrent.futures import Future, wait

        size = 1 + len(tasks) // _BATCHES
        starts = range(0, len(tasks), size)
        batches: deque[Future[list[R]]] = deque()
        in_hand: dict[Executor, list[Future[list[R]]]] = {pool: [] for pool in self._preparing}
        try:
            with _deaths_explained():
                for number, start in enumerate(starts, 1):
                    batch = tasks[start : start + size]
                    # Near the end they get less in hand, so that all processes finish together.
                    enough = min(_BATCHES_IN_HAND, (len(starts) - number + 1) // 2)
                    pool = _least_busy(in_hand)
                    if len(in_hand[pool]) < enough:
                        batches.append(pool.submit(_run_batch, work, batch))
                        in_hand[pool].append(batches[-1])
                    else:
                        done_here: Future[list[R]] = Future()
                        done_here.set_result([work(self.shared, task) for task in batch])
                        batches.append(done_here)
                    while batches and batches[0].done():
                        yield from batches.popleft().result()
                while batches:
                    yield from batches[0].result()
                    batches.popleft()
        except Exception:
            with _deaths_explained():
                for preparing in self._preparing.values():
                    preparing.result()  # a worker that could not prepare has the true cause
            raise
        finally:
            # No worker may write on, once the caller has begun to tidy up.
            for unwanted in batches:
                unwanted.cancel()
            wait([batch for batch in batches if not batch.cancelled()])


def _least_busy(in_hand: "dict[Executor, list[Future[R]]]") -> "Executor":
    """It takes finished batches out of `in_hand`."""
    for batches in in_hand.values():
        while batches and batches[0].done():
            batches.pop(0)
    return min(in_hand, key=lambda pool: len(in_hand[pool]))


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


def _receive(pickled: bytes) -> None:
    _pieces.extend(pickle.loads(pickled))


def _prepare(pickled: bytes, piece_count: int) -> None:
    global _shared
    _shared = None
    if len(_pieces) != piece_count:
        raise EvalpagesError("a worker process lost some runs; is the machine out of memory?")
    _shared = pickle.loads(pickled)(*_pieces)
    _pieces.clear()
    gc.freeze()  # it lasts as long as the stage, so collections may skip it


def _run_once(work: Callable[[Any], object]) -> None:
    work(_shared)


def _run_batch(work: Callable[[Any, T], R], tasks: Sequence[T]) -> list[R]:
    return [work(_shared, task) for task in tasks]
