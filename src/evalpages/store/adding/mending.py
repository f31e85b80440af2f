"""A stored run gains the attached files that it lacks, when its results are added again."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from boltons.fileutils import atomic_save

from evalpages.model.run import Run
from evalpages.store.attachments import stored_files
from evalpages.store.run_file import draft_name, json_lines

_Row = dict[str, Any]


def mend(stored: Path, run: Run, runs_folder: Path) -> tuple[bytes | None, dict[Path, bytes]]:
    """The stored file's new content, if it changes, and the attached files to write.

    It is edited as plain data, so that all else in it stays as the release that stored it wrote it.
    """
    files = stored_files.move_out(run.results, runs_folder)
    if not files or stored.suffix != ".json" or not stored.is_file():
        return None, {}
    try:
        data = msgspec.json.decode(stored.read_bytes(), type=_Row)
    except msgspec.DecodeError:
        return None, {}
    if not data.get("fingerprint"):
        return None, {}  # `add` did not write it
    offered = dict(_by_place(msgspec.to_builtins(run.results)))
    is_changed = False
    missing = {}
    for place, attachment in _by_place(data["results"]):
        path = offered.get(place, {}).get("path")
        if not path:
            continue
        if attachment.get("left_out"):
            attachment.clear()
            attachment.update(offered[place])
            is_changed = True
        file = runs_folder / path
        is_there = file.exists() or (stored.resolve().parent / path).exists()
        if attachment.get("path") == path and not is_there:
            missing[file] = files[file]
    if not is_changed:
        return None, missing
    results = data.pop("results")
    return json_lines(data, results), missing


def replace(stored: Path, content: bytes) -> None:
    """All or nothing. A link stays a link."""
    with atomic_save(str(stored.resolve()), part_file=draft_name()) as file:
        assert file is not None  # its type stubs allow for use outside a `with`
        file.write(content)


def _by_place(results: list[_Row]) -> Iterator[tuple[tuple[Any, ...], _Row]]:
    """Each attachment with its item, attempt, turn, position and name."""
    attempts: Counter[str] = Counter()
    for result in results:
        item = result.get("id", "")
        attempts[item] += 1
        for turn, holder in enumerate([result, *result.get("trace", [])]):
            for position, attachment in enumerate(holder.get("attachments", [])):
                yield (item, attempts[item], turn, position, attachment.get("name")), attachment
