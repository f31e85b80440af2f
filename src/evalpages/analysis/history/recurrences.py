"""What a review said of a failure, brought back when the same item fails in the same way."""

from evalpages.model.digest import RunDigest
from evalpages.model.failure import Failure, message_of
from evalpages.model.review import ItemReview

_SameFailure = tuple[str, int]


class Recurrences:
    """The reviews met so far. Runs are given oldest first, so none learns from a later one."""

    def __init__(self) -> None:
        self._by_item: dict[tuple[str, str], dict[_SameFailure, tuple[str, ItemReview]]] = {}

    def label(self, run: RunDigest) -> None:
        """Give each failure that has no review of its own the latest one of the same failure."""
        if not self._by_item:
            return
        for item, failure in run.failures.items():
            reviewed = self._by_item.get((run.suite, item))
            if not reviewed or failure.note:
                continue
            earlier = reviewed.get(_kind(failure))
            if earlier:
                failure.reviewed_in, failure.note = earlier
                failure.adopt_layer(failure.note.layer, "in an earlier review")

    def remember(self, run: RunDigest) -> None:
        """Keep what the run's own review says of its failures."""
        for item in run.review.items:
            failure = run.failures.get(item)
            if failure and failure.note and not failure.reviewed_in:
                reviewed = self._by_item.setdefault((run.suite, item), {})
                reviewed[_kind(failure)] = run.name, failure.note


def _kind(failure: Failure) -> _SameFailure:
    return message_of(failure), failure.withheld_checksum
