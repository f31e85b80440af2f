"""The run model, format `evalpages/1`. Every reader fills it and every output reads it."""

from datetime import datetime
from typing import Any, Literal

from msgspec import field

from evalpages.model.field_types import (
    Amount,
    CaseType,
    Count,
    Dollars,
    Layer,
    Name,
    Names,
    Record,
    Seconds,
)
from evalpages.model.notices import Notice

# Raised only when an older evalpages would misread a file; new keys leave it as it is.
FORMAT_VERSION = 1
FORMAT = f"evalpages/{FORMAT_VERSION}"
# For a run that names neither a suite nor a dataset.
DEFAULT_SUITE = "default"

# Which answer of a pair a judge preferred.
Slot = Literal["first", "second", "tie"]
# The same, by the answer's side and not by where it was shown.
Winner = Literal["a", "b", "tie"]


class Criterion(Record, kw_only=True):
    """One line of a rubric, and the most points that it gives."""

    name: Name
    description: str | None = None
    points: Amount


class Rubric(Record, kw_only=True):
    """The criteria that an answer is marked on, and the total that passes."""

    title: str | None = None
    task: str | None = None
    criteria: list[Criterion]
    total_points: Amount | None = None
    passing_score: Amount | None = None

    @property
    def possible(self) -> float:
        """The points of an answer with full marks."""
        return sum(criterion.points for criterion in self.criteria)


class Judge(Record, kw_only=True):
    """The model that graded the answers, and how it was set up."""

    model: Name | None = None
    temperature: Amount | None = None
    instructions: str | None = None
    criteria: str | None = None
    material: str | None = None
    output_format: str | None = None
    random_sample: bool = False
    """The answers with `human_passed` are a random sample of the run."""
    metadata: dict[str, Any] = {}


class ScoreSettings(Record, kw_only=True):
    """What is known of a named score. Whatever is left out is guessed."""

    min: float | None = None
    max: float | None = None
    better: Literal["higher", "lower", "neither", "unknown"] | None = None
    """Which way is better. `unknown` keeps a misleading name from being taken at its word."""
    margin: Amount | None = None
    target: float | None = None
    pass_mark: float | None = field(default=None, name="pass")
    gate: bool | None = None
    """Its part in decisions: true makes any drop fix first, and false leaves it out."""


class Attachment(Record, kw_only=True):
    """A file that goes with a result or a turn. It has a `path`, `data` or a `url`."""

    name: str | None = None
    path: str | None = None
    """Where the file is, from the folder of the run's file, which it must not leave."""
    data: str | None = None
    """The file itself, as a data URI."""
    url: str | None = None
    """The file's address, which is shown as a link and never fetched."""
    size: Count | None = None
    """The file's size in bytes. Set on reading."""
    left_out: str | None = None
    """Why the file is not there. Set on reading."""
    metadata: dict[str, Any] = {}


class Turn(Record, kw_only=True):
    """One message or tool call of a trace. A call's `content` is what the tool returned."""

    role: str | None = None
    content: str | None = None
    tool: str | None = None
    arguments: Any = None
    error: str | None = None
    latency_s: Seconds | None = None
    cost_usd: Dollars | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    parent: Count | None = None
    """The number, from 1, of the turn that this one ran inside."""
    agent: Name | None = None
    """The agent that took the turn. Left out, it is the parent's."""
    model: Name | None = None
    start_s: Seconds | None = None
    """When the turn began, in seconds from the start of the attempt."""
    attachments: list[Attachment] = []
    metadata: dict[str, Any] = {}


class ModelUse(Record, kw_only=True):
    """One model's share of an attempt that called several."""

    model: Name
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_tokens: Count | None = None
    cache_write_tokens: Count | None = None
    cost_usd: Dollars | None = None


class ExpectedCall(Record, kw_only=True):
    """A call that an agent should make. Arguments that it leaves out may have any value."""

    tool: Name
    arguments: Any = None


class Preference(Record, kw_only=True):
    """Which of two answers won. `a` and `b` name the sides that gave them."""

    a: Name = "A"
    b: Name = "B"
    winner: Winner | None = None
    judges: dict[str, Winner] = {}
    """In place of `winner`, the choice of each of several judges."""
    human: Winner | None = None
    first: Literal["a", "b"] | None = None
    """The side whose answer the judge saw first."""
    unordered: bool = False
    """Which side is `a` says nothing of which is the baseline."""
    answer_a: str | None = None
    answer_b: str | None = None


class Item(Record, kw_only=True):
    """A test case, as a dataset defines it."""

    id: Name
    case_type: CaseType | None = None
    tags: Names = []
    group: Name | None = None
    """A name shared by items that are not independent, such as the questions on one document."""
    input: str | None = None
    expected: str | None = None
    expected_calls: list[ExpectedCall] | None = None
    """The calls that an agent should make. They explain a failure, and grade nothing.

    An empty list says that the agent should change nothing.
    """
    must_say: list[str] = []
    """Texts that the agent's replies should hold."""
    tests: str | None = None
    pass_condition: str | None = None
    notes: str | None = None
    metadata: dict[str, Any] = {}


