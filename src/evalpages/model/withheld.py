"""What stands in for ids, tags and messages where the `publish` setting withholds text."""

import hashlib
import re
from collections.abc import Iterable

from evalpages.model.errors import Problem

# Too many for two items of a suite to share by chance.
_HASH_CHARS = 12
# A longer tag is rather a sentence, such as the `topic` of an essay, than the name of a kind.
_LABEL_WORDS, _LABEL_BYTES = 4, 48
_HIDDEN_FIELD = re.compile(rf"field-[0-9a-f]{{{_HASH_CHARS}}}")
# Messages cite a file's text as Python writes a string. An apostrophe in a word opens no quote.
_QUOTED = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
# `line 3, column cost` or `results[2].score`. Any other place holds a key, which can be a text.
_PLAIN_PLACE = re.compile(r"(?:line |row |column |, |[\w.\[\]])+", re.ASCII)


def text_hash(text: str) -> str:
    """A short hash that stands for a text in a name: the same in every run, and not readable."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_HASH_CHARS]


def hidden_id(item_id: str) -> str:
    """The id that is published in place of this one."""
    return f"item-{text_hash(item_id)}"


def public_label(label: str) -> str:
    """A tag or case type as it is published where text is withheld."""
    if len(label.split()) <= _LABEL_WORDS and len(label.encode(errors="replace")) <= _LABEL_BYTES:
        return label
    return f"tag-{text_hash(label.casefold())}"


def as_labels(names: Iterable[str]) -> set[str]:
    """The tags, with their case folded, that a setting's names may stand for."""
    labels: set[str] = set()
    for name in names:
        labels.update((name.casefold(), public_label(name).casefold()))
    return labels


def hidden_field(name: str) -> str:
    """The name that is published for a field of a withheld answer. A hidden name stays as it is."""
    return name if _HIDDEN_FIELD.fullmatch(name) else f"field-{text_hash(name)}"


def public_message(message: str, level: str) -> str:
    """A message about a file, without what it quotes: a CI job's log is as public as the site."""
    return message if level == "all" else _QUOTED.sub("[withheld]", message)


def printable_problem(problem: Problem, level: str) -> Problem:
    """The problem as a command may print it."""
    if level == "all":
        return problem
    where = problem.where
    if not _PLAIN_PLACE.fullmatch(where):
        line = re.match(r"(?:line|row) \d+", where)
        where = line[0] if line else ""
    return Problem(public_message(problem.cause, level), problem.file, where)


def public_problems(problems: list[Problem], level: str) -> list[Problem]:
    """The problems as a page may show them: where text is withheld, by their files alone."""
    if level == "all":
        return problems
    files = dict.fromkeys(problem.file for problem in problems)
    return [Problem("cannot be read; `evalpages validate` says why", file) for file in files]
