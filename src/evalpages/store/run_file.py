"""The native run file: writing one, and its JSON Schema."""

import json
import uuid
from pathlib import Path
from typing import Any

import msgspec
from boltons.fileutils import atomic_save

from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.notices import GRADING_KINDS
from evalpages.model.run import FORMAT, Run


def run_bytes(run: Run) -> bytes:
    """A run's file: JSON with a result on each line, which keeps its diffs readable."""
    without_results = msgspec.structs.replace(run, format=FORMAT, results=[])
    for notice in run.typed_notices:
        if notice.kind in GRADING_KINDS:  # it must not outlive the setting that it speaks of
            without_results.remove_notice(notice)
    return json_lines(without_results, run.results)


def json_lines(facts: object, results: list[Any]) -> bytes:
    """One JSON object, with a run's facts on the first line and then a result on each."""
    rows = b",\n".join(map(msgspec.json.encode, results))
    return msgspec.json.encode(facts).removesuffix(b"}") + b',"results":[\n' + rows + b"\n]}\n"


def draft_name() -> str:
    """A name for a file that is being written. It is hidden, so it is never read as a run."""
    return f".{uuid.uuid4().hex}.tmp"


def write_new(path: Path, content: bytes) -> None:
    """Write a file, all or nothing, and never over one with other content."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with atomic_save(str(path), overwrite=False, part_file=draft_name()) as file:
            assert file is not None  # its type stubs allow for use outside a `with`
            file.write(content)
    except FileExistsError:
        if path.read_bytes() != content:
            cause = "already holds something else, which is never overwritten"
            raise EvalpagesError(Problem(cause, str(path))) from None


def schema_text() -> str:
    """The JSON Schema of a run file, as published at the root of every site."""
    schema: dict[str, Any] = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schema |= msgspec.json.schema(Run)
    records = schema["$defs"]
    records["Run"]["properties"]["format"] = {"const": FORMAT}
    # A file may hold more than the model does: reading turns these values into text.
    records["Result"]["properties"]["id"] = {"type": ["string", "integer"]}
    any_data = {"description": "Text, or any data."}
    for key in ("input", "expected", "output"):
        records["Result"]["properties"][key] = any_data
    records["Turn"]["properties"]["content"] = any_data
    return json.dumps(schema, indent=2) + "\n"
