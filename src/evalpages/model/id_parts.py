"""The parts of a run's id that come from its suite and variant."""

from evalpages.model import addresses
from evalpages.model.run import Run

_ID_NAME_CHARS = 44  # with a date and a hash, the id is still its own address


def name_in_id(run: Run) -> str:
    """The suite and variant, as they stand in an id that `add` gives."""
    return addresses.readable(f"{run.suite} {run.variant or ''}")[:_ID_NAME_CHARS].strip("-")


def with_suite(run_id: str, suite: str) -> str:
    """The id of a run whose own was taken by an earlier run of another suite."""
    return f"{run_id}..{suite}"
