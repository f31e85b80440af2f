"""A review: what people add to a run afterwards."""

from typing import Literal

from evalpages.model.field_types import Layer, Link, Name, Record


class Action(Record, kw_only=True):
    """Something that a review says is to be done."""

    what: str
    owner: Name | None = None
    due: str | None = None
    done: bool = False


class ItemReview(Record, kw_only=True):
    """What a person found on looking at one item's result."""

    layer: Layer | None = None
    what_went_wrong: str | None = None
    owner: Name | None = None
    url: Link | None = None
    human_passed: bool | None = None

    @property
    def explains(self) -> bool:
        """Whether it says anything of the failure besides a verdict."""
        return bool(self.layer or self.what_went_wrong or self.owner or self.url)


Decision = Literal["ship", "fix_first", "investigate"]
Cause = Literal["drop", "cost", "suite", "grading"]
"""What can be accepted by itself."""
CAUSES: tuple[Cause, ...] = ("drop", "cost", "suite", "grading")


class Review(Record, kw_only=True):
    """What people add to a run afterwards, in `<run id>.review.yml`."""

    decision: Decision | None = None
    by: Name | None = None
    why: str | None = None
    accepted: bool = False
    causes: list[Cause] | None = None
    """What `accepted` is limited to. `evalpages accept` writes it."""
    fingerprint: Name | None = None
    """Of the results that were accepted. With other results, the acceptance lapses."""
    random_sample: bool = False
    actions: list[Action] = []
    items: dict[str, ItemReview] = {}

    @property
    def accepts_all(self) -> bool:
        """Whether the run is accepted as a whole, and not just for one cause."""
        return self.accepted and (self.causes is None or self.decision == "ship")

    @property
    def open_actions(self) -> list[Action]:
        """Those that are not done."""
        return [action for action in self.actions if not action.done]
