"""What `evalpages.yml` can say. docs/settings.md describes each setting."""

import os
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from evalpages.model.field_types import Amount, Count, Dollars, Fraction, Layer, Name, Names, Record
from evalpages.model.run import Item, Judge, Rubric, ScoreSettings, Winner

TEMPLATE_FOLDER = "site_template"  # the usual name of a folder of templates
_USUAL_MAIN_BRANCHES = ("main", "master")

# As in `field_types`, each `kind` names the function in `parsing.values` that reads it.
Pattern = Annotated[str, Meta(extra={"kind": "pattern"})]
WebAddress = Annotated[str, Meta(extra={"kind": "web_address"})]
AllOrNames = Annotated[Any, Meta(extra={"kind": "all_or_names"})]
Encoding = Annotated[str, Meta(extra={"kind": "encoding"})]
Colour = Annotated[str, Meta(extra={"kind": "colour"})]
Outcome = Literal["passed", "failed", "errored", "skipped"]
"""What a word in a table can say of an attempt."""


class Thresholds(Record, kw_only=True):
    """The numbers behind a decision. docs/decisions.md explains each."""

    cost_margin: Fraction = 0.10
    latency_margin: Fraction = 0.20
    steps_margin: Fraction = 0.10
    possible_drop_p: Fraction = 0.2
    error_count: Count = 2
    error_share: Fraction = 0.05
    unscored_count: Count = 2
    unscored_share: Fraction = 0.05
    dropped_share: Fraction = 0.20
    dropped_lift: Fraction = 0.01
    critical_score: Fraction = 0.5
    critical_few: Count = 10
    critical_history: Count = 5
    critical_several: Count = 2
    confirm_odds: Count = 20
    slice_items: Count = 5
    shift_z: Amount = 4.0
    judge_labels: Count = 50
    judge_kappa: Fraction = 0.6
    judge_temperature: Amount = 0.3
    position_margin: Fraction = 0.10


class ClassTargets(Record, kw_only=True):
    """The least that one class of a classifier should reach."""

    precision: Fraction | None = None
    recall: Fraction | None = None
    f1: Fraction | None = None


class Owners(Record, kw_only=True):
    """Who looks into a failure, by its layer, tag or case type."""

    default: Name | None = None
    layers: dict[Layer, Name] = {}
    tags: dict[str, Name] = {}
    case_types: dict[str, Name] = {}


class LayerRule(Record, kw_only=True):
    """A rule that suggests a layer for the failures whose reason or errors match a pattern."""

    match: Pattern
    layer: Layer


class SuiteSettings(Record, kw_only=True):
    """How one suite is read and judged. These stand at the top as defaults, or under `suites`."""

    description: str | None = None
    formerly: Names = []
    """Earlier names of this suite, whose runs are part of its history."""
    dataset: Any = None  # each of these three is a file's name or its content
    rubric: Any = None
    judge: Any = None
    target: Fraction | None = None
    margin: Fraction = 0.05
    critical: Names = field(default_factory=lambda: ["adversarial"])
    must_pass: Names = []
    accepted_failures: Names = []
    retired: AllOrNames = False
    """What is history, and judged no more: true for the whole suite, or the names of variants."""
    pass_score: float | None = None
    scores: dict[str, ScoreSettings] = {}
    classes: dict[str, ClassTargets] = {}
    slices: Names = []
    """Keys of the results' metadata to break them down by."""
    step_limit: Count | None = None
    scorer: Name | None = None
    variants: Literal["separate", "merge"] = "separate"
    columns: dict[str, str] = {}
    outcomes: dict[str, Outcome] = {}
    """What a table's own words for an outcome mean."""
    baseline: Name | None = None
    """In a run of preferences, the side to beat."""
    winners: dict[str, Winner] = {}
    """What a table's own codes for a winner mean."""
    layer_rules: list[LayerRule] = []
    owners: Owners = field(default_factory=Owners)
    thresholds: Thresholds = field(default_factory=Thresholds)

    def is_retired(self, variant: str | None) -> bool:
        """Whether that variant is history, and judged no more."""
        if isinstance(self.retired, list):
            return (variant or "default") in self.retired
        return bool(self.retired)


class SourceRule(Record, kw_only=True):
    """How to read and name the files that a path pattern under `sources` matches."""

    suite: Name | None = None
    variant: Name | None = None
    format: Name | None = None
    encoding: Encoding | None = None
    items: Name | None = None
    """The path to the items in a nested file, such as `report.cases`."""
    columns: dict[str, str] = {}
    outcomes: dict[str, Outcome] = {}


class Redact(Record, kw_only=True):
    """What to mask besides the usual secrets: patterns, and the values of variables."""

    patterns: list[Pattern] = []
    env: Names = []


