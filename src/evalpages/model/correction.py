"""A correction: a person's verdict that has changed an item's outcome in one run."""

from msgspec import Struct


class Correction(Struct, frozen=True, kw_only=True):
    """What a person said of an item, and what the grader had."""

    passed: bool
    graded: str
    """The item's attempts as the grader left them."""
    by: str | None = None
    note: str | None = None
    made_in: str | None = None
    """The id of the earlier run whose review it comes from; None for the run's own."""

    @property
    def headline(self) -> str:
        """Such as "Corrected to a fail by Dana"."""
        return f"Corrected to a {'pass' if self.passed else 'fail'} by {self.by or 'a person'}"