class Result(Item, kw_only=True):
    """One attempt at an item: what the system answered, how that was graded, and what it used.

    Only `id` is needed, and a repeated id is another attempt at the same item. The attempt passes
    or fails by `passed`. Without that, it is graded by its scores if they have a pass mark, and
    otherwise it has errored, is only scored, or is unscored.
    """

    passed: bool | None = None
    output: str | None = None
    score: float | None = None
    scores: dict[str, float] = {}
    score_reasons: dict[str, str] = {}
    contexts: list[str] = []
    """The passages that were retrieved."""
    criteria: dict[str, float] = {}
    """The points for each criterion of the rubric."""
    reason: str | None = None
    error: str | None = None
    layer: Layer | None = None
    cost_usd: Dollars | None = None
    cost_estimated: bool = False
    latency_s: Seconds | None = None
    steps: Count | None = None
    hit_limit: bool | None = None
    input_tokens: Count | None = None
    """All input tokens, including those read from or written to a cache."""
    output_tokens: Count | None = None
    cache_read_tokens: Count | None = None
    cache_write_tokens: Count | None = None
    model_uses: list[ModelUse] = []
    """Every model that the system called, where one was not the run's. The tokens are its sums."""
    judge_cost_usd: Dollars | None = None
    judge_cost_estimated: bool = False
    judge_input_tokens: Count | None = None
    judge_output_tokens: Count | None = None
    trace: list[Turn] = []
    attachments: list[Attachment] = []
    human_passed: bool | None = None
    """A person's label, for the checks of the judge. It changes no grade."""
    swap: tuple[Slot, Slot] | None = None
    """Which answer of a pair the judge preferred, in one order and then in the other."""
    preference: Preference | None = None


class RunFacts(Record, kw_only=True):
    """All that a run states besides its results. A `RunDigest` keeps these as its `facts`."""

    format: str | None = None
    id: Name | None = None
    title: Name | None = None
    date: datetime | None = None
    suite: Name | None = None
    variant: Name | None = None
    variant_derived: bool = False
    """The variant was made from a model or prompt, not named. Written by `evalpages add`."""
    version: Name | None = None
    release: bool = False
    commit: Name | None = None
    branch: Name | None = None
    """The git branch. A run off the main one is judged, and never joins the history."""
    model: Name | None = None
    settings: dict[str, Any] = {}
    dataset: Name | None = None
    step_limit: Count | None = None
    latency_unit_unknown: bool = False
    """Each `latency_s` is the number that the file gave, in a unit that it did not name."""
    scores_are_points: bool = False
    """The scores are not out of 1, even if none is higher."""
    classifier: bool | None = None
    """Whether `expected` and `output` are classes. Left out, the answers themselves show it."""
    truth_column: Name | None = None
    """Set on reading: the golden answers' column, if its name says what `true` stands for."""
    status_column: Name | None = None
    """The column that grades the run, if its `ok` could also mean only that a call returned."""
    scores: dict[str, ScoreSettings] = {}
    answer_fields: list[str] = []
    """Set on reading: the scores that each say whether a field of a JSON answer is right."""
    token_prices: dict[str, float] = {}
    """Set on reading: the model's dollars per million tokens, where a cost was estimated."""
    rubric: Rubric | None = None
    judge: Judge | None = None
    notices: list[str] = []
    """Every sentence shown at the top of the run's page."""
    typed_notices: list[Notice] = []
    """Those of `notices` that evalpages wrote, each with its kind."""
    not_run: Names = []
    """Dataset items without a result."""
    former_ids: dict[str, str] = {}
    """For each other name that a review may use for an item, the item's id."""
    added: datetime | None = None
    """When `evalpages add` stored it. Runs of one date keep the order in which they were added."""
    fingerprint: str | None = None
    """A hash of the source file, by which `evalpages add` knows one that it has stored before."""
    origin: str | None = None
    """A hash of the source file's name and its CI job, for the same purpose."""
    graded_on_reading: bool = False
    """`evalpages add` stored it ungraded. A stored run without this was graded beforehand."""
    metadata: dict[str, Any] = {}

    @property
    def is_stored_graded(self) -> bool:
        """Whether `add` stored the run with its grades and estimates settled, as it first did."""
        return bool(self.fingerprint) and not self.graded_on_reading

    def add_notice(self, notice: Notice) -> None:
        """Show a notice's sentence, and keep its kind."""
        if notice not in self.typed_notices:
            self.typed_notices.append(notice)
        if notice.text not in self.notices:
            self.notices.append(notice.text)

    def remove_notice(self, notice: Notice) -> None:
        """Forget a notice and its sentence."""
        self.typed_notices = [other for other in self.typed_notices if other != notice]
        self.notices = [text for text in self.notices if text != notice.text]


class Run(RunFacts, kw_only=True):
    """One evaluation of a system on a suite of items: what was tested, and every result.

    This is the content of a run file, and what every other format is read into. Only `results` is
    needed. The other keys say which suite and variant the run belongs to, and where it stands among
    their other runs.
    """

    results: list[Result] = []