class Price(Record, kw_only=True):
    """A model's prices, in US dollars per million tokens."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class Publish(Record, kw_only=True):
    """How much of the runs goes on the site."""

    text: Literal["all", "failures", "numbers"] = "all"
    keep: Count | None = None
    """How many of each line's latest runs keep the text of their passes."""
    traces: Count | None = None
    """How many of each line's latest runs keep their traces."""
    attachments: Literal["all", "failures", "none"] | None = None
    """Whose attached files are published. It follows `text` unless stated.

    Files that are neither text nor images go out only where it is stated.
    """
    max_mb: Amount = 1000


class Colours(Record, kw_only=True):
    """The site's own colours, in place of the theme's."""

    primary: Colour | None = None
    accent: Colour | None = None


class SiteSettings(SuiteSettings, kw_only=True):
    """The whole settings file: the site's settings, and the defaults for every suite."""

    title: Name = "Eval reports"
    site_url: WebAddress | None = None
    repo_url: WebAddress | None = None
    frame: Literal["material", "plain"] = "material"
    logo: Name | None = None
    colors: Colours = field(default_factory=Colours)
    templates: Name | None = None
    runs: Name = "runs"
    main_branch: Name | None = None
    sources: dict[str, SourceRule] = {}
    ignore: Names = []
    encoding: Encoding | None = None
    redact: Redact = field(default_factory=Redact)
    prices: dict[str, Price] = {}
    publish: Publish = field(default_factory=Publish)
    suites: dict[str, SuiteSettings] = {}

    def __post_init__(self) -> None:
        # The Action names the repository's default branch here, so that it needs no setting.
        self.main_branch = self.main_branch or os.environ.get("EVALPAGES_MAIN_BRANCH") or None

    def side_branch(self, branch: str | None) -> str | None:
        """A run's branch, or None when the run belongs to the main line."""
        name = (branch or "").removeprefix("refs/heads/").removeprefix("origin/")
        main_names = (self.main_branch,) if self.main_branch else _USUAL_MAIN_BRANCHES
        is_main = name.casefold() in map(str.casefold, main_names)
        return None if is_main or name in ("", "HEAD") else name  # a detached HEAD is no branch


class Dataset(Struct):
    """The items that a suite is meant to run, by id."""

    name: str | None
    folder: str
    """Where the files that inputs name are looked for."""
    items: dict[str, Item]


class Definitions(Struct):
    """A suite's dataset, rubric and judge, read from wherever the settings point."""

    dataset: Dataset | None = None
    rubric: Rubric | None = None
    judge: Judge | None = None


class Settings(Struct):
    """A project's settings: `evalpages.yml` with its defaults applied, and the files it names read.

    `site` is the file itself. Keys at its top are the defaults for every suite, and `suites.<name>`
    has a suite's own, so ask `suite(name)` for what holds there. With no file, `Settings()` is a
    complete and working set.
    """

    site: SiteSettings = field(default_factory=SiteSettings)
    folder: str = "."
    definitions_by_suite: dict[str, Definitions] = {}
    default_definitions: Definitions = field(default_factory=Definitions)
    files: list[str] = []
    """The settings file and those it names, which are never taken for runs."""
    column_flags: dict[str, str] = {}
    """The columns chosen with `--column`, which win over every `columns` setting."""

    def current_name(self, suite: str) -> str:
        """The suite's name today, which differs where another lists it under `formerly`."""
        for name, settings in self.site.suites.items():
            if suite in settings.formerly:
                return name
        return suite

    def suite(self, name: str) -> SuiteSettings:
        """A suite's own settings, or the defaults when it has none."""
        return self.site.suites.get(self.current_name(name), self.site)

    def definitions(self, suite: str) -> Definitions:
        """A suite's dataset, rubric and judge."""
        return self.definitions_by_suite.get(self.current_name(suite), self.default_definitions)

    def source_rule(self, path: PurePosixPath) -> SourceRule:
        """The first `sources` entry that matches a path under the runs folder."""
        for pattern, rule in self.site.sources.items():
            if path_matches(path, pattern):
                return rule
        return SourceRule()


def path_matches(path: PurePosixPath, pattern: str) -> bool:
    """Whether the pattern names the file, a folder above it, or (with no slash) any one part."""
    pattern = pattern.replace("\\", "/").removeprefix("./").strip("/")
    at_top_level = pattern.replace("**/", "")  # `**/` also stands for no folder at all
    folders = path.parents[:-1]
    for name in map(str, [path, *folders, *path.parts]):
        if fnmatchcase(name, pattern) or fnmatchcase(name, at_top_level):
            return True
    return False
