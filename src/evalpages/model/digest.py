"""A run reduced to per-item numbers: all that stays in memory, and all that analysis reads."""

import zlib
from array import array
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from math import isnan, nan
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct, field

from evalpages.model.attempts import ERRORED, pass_share
from evalpages.model.classes import ClassAnswers
from evalpages.model.failure import Failure
from evalpages.model.measures import PASS_RATE
from evalpages.model.preferences import Judgment
from evalpages.model.review import Correction, Review
from evalpages.model.run import RunFacts, ScoreSettings, Slot
from evalpages.model.run_names import possible_names
from evalpages.model.scores import COLUMN_PREFIX
from evalpages.model.traces import TurnTotals

LENGTH_COLUMN = "length"  # of an item's first graded answer, for the check of length bias
# An answer's checksums: its fingerprint; the same whatever the output's case and closing full
# stop; and that of the output alone.
AnswerKind = Literal["exact", "loose", "loose_output"]
ANSWER_KINDS: tuple[AnswerKind, ...] = ("exact", "loose", "loose_output")
AnswerKey = tuple[int, tuple[int, ...]]
"""The checksums of an answer and of its item's definition, since a verdict holds for both."""
_COLUMNS_KEPT = 32  # a report reads the columns of two or three runs again and again


class ItemWords(NamedTuple):
    """The start of an item's input and of the grader's reason, for a decision to quote."""

    input: str = ""
    reason: str = ""


def pack_words(words: dict[str, ItemWords]) -> bytes:
    """Items' words as compressed bytes, since every run's stay in memory and few are ever read."""
    return zlib.compress(msgspec.json.encode(words), level=1) if words else b""


def unpack_words(packed: bytes) -> dict[str, ItemWords]:
    """Each item's words, out of what `pack_words` made."""
    if not packed:
        return {}
    return msgspec.json.decode(zlib.decompress(packed), type=dict[str, ItemWords])


def pack(numbers: Iterable[float | None]) -> bytes:
    """A column as eight bytes a number, with NaN for one that was not recorded."""
    return array("d", [nan if number is None else number for number in numbers]).tobytes()


def fingerprints(answers: bytes) -> list[int]:
    """Each item's exact checksum, out of a digest's `answers`."""
    return memoryview(answers).cast("I")[:: len(ANSWER_KINDS)].tolist()


