"""The table of verdicts beside a file of traces, and the other trace files that it grades."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from evalpages.model.errors import EvalpagesError
from evalpages.parsing import dates
from evalpages.parsing.held_files import open_file
from evalpages.readers.formats.otlp.spans import holds_spans, plain_id
from evalpages.readers.shapes.row_finding import find_table
from evalpages.readers.source import Source
from evalpages.readers.table.table import Table

_SHEETS = ("*.[cCtT][sS][vV]", "*.[xX][lL][sS][xX]")
_JSON_FILES = ("*.*[jJ][sS][oO][nN]", "*.[jJ][sS][oO][nN][lL]")
_TRACE_ID = re.compile(r"(context|otel)?traceid")
_HEAD_BYTES = 16_000
_SPANS_AT_HEAD = re.compile(rb'"resource_?(spans|logs|metrics)"|"batches"|"span_id"', re.IGNORECASE)


class Verdicts(NamedTuple):
    """A table with a column of trace ids."""

    source: Source
    table: Table
    label: str
    trace_ids: list[str]
    """Of each row."""


def _beside(source: Source, patterns: tuple[str, ...]) -> Iterator[Source]:
    for pattern in patterns:
        for other in source.neighbours(pattern):
            # `sources` may well have a rule for the traces and none for their table.
            if source.is_read_with(other.seen_as(other.relative, source.rule)):
                yield other


def _head(source: Source) -> bytes:
    """The first bytes, which spare parsing every neighbour. UTF-16 only pads ASCII with zeros."""
    with open_file(source.path) as file:
        return file.read(_HEAD_BYTES).replace(b"\0", b"").lower()


def tables_beside(source: Source) -> Iterator[list[Verdicts]]:
    """The tables with a column of trace ids, in groups.

    The likelier come first, to spare the rest.
    """
    for patterns in (_SHEETS, _JSON_FILES):
        files = list(_beside(source, patterns))
        yield _tables([each for each in files if not are_of_two_days(source, each)])
        yield _tables([each for each in files if are_of_two_days(source, each)])


def are_of_two_days(one: Source, other: Source) -> bool:
    """Whether the files' names have different dates."""
    return len({_day_in(one.path.stem), _day_in(other.path.stem)} - {None}) > 1


@lru_cache(maxsize=4096)  # each file of a folder asks about every other
def _day_in(name: str) -> date | None:
    moment = dates.dates_in_names({name}).moments.get(name)
    return moment.date() if moment else None


def _tables(files: list[Source]) -> list[Verdicts]:
    """The tables of verdicts among some files. One that cannot be read reports that itself."""
    found = []
    for other in files:
        head = _head(other)
        if b"resourcespans" in head or not (b"trace" in head or other.is_zip):
            continue
        with suppress(EvalpagesError):
            table = None if holds_spans(other) else _table_of(other)
            labels = table.labels_like(_TRACE_ID) if table else []
            if table and labels:
                trace_ids = list(map(plain_id, table.texts(labels[0])))
                found.append(Verdicts(other, table, labels[0], trace_ids))
    return found


def _table_of(source: Source) -> Table | None:
    finding = find_table(source)
    while True:
        try:
            next(finding)
        except StopIteration as done:
            table: Table | None = done.value
            return table


def trace_files_beside(source: Source) -> Iterator[Source]:
    """The other files of spans. One that cannot be read reports that itself."""
    for other in sorted(_beside(source, _JSON_FILES), key=lambda each: each.path):
        with suppress(EvalpagesError):
            if _SPANS_AT_HEAD.search(_head(other)) and holds_spans(other):
                yield other
