"""Ids and labels for imported runs and items.

A secret that was cut or respelled could no longer be found, so text is masked here first.
"""

import hashlib
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

from evalpages.masking.masker import Masker
from evalpages.model.settings import Redact
from evalpages.parsing import dates, values
from evalpages.readers.source import Source, is_generic

T = TypeVar("T")

# Enough words to know an item by, and few enough for a table's cell.
LABEL_CHARS = 60
# A longer id is really the item's text, and is shortened as text is.
OWN_ID_CHARS = 120
# Enough for thousands of texts that start alike.
_ITEM_HASH_CHARS = 10
# For a table's rows. Changing it renames stored items.
_INPUT_HASH_CHARS = 8
# The day and the suite already tell most runs apart.
_RUN_HASH_CHARS = 8

# So long a word could be a key that masking does not know, unless it reads like
# `tests/test_refund.py::test_v2`.
_LONG_TOKEN = re.compile(r"[!-~]{20,}")
_PLAIN_WORD = r"(?:[a-z]{1,16}(?:\d{1,3}[a-z]?)?|\d{1,4})"
_IDENTIFIER = re.compile(rf"{_PLAIN_WORD}(?:[_./\\:-]+{_PLAIN_WORD})*")
# Home folders on Linux, macOS and Windows, which are named after their user.
_HOME_FOLDER = re.compile(r"(?:[A-Za-z]:)?[/\\](?:home|Users)[/\\][^/\\]+(?=[/\\])")

_DEFAULT_MASKER = Masker(Redact())
masker = ContextVar("masker", default=_DEFAULT_MASKER)
"""Set by `read_runs` for the file being read."""


class Identity(NamedTuple):
    """What an id is made from, for a case that has none."""

    label: Any
    """The readable start of the id."""
    facets: Sequence[Any]
    """The first identifies the case. Later ones count only where they tell cases apart, so that
    editing them does not turn an item into a new one. A facet of None is not known."""


def masked(value: T) -> T:
    """The value with its secrets masked, by the settings of the file being read.

    Home folders go later, with the whole run's, so that an id matches that of a stored run.
    """
    return masker.get().for_secrets_only().data(value)


def _canonical(value: Any) -> str:
    return json.dumps(_composed(values.plain(value)), sort_keys=True)


def _composed(value: Any) -> Any:
    """The value with accents composed, so that both ways of saving one give the same id."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    if isinstance(value, list):
        return [_composed(entry) for entry in value]
    if isinstance(value, dict):
        return {_composed(key): _composed(entry) for key, entry in value.items()}
    return value


def _digest(value: Any, length: int) -> str:
    return hashlib.sha256(_canonical(value).encode()).hexdigest()[:length]


def short_label(text: str) -> str:
    """The start of a text on one line, in whole words, less any that could be a secret."""
    safe = _LONG_TOKEN.sub(_identifier_or_ellipsis, masked(_composed(text)))
    line = " ".join(safe.split())
    if len(line) <= LABEL_CHARS:
        return line
    # Scripts without spaces can be cut anywhere; a run of ASCII goes whole.
    return re.sub(r"[!-~]*$", "", line[: LABEL_CHARS + 1]).rstrip() + "…"


def _identifier_or_ellipsis(token: re.Match[str]) -> str:
    if _IDENTIFIER.fullmatch(token[0]):
        return token[0]
    return "…"


def text_id(label: Any, identity: Any = None) -> str:
    """The label's first words, and a hash of the identity, which is by default the label."""
    if identity is None:
        identity = label
    start = short_label(values.text(masked(label)))
    return f"{start} {_digest(identity, _ITEM_HASH_CHARS)}".strip()


