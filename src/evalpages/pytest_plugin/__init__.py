"""The pytest plugin's options and fixture. docs/pytest.md describes them.

`watching.py` makes a `Try` of each test where it runs, `gathering.py` collects those in the main
process, and `saving.py` stores them as runs.

pytest loads this in every project that has evalpages installed, so the rest waits until asked for.
This file must import under any pytest, so it evaluates no annotation.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from evalpages.pytest_plugin.recorder import Recorder

_OLDEST_PYTEST = 7  # the first with a stash
# The facts that no test can know, each stated as the same flag of `evalpages add` states it.
_FACTS = ("suite", "variant", "model", "version", "branch", "title")
# With any of these, pytest lists things and runs no test.
_LISTING_OPTIONS = (
    *("collectonly", "setuponly", "setupplan"),
    *("showfixtures", "show_fixtures_per_test", "cacheshow"),
)


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add `--evalpages`, and a flag for each fact."""
    group = parser.getgroup("evalpages")
    group.addoption("--evalpages", metavar="FOLDER", help="Store the results as a run in FOLDER.")
    for fact in _FACTS:
        group.addoption(f"--evalpages-{fact}", metavar="NAME", help=f"The run's {fact}.")


def pytest_configure(config: pytest.Config) -> None:
    """With `--evalpages`, watch tests wherever they run, and store them from the main process."""
    is_listing = any(config.getoption(option, False) for option in _LISTING_OPTIONS)
    if not config.getoption("evalpages") or is_listing:
        return
    _require_pytest()
    from evalpages.pytest_plugin.watching import ReportWatcher

    config.pluginmanager.register(ReportWatcher())
    is_xdist_worker = hasattr(config, "workerinput")
    if not is_xdist_worker:
        from evalpages.pytest_plugin.gathering import Gatherer

        stated = {fact: config.getoption(f"evalpages_{fact}") for fact in _FACTS}
        config.pluginmanager.register(Gatherer(config, stated))


@pytest.fixture
def record_eval(request: pytest.FixtureRequest) -> Iterator[Recorder]:
    """Record this test's id, input, output, scores, cost, trace or any other key of a result."""
    _require_pytest()
    from evalpages.pytest_plugin.recorder import RECORDER, Recorder

    recorder = request.node.stash[RECORDER] = Recorder()
    yield recorder
    # Without the option, nothing tells the records of one subtest from those of the next.
    if request.config.getoption("evalpages"):
        recorder.require_agreement()


def _require_pytest() -> None:
    if getattr(pytest, "version_tuple", (0,))[0] < _OLDEST_PYTEST:
        raise pytest.UsageError(
            f"evalpages: recording needs pytest {_OLDEST_PYTEST} or later, and this is "
            f"{pytest.__version__}. Upgrade it, or use --junitxml"
        )
