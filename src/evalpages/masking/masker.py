"""Replaces the secrets in a text or a whole run with `[masked]`, and home folders with `~`.

A run is masked as soon as its file is read, so that nothing later can publish a secret.
"""

import hashlib
import json
import os
import re
from collections import Counter
from copy import copy
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from msgspec import Struct, structs

from evalpages.masking import secrets, surroundings
from evalpages.masking.named_secrets import is_secret_setting
from evalpages.masking.secrets import MASK
from evalpages.model import file_kinds
from evalpages.model.notices import Notice
from evalpages.model.patterns import PatternTimeoutError, user_pattern
from evalpages.model.run import Attachment, Result, Run
from evalpages.model.settings import Redact
from evalpages.model.text import without_colours

T = TypeVar("T")

SHORTEST_SECRET = 4  # a shorter value of a variable would mask ordinary text
# Fields whose values tell things apart, and must still do so once masked.
_IDENTITIES = {
    *("id", "suite", "variant", "version", "not_run", "case_type", "tags", "group"),
    "answer_fields",
}
# A criterion or a score may well be called "Secret".
_KEYED_BY_USERS = {"criteria", "scores", "score_reasons", "former_ids", "items", "owners"}
_SCORES_POSITION = Result.__struct_fields__.index("scores")
_SLASH, _BACKSLASH = b"/\\"  # as numbers, which bytes are searched for fastest
_ESCAPE_IN_JSON = "\\u001b"  # which starts every terminal code


class Masker:
    """Masks known kinds of secret and those that the `redact` setting names, and counts them.

    Use `text` for prose, `identity` for a name that must stay distinct from others, `data` for
    anything nested, and `mask_run` for a whole run. A masker adds up what it has masked in
    `counts`, so make one for each file.
    """

    def __init__(self, redact: Redact) -> None:
        self.counts: Counter[str] = Counter()
        """How many secrets were masked, by field."""
        self.unusable_variables: list[str] = []
        """Those under `redact.env` that are unset or too short."""
        spellings: set[str] = set()
        for variable in dict.fromkeys(redact.env):
            value = os.environ.get(variable, "").strip()
            if len(value) < SHORTEST_SECRET:
                self.unusable_variables.append(variable)
            else:
                spellings.update(_spellings(value))
        longest_first = sorted(spellings, key=lambda value: (-len(value), value))
        patterns = [*map(re.escape, longest_first), *redact.patterns]
        self.own_patterns = [user_pattern(pattern) for pattern in patterns]
        self._hides_home_folders = True

    def for_secrets_only(self) -> "Masker":
        """A masker that leaves home folders as they are."""
        masker = copy(self)
        masker._hides_home_folders = False
        return masker

    def text(self, text: str, field: str = "text") -> str:
        """The text without terminal codes, secrets or home folders. Counts go under `field`."""
        # A colour code inside a secret would hide it here, and no page would show the code.
        masked = self._without_secrets(without_colours(text), field)
        if self._hides_home_folders:
            return surroundings.without_home_folders(masked)
        return masked

    def is_listed_secret(self, text: str) -> bool:
        """Whether the `redact` setting would mask the whole of the text, padding aside."""
        for pattern in self.own_patterns:
            for start, end in pattern.spans(text):
                if start == 0 and end >= len(text.rstrip("=")):
                    return True
        return False

    def message(self, line: str) -> str:
        """A line for the terminal, masked. It never fails, since it may be telling of a failure."""
        try:
            return self.for_secrets_only().text(line)
        except PatternTimeoutError as error:
            return f"error: {error}"

    def _without_secrets(self, text: str, field: str) -> str:
        # All spans are found first: masking one could hide the start of another that it overlaps.
        spans = list(secrets.secret_spans(text))
        if spans:
            spans = _outside_images(spans, text)
        for pattern in self.own_patterns:
            spans += pattern.spans(text)
        if not spans:
            return text
        parts = []
        done = 0
        for start, end in sorted(spans):
            if text[start:end] in ("", MASK):
                continue
            if start >= done:
                parts += [text[done:start], MASK]
                self.counts[field] += 1
            done = max(done, end)
        parts.append(text[done:])
        return "".join(parts)

    def identity(self, name: str, field: str = "id") -> str:
        """A masked name.

        One that held a secret gains a short hash, so that two items never merge.
        """
        masked = self.text(name, field)
        if masked == without_colours(name):
            return name
        digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()
        return f"{masked} {digest[:6]}"

    def run(self, run: Run) -> None:
        """Mask a run in place. A quick scan spares most results the walk over their fields."""
        results = run.results
        run.results = []
        self.data(run)
        run.results = results
        score_names = set().union(*[result.scores for result in results])
        walks_all = self.own_patterns or _may_hold_private_text(sorted(score_names))
        for result in results:
            if walks_all or _may_need_masking(result):
                self.data(result)

    def data(self, value: T, field: str = "") -> T:
        """The value with every text in it masked. Records are changed in place."""
        masked: Any = value
        if isinstance(value, str):
            if field in _IDENTITIES:
                masked = self.identity(value, field)
            else:
                masked = self.text(value, field)
        elif isinstance(value, list):
            masked = self._list(value, field)
        elif isinstance(value, dict):
            masked = {}
            for key, entry in value.items():
                masked_key = self.identity(key, field)
                masked[masked_key] = self._entry(key, entry, field)
        elif isinstance(value, Struct):
            self._record(value, field)
        return masked  # type: ignore[no-any-return]

    def _list(self, items: list[Any], field: str) -> list[Any]:
        masked = [self.data(item, field) for item in items]
        is_pair = len(items) == 2 and isinstance(items[0], str) and "-" in items[0]
        if is_pair and field not in _IDENTITIES:  # headers are often lists of such pairs
            masked[1] = self._entry(items[0], masked[1], field)
        return masked

    def _record(self, record: Struct, field: str) -> None:
        for name in record.__struct_fields__:
            value = getattr(record, name)
            if type(record) is Attachment and _is_file_content(name, value):
                continue
            if value and isinstance(value, str | list | dict | Struct):
                setattr(record, name, self.data(value, field or name))

    def _entry(self, key: str, value: Any, field: str) -> Any:
        """The masked value of a mapping's key. Under a name such as `password`, all of it goes."""
        if field in _KEYED_BY_USERS or value == MASK:
            return self.data(value, field)
        # In a trace, `env` is an argument that the agent chose, and part of the evidence.
        is_environment = field != "trace" and surroundings.is_environment(key, value)
        if not is_environment and not is_secret_setting(key, value):
            return self.data(value, field)
        self.counts[field] += 1
        return MASK


