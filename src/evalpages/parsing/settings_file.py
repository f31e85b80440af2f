"""`evalpages.yml`, with defaults passed down to each suite and the files it names read."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import structs

from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.run import ScoreSettings
from evalpages.model.settings import Definitions, Settings, SiteSettings, SuiteSettings
from evalpages.model.withheld import printable_problem
from evalpages.parsing.definitions import load_dataset, load_judge, load_rubric, named_file
from evalpages.parsing.documents import parse_data, read_text
from evalpages.parsing.faults import Faults
from evalpages.parsing.records import convert
from evalpages.parsing.scores import check_score_settings
from evalpages.parsing.values import key_of, name, with_plain_keys

# Looked for in this order when no settings file is named.
DEFAULT_NAMES = ("evalpages.yml", "evalpages.yaml")
# The settings that name a file or hold its content. Each is also a field of `Definitions`.
_LOADERS: dict[str, Callable[[Any, Path, list[str], str | None], Any]] = {
    "dataset": load_dataset,
    "rubric": load_rubric,
    "judge": load_judge,
}


def find_settings(folder: Path) -> Path | None:
    """The settings file in a folder, if it has one."""
    for file_name in DEFAULT_NAMES:
        path = folder / file_name
        if path.is_file():
            return path
    return None


def load_settings(path: Path | None, warnings: list[str]) -> Settings:
    """The settings in a file, or the defaults when there is none."""
    if path is None:
        return Settings()
    try:
        site = _site_settings(read_text(path))
        settings = Settings(site, folder=str(path.parent), files=[str(path)])
        _read_definitions(settings, warnings)
    except EvalpagesError as error:
        raise error.in_file(path) from None
    return settings


def _site_settings(text: str) -> SiteSettings:
    if not text.strip():
        return SiteSettings()
    data = parse_data(text, ".yml") or {}
    site = convert(data, SiteSettings)
    written = _written_suites(data)
    former_names = {suite: _former_names(suite, site) for suite in written}
    renamed = set[str]().union(*former_names.values())
    suites = {}
    for suite in written:
        if suite not in renamed:
            suites[suite] = _suite_settings(suite, former_names[suite], written, site)
    site.suites = suites
    return site


def _former_names(suite: str, site: SiteSettings, newer: tuple[str, ...] = ()) -> list[str]:
    """A suite's earlier names, oldest first, with those that they list in their turn."""
    names = []
    for former in site.suites.get(suite, SuiteSettings()).formerly:
        if former in newer:
            cause = f"{former!r} and {suite!r} are each a former name of the other; remove one"
            raise EvalpagesError(Problem(cause, where=f"suites.{suite}.formerly"))
        if former != suite:
            names += [*_former_names(former, site, (*newer, suite)), former]
    return list(dict.fromkeys(names))


def _suite_settings(
    suite: str, former_names: list[str], written: dict[str, dict[Any, Any]], site: SiteSettings
) -> SuiteSettings:
    """The top level's settings, then each former name's, then the suite's own, key by key."""
    settings: SuiteSettings = site
    for each in (*former_names, suite):
        own = site.suites.get(each, SuiteSettings())
        defaults = settings
        settings = _with_defaults(own, written.get(each, {}), defaults)
        settings.scores = _merged_scores(own.scores, defaults.scores, f"suites.{each}.scores")
        if each != suite and own.retired is True:
            # It says that the name has stopped, and must not switch off the new one's check.
            settings.retired = defaults.retired
    settings.formerly = former_names or settings.formerly
    return settings


def _written_suites(data: dict[Any, Any]) -> dict[str, dict[Any, Any]]:
    """Each suite's keys as typed, since a record cannot tell a default from a written value."""
    suites = {}
    for label, section in data.items():
        if key_of(str(label)) == "suites" and section:
            for suite, written in section.items():
                suites[name(suite)] = written or {}
    return suites


def _with_defaults(own: Any, written: dict[Any, Any], defaults: Any) -> Any:
    """A suite's settings: `own` where a key was written, and else `defaults`.

    Thresholds are inherited one by one.
    """
    by_key = with_plain_keys(written)
    inherited = {}
    for key in own.__struct_fields__:
        if key not in by_key:
            inherited[key] = getattr(defaults, key)
    if by_key.get("thresholds"):
        inherited["thresholds"] = _with_defaults(
            own.thresholds, by_key["thresholds"], defaults.thresholds
        )
    return structs.replace(own, **inherited)


def _merged_scores(
    own: dict[str, ScoreSettings], defaults: dict[str, ScoreSettings], where: str
) -> dict[str, ScoreSettings]:
    """What the top level says of each score, with what a suite adds to it."""
    faults = Faults()
    merged = dict(defaults)
    for score, stated in own.items():
        given = {key: value for key, value in structs.asdict(stated).items() if value is not None}
        merged[score] = structs.replace(defaults.get(score, stated), **given)
        check_score_settings(merged[score], f"{where}.{score}", faults)
    faults.raise_problems()
    return merged


def _read_definitions(settings: Settings, warnings: list[str]) -> None:
    loader = _DefinitionLoader(Path(settings.folder), warnings, settings.site.encoding)
    settings.default_definitions = loader.definitions(settings.site)
    for suite_name, suite in settings.site.suites.items():
        settings.definitions_by_suite[suite_name] = loader.definitions(suite)
    settings.files += loader.files
    if loader.problems:
        level = settings.site.publish.text
        raise EvalpagesError(*[printable_problem(problem, level) for problem in loader.problems])


class _DefinitionLoader:
    """Reads each dataset, rubric and judge once, however many suites share it."""

    def __init__(self, folder: Path, warnings: list[str], encoding: str | None) -> None:
        self.encoding = encoding
        self.folder = folder
        self.warnings = warnings
        self.files: list[str] = []
        self.problems: list[Problem] = []
        self._loaded: dict[str, Any] = {}

    def definitions(self, suite: SuiteSettings) -> Definitions:
        fields = {}
        for setting in _LOADERS:
            value = getattr(suite, setting)
            if value is None:
                continue
            key = f"{setting} {value}"
            if key not in self._loaded:
                self._loaded[key] = self._load(setting, value)
            fields[setting] = self._loaded[key]
        return Definitions(**fields)

    def _load(self, setting: str, value: object) -> Any:
        file = named_file(value, self.folder)
        if file:
            self.files.append(str(file))
        try:
            return _LOADERS[setting](value, self.folder, self.warnings, self.encoding)
        except EvalpagesError as error:
            self.problems += error.problems
            return None