class Labels(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """An item's case type and tags."""

    case_type: str | None
    tags: tuple[str, ...]
    slices: tuple[tuple[str, str], ...] = ()
    """The item's value for each metadata key that the `slices` setting names."""


class Judged(Struct, array_like=True, gc=False):
    """An answer that both a person and the judge graded: whether each passed it, and its length."""

    human: bool
    judge: bool
    length: float | None


class CriterionTotal(Struct):
    """How a run did on one criterion, over the attempts that were marked on it."""

    name: str
    possible: float | None
    mean: float
    attempts: int
    full_marks: int


class ScoreColumn(Struct):
    """One score's values in a run, with their range and what is stated of the score."""

    values: bytes
    """A packed number for each item: the mean over its attempts."""
    lowest: float
    highest: float
    count: int
    """How many items have the score."""
    stated: ScoreSettings
    is_verdict: bool = False
    """A lone `score` that is only 0 or 1, or repeats a named one, and so adds nothing."""
    usual: tuple[float, float] | None = None
    """The range of the other values, where one lies far from them all."""


class Spending(Struct):
    """A run's dollars and tokens, as totals that per-item averages cannot give back."""

    total_usd: float | None = None
    attempts: int = 0
    """How many attempts have a cost."""
    passes: int = 0
    """How many of those passed."""
    estimated: bool = False
    estimated_attempts: int = 0
    judge_usd: float | None = None
    judge_estimated: bool = False
    judge_unpriced: int = 0
    """On how many attempts the judge used tokens that have no cost."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    attempts_with_tokens: int = 0


class Extremes(Struct, array_like=True):
    """A measure's lowest and highest value in any one attempt, and the items that had them."""

    lowest: float
    lowest_item: str
    highest: float
    highest_item: str


class CachedResults(Struct):
    """Where the run's full results lie in the `ResultStore`."""

    name: str
    ends: bytes
    """The end of each item's results in that file."""
    chunk_starts: list[int]
    """The first item of each of the site's data files."""
    answer_hashes: bytes = b""
    """For each item, 64 bits that tell whether another run shows the same answer. 0 if short."""
    files: list[str] = []
    """The published attachments of its results, each a cache entry of its own."""
    trace_files: list[str] = []
    """Those that only turns have, which go when the traces do."""


class RunDigest(Struct, dict=True, eq=False, kw_only=True):
    """A run without its texts: its facts, and for each item an outcome, numbers and checksums.

    Loading makes one of each `Run` and caches it, and analysis reads nothing else. So a long
    history fits in memory, while the full results wait on disk at `cached_results`. Each per-item
    field is in the order of `ids`, and an index into that is a *position*. Columns of numbers are
    packed as bytes: read them with `values`, `item_values` or `value_at`.

    `review`, and the fields after it, are laid over the digest once the whole history is loaded.
    """

    facts: RunFacts
    file: str = ""
    id_source: Literal["stated", "tool", "path"] = "stated"
    """Where the id came from: the file's author, the tool that wrote it, or the file's path."""
    other_ids: list[str] = []
    """Ids that it may have had while its table or folder held other runs. They lead to it."""
    shown_names: dict[str, str] = {}
    """By the hash of a name that masking or `publish` hides, the name that it has instead."""
    former_suite: str | None = None
    """The suite's name in the run's file, where `formerly` has replaced it."""
    is_judged_too: bool = False
    """It is the latest run of a former suite name that still runs, and so is judged as well."""
    is_past: bool = False
    """The table that it was read from has gained later runs."""
    content_hash: str
    source_hash: str = ""
    """A hash of the file and the flags that it was read with, and not of the settings."""
    ids: tuple[str, ...]
    attempts: tuple[str, ...]
    """Each item's attempts, a letter for each outcome, as `model.attempts` spells them."""
    labels: tuple[Labels, ...]
    definitions: bytes
    """Three checksums an item: input, reference answer and pass condition; 0 if not recorded."""
    answers: bytes
    """A checksum an item for each of `ANSWER_KINDS`. Empty if no item has an answer."""
    questions: bytes = b""
    """A checksum an item: its input without what all inputs share. Empty with too few inputs."""
    grading: dict[str, int]
    """A checksum of each recorded part of the grading, such as the rubric."""
    columns: dict[str, bytes]
    """Packed numbers, one for each item: by a measure's name, `LENGTH_COLUMN` or a token field."""
    score_columns: dict[str, ScoreColumn]
    rare_scores: int
    """How many score names were too rare to be summarised."""
    groups: tuple[str | None, ...]
    """Each item's `group`; empty when no item has one."""
    extremes: dict[str, Extremes]
    """The extremes of each amount that was recorded, by its name."""
    estimated_items: bytes
    """A byte an item, 1 where its cost is an estimate; empty when none is."""
    spending: Spending
    at_limit: list[str]
    """The items that reached the step limit."""
    criteria: list[CriterionTotal]
    failures: dict[str, Failure]
    item_words: bytes = b""
    """Packed `ItemWords`: of the failures, or of all items where there are scores or sides."""
    grader_errors: dict[str, int]
    """By item, how many of its errors were the grader's and not the system's."""
    judged: dict[str, Judged]
    """The items that a person has labelled."""
    swaps: list[tuple[Slot, Slot]]
    judgments: list[Judgment] = []
    """The choices between two answers, in a run of preferences."""
    baseline_side: str | None = None
    """The side that the judgments' others must beat, if that is known."""
    turns: TurnTotals | None = None
    """What the traces add up to; None when no attempt has one."""
    classes: ClassAnswers | None = None
    """The true and predicted classes; None unless the answers are classes."""
    cached_results: CachedResults | None = None
    review: Review = field(default_factory=Review)
    corrections: dict[str, Correction] = {}
    """The items whose outcome people changed. `attempts`, `failures` and the rate follow them."""
    unsettled: list[str] = []
    """The items whose answer people disagree about."""
    has_lapsed_review: bool = False
    """Its review accepted other results than it now has."""
    is_ordered: bool = True
    """False when no date or numbering says where the run belongs among its line's others."""
    is_stored: bool = True
    """False for a run that is judged against the history but has no page."""
    settled_name: str = ""
    """The run's name, which it is given once the suite's other runs are known."""
    has_namesake: bool = False
    """Whether a run of another suite has the same name."""

    @property
    def id(self) -> str:
        """The run's id, which it has by the time that it is digested."""
        return self.facts.id or ""

    @property
    def suite(self) -> str:
        """The name of the run's suite."""
        return self.facts.suite or ""

    @property
    def own_id(self) -> str:
        """The id that the run was given, whether or not another suite had it first."""
        return self.id.removesuffix(f"..{self.suite}")

    @property
    def name(self) -> str:
        """What people know the run by. No other run of its suite has this name."""
        return self.settled_name or self.possible_names()[0]

    @property
    def full_name(self) -> str:
        """The name for a list of runs of several suites."""
        return f"{self.suite} · {self.name}" if self.has_namesake else self.name

    @property
    def unfinished_notice(self) -> str | None:
        """What its file says of a crash, a cancellation, missing results or other totals."""
        kinds = ["contradicts_totals"]
        if not self.contradicts_totals:
            kinds = ["unfinished", "missing_results"]
        for notice in self.facts.typed_notices:
            if notice.kind in kinds:
                return notice.text
        return None

    @property
    def contradicts_totals(self) -> bool:
        """Whether the file's own totals differ from its rows, though none seems to be missing."""
        kinds = {notice.kind for notice in self.facts.typed_notices}
        return "contradicts_totals" in kinds and kinds.isdisjoint(("unfinished", "missing_results"))

    def possible_names(self) -> list[str]:
        """The names that the run could go by, the shortest first."""
        return possible_names(self.facts, self.own_id, self.id_source == "stated")

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each item's index in the per-item fields."""
        return _positions(self.ids)

    def attempts_at(self, item: str) -> str:
        """The item's attempts; empty when the run lacks it."""
        position = self.positions.get(item)
        if position is None:
            return ""
        return self.attempts[position]

    def graded_at(self, item: str) -> str:
        """The item's attempts as the grader left them, before any correction."""
        correction = self.corrections.get(item)
        return correction.graded if correction else self.attempts_at(item)

    @property
    def graded_attempts(self) -> tuple[str, ...]:
        """Every item's attempts as the grader left them, before any correction."""
        return tuple(map(self.graded_at, self.ids)) if self.corrections else self.attempts

    def graders_shares(self) -> dict[str, float]:
        """Each graded item's share of passes as the grader left it, before any correction."""
        shares = self.pass_shares()
        for item in self.corrections:
            del shares[item]
        return shares | self.overruled

    @cached_property
    def overruled(self) -> dict[str, float]:
        """The grader's share of passes for each item on which a person overruled it."""
        shares = {item: pass_share(each.graded) for item, each in self.corrections.items()}
        return {item: share for item, share in shares.items() if share is not None}

    @property
    def failed_by_people(self) -> list[str]:
        """The failing items that a person has failed, whether or not the grader did."""
        judged = self.judged.items()
        return [item for item, each in judged if not each.human and item in self.failures]

    def has_crashed_on(self, item: str) -> bool:
        """Whether an attempt at the item errored in the system, and not in its grader."""
        return self.attempts_at(item).count(ERRORED) > self.grader_errors.get(item, 0)

    def values(self, column: str) -> list[float | None]:
        """Each item's value of a measure; None where it was not recorded."""
        packed = self._packed(column)
        if packed is None:
            return [None] * len(self.ids)
        return list(_unpacked(packed))

    def known_values(self, column: str) -> list[float]:
        """A measure's values, without the items that have none."""
        return [value for value in self.values(column) if value is not None]

    def item_values(self, column: str) -> dict[str, float]:
        """A measure's value for each item that has one: the mean over the item's attempts."""
        packed = self._packed(column)
        if packed is None:
            return {}
        return _by_item(self.ids, packed).copy()

    def pass_shares(self) -> dict[str, float]:
        """Each graded item's share of passes."""
        return self.item_values(PASS_RATE.name)

    def value_at(self, column: str, item: str) -> float | None:
        """One item's value of a measure; None where it was not recorded."""
        packed = self._packed(column)
        if packed is None or item not in self.positions:
            return None
        number = memoryview(packed).cast("d")[self.positions[item]]
        return None if isnan(number) else number

    def groups_at(self, positions: Iterable[int]) -> list[str | None]:
        """The groups of the items at those positions; empty when no item has a group."""
        if not self.groups:
            return []
        return [self.groups[position] for position in positions]

    def groups_with(self, values: Iterable[object]) -> list[str | None]:
        """The groups of the items whose value is not None; empty when no item has a group."""
        if not self.groups:
            return []
        pairs = zip(self.groups, values, strict=True)
        return [group for group, value in pairs if value is not None]

    def _packed(self, column: str) -> bytes | None:
        if not column.startswith(COLUMN_PREFIX):
            return self.columns[column]
        score = self.score_columns.get(column.removeprefix(COLUMN_PREFIX))
        return score.values if score else None

    def doubtful(self, name: str) -> list[int]:
        """The positions whose value of a measure is an estimate, or has no unit."""
        if name == "cost":
            return [position for position, flag in enumerate(self.estimated_items) if flag]
        if name == "latency" and self.facts.latency_unit_unknown:
            return list(range(len(self.ids)))
        return []

    def answer(self, item: str, kind: AnswerKind = "exact") -> int:
        """A checksum of what the item was answered; 0 when that is not recorded."""
        position = self.positions.get(item)
        if position is None or not self.answers:
            return 0
        checksums = memoryview(self.answers).cast("I")
        return checksums[len(ANSWER_KINDS) * position + ANSWER_KINDS.index(kind)]

    def answer_key(self, item: str) -> AnswerKey | None:
        """What must be the same for a person's verdict to hold; None with no recorded answer."""
        checksum = self.answer(item)
        if not checksum:
            return None
        return checksum, tuple(self.definition(self.positions[item]))

    def repeats_answer(self, other: "RunDigest", item: str) -> bool:
        """Whether both runs record the same answer to the item."""
        return bool(self.answer(item)) and self.answer(item) == other.answer(item)

    def question(self, position: int) -> int:
        """The checksum in `questions` of the item at that position; 0 if there is none."""
        return memoryview(self.questions).cast("I")[position] if self.questions else 0

    def definition(self, position: int) -> list[int]:
        """The three checksums of the item at that position."""
        checksums = memoryview(self.definitions).cast("I")
        return checksums[3 * position : 3 * position + 3].tolist()

    def definition_column(self, part: int) -> Sequence[int]:
        """One of those three checksums, counted from 0, for every item."""
        return memoryview(self.definitions).cast("I")[part::3]


@lru_cache(maxsize=_COLUMNS_KEPT)
def _unpacked(packed: bytes) -> Sequence[float | None]:
    numbers = memoryview(packed).cast("d").tolist()
    if not isnan(sum(numbers)):  # the usual case, and much quicker
        return numbers
    return [number if number == number else None for number in numbers]  # NaN is not itself


@lru_cache(maxsize=_COLUMNS_KEPT)
def _by_item(ids: tuple[str, ...], packed: bytes) -> dict[str, float]:
    values = zip(ids, _unpacked(packed), strict=True)
    return {item: value for item, value in values if value is not None}


@lru_cache(maxsize=64)
def _positions(ids: tuple[str, ...]) -> dict[str, int]:
    """Cached, because most runs of a suite have the same items and can share one index."""
    return {item: position for position, item in enumerate(ids)}