def _outside_images(spans: list[tuple[int, int]], text: str) -> list[tuple[int, int]]:
    """The spans that lie in no embedded image. An image's base64 only looks like keys."""
    for file in file_kinds.embedded_files(text):
        if file.is_image:
            spans = [span for span in spans if span[0] < file.start or span[1] > file.end]
    return spans


def _is_file_content(field: str, value: Any) -> bool:
    """Whether an attachment's field holds the file or its hash. A file is masked on its own."""
    if field == "path":
        return file_kinds.STORED_PATH.fullmatch(value or "") is not None
    return field == "data"


def _spellings(secret: str) -> list[str]:
    """A secret as it is, inside a JSON text, and inside an address."""
    return [secret, json.dumps(secret)[1:-1], quote(secret, safe="")]


def _may_need_masking(result: Result) -> bool:
    """Whether a result needs the walk over its fields.

    The names of its scores are left out: a run repeats them, so they are scanned once.
    """
    if result.trace or result.expected_calls or result.metadata or result.attachments:
        return True
    # Without the fields' names, each of which the scan for hints would stop to look at.
    values = list(structs.astuple(result))
    del values[_SCORES_POSITION]
    return _may_hold_private_text([*filter(None, values)])


def _may_hold_private_text(values: list[Any]) -> bool:
    """False only when the values hold no secret, terminal code or home folder."""
    data = msgspec.json.encode(values)
    if secrets.may_hold_secret(data):
        return True
    if _BACKSLASH not in data and _SLASH not in data:
        return False
    text = data.decode()
    return _ESCAPE_IN_JSON in text or surroundings.may_hold_home_folder(text)


def mask_run(run: Run, masker: Masker) -> None:
    """Mask the run's secrets, and keep together what grading and the gate must match up."""
    if run.rubric:
        for criterion in run.rubric.criteria:
            # As the keys of each result's criteria will be.
            criterion.name = masker.identity(criterion.name, "rubric")
    if run.classifier:
        for result in run.results:  # two classes must not become one
            result.expected = result.expected and masker.identity(result.expected, "expected")
            result.output = result.output and masker.identity(result.output, "output")
    # A kind is no text of the run's, and a pattern in the settings must not mask it.
    typed, run.typed_notices = run.typed_notices, []
    run.notices += [notice.text for notice in typed if notice.text not in run.notices]
    sentences = list(run.notices)
    masker.run(run)
    masked = dict(zip(sentences, run.notices, strict=True))
    for notice in typed:
        run.add_notice(Notice(notice.kind, masked[notice.text]))
