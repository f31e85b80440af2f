"""What `validate` says of how a table was read."""

import glob
import json

from evalpages.readers.interface import Source
from evalpages.readers.shapes.rows import Row
from evalpages.readers.table import vocabulary
from evalpages.readers.table.cell_reading import is_latency_unit_unknown, latency_unit
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.plan import how_to_choose
from evalpages.readers.table.row_reading import ResultReader

# The choices that a reader is likeliest to want otherwise.
_PASTED_FIELDS = ("id", "input", "expected", "output", "passed", "score")


def _settings_to_paste(columns: Columns, source: Source) -> str:
    """Settings that give this same reading, as one line of YAML."""
    rule: Row = {}
    if columns.table.path:
        rule["items"] = columns.table.path
    rule["columns"] = {}
    for field in _PASTED_FIELDS:
        label = columns.labels.get(field)
        if label and label != columns.status and label not in columns.table.hidden:
            rule["columns"][field] = label
    sources = json.dumps({glob.escape(str(source.relative)): rule}, ensure_ascii=False)
    return f"sources: {sources}"


def explain(columns: Columns, reader: ResultReader, source: Source) -> None:
    """Say which column was read as what, for `validate` to print."""
    lines = source.explanations
    if columns.table.path:
        lines.append(f"items: under {columns.table.path}")
    if columns.document:
        choice = how_to_choose("id", columns.document)
        lines.append(
            f"id: {columns.document} with the text of {columns.labels['input']}, since one id "
            f"has several of those; to make them attempts, use {choice}"
        )
    elif "id" not in columns.labels and "input" in columns.labels:
        lines.append(f"id: the text of {columns.labels['input']}")
    for field in vocabulary.FIELDS:
        label = columns.labels.get(field)
        if label and field == "latency_s" and is_latency_unit_unknown(columns):
            choice = how_to_choose("latency_ms", label)
            lines.append(f"latency: {label} (no unit; for milliseconds, use {choice})")
        elif label and field == "latency_s":
            lines.append(f"{field}: {label} ({latency_unit(columns) or 'seconds'})")
        elif label:
            lines.append(f"{field}: {label}")
    if reader.criteria:
        lines.append(f"criteria: {', '.join(reader.criteria)}")
    graded = [score.label for score in reader.scores if score.is_graded]
    if graded:
        lines.append(f"scores: {', '.join(graded)}")
    neutral = [score.label for score in reader.scores if not score.is_graded]
    if neutral:
        advice = f"to gate one, use `scores: {{{neutral[0]}: {{better: higher}}}}`"
        lines.append(f"shown, and not gated: {', '.join(neutral)} ({advice})")
    if columns.rivals and "passed" not in columns.labels:
        choice = how_to_choose("passed")
        lines.append(
            f"no pass rate, since {' and '.join(columns.rivals)} differ; for one, use {choice}"
        )
    if columns.state:
        lines.append(f"errors and skips: {columns.state}")
    hidden = [label for label in columns.unread if label in columns.table.hidden]
    if hidden:
        lines.append(f"hidden, and not published: {', '.join(hidden)}")
    if reader.metadata_labels:
        lines.append(f"kept as metadata: {', '.join(reader.metadata_labels)}")
    lines.append(f"for another reading, paste and edit: {_settings_to_paste(columns, source)}")
