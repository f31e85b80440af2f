"""Errors and warnings about a file, as they may be shown when `publish.text` withholds text."""

import re

from evalpages.model.errors import Problem

# Messages cite a file's text as Python writes a string. An apostrophe in a word opens no quote.
_QUOTED = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
# `line 3, column cost` or `results[2].score`. Any other place holds a key, which can be a text.
_PLAIN_PLACE = re.compile(r"(?:line |row |column |, |[\w.\[\]])+", re.ASCII)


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
    """The problems as a page may show them: by their files alone."""
    if level == "all":
        return problems
    files = dict.fromkeys(problem.file for problem in problems)
    return [Problem("cannot be read; `evalpages validate` says why", file) for file in files]