def input_id(test_input: Any) -> str:
    """The id of a table's row that has none: its input, or the start of that and a hash."""
    original = values.text(test_input)
    line = values.one_line(original)
    safe_line = values.one_line(masked(original))
    digest = hashlib.sha256(line.encode()).hexdigest()[:_INPUT_HASH_CHARS]
    start = _first_words(line)
    # The id is masked later, with the run. That misses a secret that is cut or respaced here.
    if not safe_line.startswith(masked(start)):
        return f"{_first_words(safe_line)} {digest}".strip()
    if start == line:
        return line
    return f"{start} {digest}".strip()


def _first_words(line: str) -> str:
    if len(line) <= LABEL_CHARS:
        return line
    return line[: LABEL_CHARS + 1].rpartition(" ")[0]


def own_id(value: Any) -> Any:
    """The tool's id for an item, unless it is too long or would lose its spacing."""
    if not isinstance(value, str):
        return value
    keeps_spacing = value.strip() == " ".join(value.split())
    if len(value) <= OWN_ID_CHARS and keeps_spacing:
        return value
    return text_id(value)


def item_ids(cases: Sequence[Identity]) -> list[str]:
    """An id for each case. Cases that nothing tells apart share one, as attempts do."""
    if not cases:
        return []
    keys: list[tuple[str, ...]] = [(_canonical(case.facets[0]),) for case in cases]
    for depth in range(1, len(cases[0].facets)):
        keys = _told_apart(keys, [case.facets[depth] for case in cases])
    ids = []
    for case, key in zip(cases, keys, strict=True):
        ids.append(text_id(case.label, key))
    return ids


def _told_apart(keys: list[tuple[str, ...]], facets: list[Any]) -> list[tuple[str, ...]]:
    """The keys, with the facet added to those that cases share though they differ in it."""
    facets_by_key = defaultdict(set)
    for key, facet in zip(keys, facets, strict=True):
        if facet is not None:
            facets_by_key[key].add(_canonical(facet))
    longer_keys = []
    for key, facet in zip(keys, facets, strict=True):
        if len(facets_by_key[key]) > 1:
            longer_keys.append((*key, _canonical(facet)))
        else:
            longer_keys.append(key)
    return longer_keys


def numbered(names: Iterable[str]) -> list[str]:
    """The names, with "(2)" and so on after those that repeat."""
    counts: Counter[str] = Counter()
    distinct = []
    for name in names:
        counts[name] += 1
        if counts[name] == 1:
            distinct.append(name)
        else:
            distinct.append(f"{name} ({counts[name]})")
    return distinct


def run_id(date: Any, suite: str, tool_id: Any, *parts: Any) -> str | None:
    """A run's id, such as `2025-03-18-theory-of-mind-5f0c1a9e`. None when the tool gave none."""
    if not tool_id:
        return None
    words = []
    if date:
        words.append(f"{dates.moment(date):%Y-%m-%d}")
    words += re.findall(r"[a-z0-9]+", short_label(without_home(suite)).lower())
    words.append(_digest([tool_id, *parts], _RUN_HASH_CHARS))
    return "-".join(words)


def without_home(name: Any) -> Any:
    """A model's name, which may be a local path, without the user's name in it."""
    if not isinstance(name, str):
        return name
    return _HOME_FOLDER.sub("~", name)


def agent_variant(model: Any, agent: Any) -> str:
    """A variant's name: `model / agent`, or whichever of the two is known."""
    names = []
    for part in (model, agent):
        if part:
            names.append(values.name(without_home(part)))
    return " / ".join(names)


def suite_name(source: Source, *candidates: Any) -> str:
    """The first name from the file that says something, else the folder's."""
    for candidate in candidates:
        if isinstance(candidate, str):
            name = values.name(candidate)
            if not is_generic(name):
                return name
    return source.folder_suite


def name_from_path(source: Source, *usual_names: str) -> str | None:
    """The file's name without its date, or its folder's when the file's says nothing."""
    folders = reversed(source.relative.parts[:-1])
    for dated_name in (source.path.stem, *folders, source.root.resolve().name):
        name = dates.without_date(dated_name)
        if name not in usual_names and not is_generic(name):
            return name
    return None
