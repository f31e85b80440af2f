"""Reviews: what people add to a run afterwards, in a review file or a review sheet."""

from typing import Literal

from msgspec import Struct

from evalpages.model.field_types import Layer, Link, Name, Names, Record


class Action(Record, kw_only=True):
    """Something that a review says is to be done."""

    what: str
    owner: Name | None = None
    due: str | None = None
    done: bool = False


def answer_name(checksum: int) -> str | None:
    """An answer's fingerprint as reviews and sheets spell it; None where no answer is recorded."""
    if not checksum:
        return None
    return f"a{checksum:08x}"  # the letter keeps YAML and spreadsheets from reading a number


class Opinion(Record, kw_only=True):
    """One person's verdict on an answer that people disagree about."""

    passed: bool
    by: Name | None = None
    note: str | None = None


class ItemReview(Record, kw_only=True):
    """What a person found on looking at one item's result."""

    layer: Layer | None = None
    what_went_wrong: str | None = None
    owner: Name | None = None
    url: Link | None = None
    human_passed: bool | None = None
    """A label for the checks of the judge. It changes no grade."""
    passed: bool | None = None
    """A person's verdict, which overrules the grader."""
    answer: Name | None = None
    """The `answer_name` of the answer that `passed` or `opinions` are about."""
    by: Name | None = None
    note: str | None = None
    opinions: list[Opinion] = []
    """Verdicts that differ. The grader's outcome stands until `passed` settles them."""

    @property
    def explains(self) -> bool:
        """Whether it says anything of the failure besides a verdict."""
        return bool(self.layer or self.what_went_wrong or self.owner or self.url)


Decision = Literal["ship", "fix_first", "investigate"]
"""What a run or a release gets. An attempt has an outcome, and a statistical test a verdict."""
Cause = Literal["drop", "cost", "suite", "grading"]
"""A kind of change that can be accepted by itself, with `evalpages accept --only`."""
CAUSES: tuple[Cause, ...] = ("drop", "cost", "suite", "grading")


class Review(Record, kw_only=True):
    """What people add to a run afterwards, in `<run id>.review.yml`.

    It can do three things. `decision` overrules the rules for this one run. `accepted` says that a
    change was meant, so that later runs are judged from this one. `items` explains failures, and
    corrects the grader. The run's own file is never changed.
    """

    decision: Decision | None = None
    by: Name | None = None
    why: str | None = None
    accepted: bool = False
    causes: list[Cause] | None = None
    """What `accepted` is limited to. `evalpages accept` writes it."""
    fingerprint: Name | None = None
    """A hash of the results that were accepted. With other results, the acceptance lapses."""
    random_sample: bool = False
    """Every labelled item was drawn at random."""
    sample: Names = []
    """The items that were drawn at random, where others may be labelled too."""
    actions: list[Action] = []
    items: dict[str, ItemReview] = {}

    @property
    def accepts_all(self) -> bool:
        """Whether the run is accepted as a whole, and not just for one cause."""
        return self.accepted and (self.causes is None or self.decision == "ship")

    @property
    def open_actions(self) -> list[Action]:
        """The actions that are not done."""
        return [action for action in self.actions if not action.done]


class Correction(Struct, frozen=True, kw_only=True):
    """A person's verdict that has changed an item's outcome in one run, and what the grader had."""

    passed: bool
    graded: str
    """The item's attempts as the grader left them."""
    by: str | None = None
    note: str | None = None
    made_in: str | None = None
    """The id of the earlier run whose review it comes from; None for the run's own."""

    @property
    def headline(self) -> str:
        """Who corrected it and how, such as "Corrected to a fail by Dana"."""
        return f"Corrected to a {'pass' if self.passed else 'fail'} by {self.by or 'a person'}"


SHEET_COLUMNS = (
    *("id", "input", "golden_answer", "answer", "grader_outcome", "grader_reason"),
    *("your_verdict", "your_note", "run", "answer_code"),
)
"""The review sheet's columns, which `evalpages review` and the site write, and `add` reads."""
REVIEWER_COLUMN = "reviewer"
SAMPLE_COLUMN = "sample"
"""A further column, which is filled only in a random sample of the whole run."""


def answer_code(checksum: int) -> str:
    """An answer's fingerprint in a sheet. It is never empty, so that a cleared cell is noticed."""
    return answer_name(checksum) or "a00000000"


def sample_label(size: int) -> str:
    """What each row of a random sample says. Its size shows whether rows were deleted."""
    return f"{size} at random"
