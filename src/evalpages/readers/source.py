"""One file under the runs folder, as a reader sees it."""

import re
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar, cast
from xml.etree.ElementTree import Element

from evalpages.model.errors import EvalpagesError
from evalpages.model.run import DEFAULT_SUITE
from evalpages.model.settings import Settings, SourceRule, SuiteSettings, path_matches
from evalpages.parsing import documents
from evalpages.parsing.dates import without_date
from evalpages.parsing.documents import DATA_SUFFIXES
from evalpages.parsing.held_files import open_file
from evalpages.parsing.sheets import SHEET_SUFFIXES
from evalpages.parsing.values import key_of

T = TypeVar("T")

# A file with one of these that no reader knows is an error; any other is passed over.
RESULT_SUFFIXES = (*DATA_SUFFIXES, *SHEET_SUFFIXES, ".eval", ".xml")

# Words that any eval's files and folders may be called, so they name no suite.
_GENERIC_WORD = re.compile(
    r"runs?|results?|evals?|evaluations?|outputs?|out|reports?|logs?|data|tests?|pytest|junit"
    r"|deepeval|promptfoo|latest|artifacts?|sheet|suite|archive[sd]?|old|older"
)
# The first bytes of every zip file that has a member.
_ZIP_START = b"PK\x03\x04"


def is_generic(name: str) -> bool:
    """Whether a name such as `test_results_2` says nothing of what was tested."""
    words = re.findall(r"[^\W\d_]+", key_of(without_date(name)))
    return all(_GENERIC_WORD.fullmatch(word) for word in words)


@dataclass(frozen=True, eq=False)
class Source:
    """One file under the runs folder, with the settings that apply to it.

    Every reader is given the same source, first to recognise the file and then to read it. Its
    content is parsed on first use, and once: take it as `text`, `xml` or `data`, or as `mapping`,
    `rows` or `first_row` where the shape is not yet known. Other files of the same run come from
    `neighbours`, which lets the cache notice when they change.
    """

    path: Path
    root: Path
    settings: Settings
    _looked_at: list[str] = field(default_factory=list, init=False)
    _worked_out: dict[object, Any] = field(default_factory=dict, init=False)

    @cached_property
    def relative(self) -> PurePosixPath:
        """The path from the runs folder."""
        return PurePosixPath(self.path.relative_to(self.root).as_posix())

    @cached_property
    def suffix(self) -> str:
        """The ending that says what the file holds."""
        return documents.content_suffix(self.path)

    @cached_property
    def rule(self) -> SourceRule:
        """What `sources` says of the file."""
        return self.settings.source_rule(self.relative)

    @property
    def encoding(self) -> str | None:
        """The encoding that the settings give, for a file that is not Unicode."""
        return self.rule.encoding or self.settings.site.encoding

    @property
    def read_patterns(self) -> tuple[str, ...]:
        """The neighbours that were asked for, so that a change in them renews the cache."""
        return tuple(self._looked_at)

    @cached_property
    def is_zip(self) -> bool:
        """Whether it is a zip file, by its first bytes and whatever its name."""
        with open_file(self.path) as file:
            return file.read(len(_ZIP_START)) == _ZIP_START

    @cached_property
    def text(self) -> str:
        """The content, decoded."""
        return documents.read_text(self.path, self.encoding)

    @cached_property
    def xml(self) -> Element | None:
        """The root element, when the content is XML."""
        if self.is_zip or self.suffix in SHEET_SUFFIXES:
            return None
        if self.suffix != ".xml" and not re.match(r"\s*<[?\w]", self.text):
            return None
        return documents.parse_xml(self.text)

    @cached_property
    def data(self) -> Any:
        """JSON or YAML content; JSON Lines of two lines or more as a list; else None."""
        if self.is_zip or self.suffix in SHEET_SUFFIXES:
            return None
        if self.suffix not in DATA_SUFFIXES and not re.match(r"\s*[\[{]", self.text):
            return None
        return documents.parse_data(self.text, self.suffix)

    @property
    def mapping(self) -> dict[str, Any]:
        """The data when it is a mapping, else an empty one."""
        return self.data if isinstance(self.data, dict) else {}

    @property
    def rows(self) -> list[Any]:
        """The data as rows: a JSON Lines file of one line is one row."""
        if isinstance(self.data, list):
            return self.data
        if self.mapping:
            return [self.mapping]
        return []

    @property
    def first_row(self) -> dict[str, Any]:
        """The first row when it is a mapping, else an empty one."""
        if self.rows and isinstance(self.rows[0], dict):
            return self.rows[0]
        return {}

    @property
    def folder_suite(self) -> str:
        """The nearest folder under the runs folder whose name says something."""
        for folder in reversed(self.relative.parts[:-1]):
            if not is_generic(folder):
                return without_date(folder)
        return DEFAULT_SUITE

    def suite_settings(self, suite: str) -> SuiteSettings:
        """The settings for a run that the reader would put in `suite`."""
        return self.settings.suite(self.rule.suite or suite)

    def is_read_with(self, other: "Source") -> bool:
        """Whether a neighbour is read at all, and under the same settings."""
        if other.rule != self.rule or ".review." in other.path.name:
            return False
        shared = set(self.relative.parts)
        if any(part.startswith(".") and part not in shared for part in other.relative.parts):
            return False
        return not any(path_matches(other.relative, each) for each in self.settings.site.ignore)

    def once(self, work: "Callable[[Source], T]") -> T:
        """The result of `work(self)`, kept so that recognising and reading can share it."""
        if work not in self._worked_out:
            self._worked_out[work] = work(self)
        return cast(T, self._worked_out[work])

    def seen_as(self, relative: PurePosixPath, rule: SourceRule) -> "Source":
        """The same content, in another place under the runs folder and under another rule."""
        other = copy(self)
        vars(other).update(relative=relative, rule=rule, _worked_out={})
        return other

    def forget_content(self) -> None:
        """Free what was parsed: a large file's text need not outlive its reading."""
        self._worked_out.clear()
        for parsed in ("text", "data", "xml"):
            vars(self).pop(parsed, None)

    def neighbours(self, pattern: str) -> list["Source"]:
        """The files that match, from this file's folder. A `Claim` makes them part of its run."""
        self._looked_at.append(pattern)
        paths = matching_files(self.path, pattern)
        return [_Companion(path, self.root, self.settings) for path in paths]


class _Companion(Source):
    """A neighbour of the file being read. Its faults are reported under its own name."""

    @cached_property
    def data(self) -> Any:
        """The parsed content, with this file named in any error."""
        try:
            return Source(self.path, self.root, self.settings).data
        except EvalpagesError as error:
            raise error.in_file(self.path) from None


def matching_files(beside: Path, pattern: str) -> list[Path]:
    """The other files that match a pattern, from a file's folder."""
    folder = beside.parent
    while pattern.startswith("../"):  # so that each file has one spelling
        folder, pattern = folder.parent, pattern.removeprefix("../")
    return sorted(path for path in folder.glob(pattern) if path.is_file() and path != beside)
