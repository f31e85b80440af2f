"""A workspace with a `grading.json` for each attempt at an eval, read by the first of them."""

import glob
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from evalpages.model.errors import EvalpagesError
from evalpages.parsing.dates import without_date
from evalpages.readers.fields import Row, dig, has_keys
from evalpages.readers.interface import Source
from evalpages.readers.remarks import (
    Claim,
    Remarking,
)
from evalpages.readers.shapes.pivoting import is_system_name

CONFIGURATIONS = ("with_skill", "without_skill", "old_skill", "new_skill")
"""The names of the variants that a skill's benchmark compares."""
# Other names for `expectations`. Home-made results use them too, so they count only by file name.
_OTHER_CHECK_KEYS = ("assertion_results", "assertions")
_ATTEMPT = re.compile(r"(run|trial|attempt)[-_]?\d+")
_ITERATION = re.compile(r"iteration[-_]?\d+")


class Place(NamedTuple):
    """What the folders above a grading, as in `<eval>/<configuration>/run-1`, say of it."""

    workspace: tuple[str, ...]
    eval_name: str | None
    configuration: str | None


def grading_in(source: Source) -> Row | None:
    """The file with its checks under `expectations`, if it lists one eval's checks."""
    data = source.mapping
    keys = ["expectations"]
    if source.path.name == "grading.json" and not isinstance(data.get("passed"), bool):
        keys += _OTHER_CHECK_KEYS
    for key in keys:
        if has_keys(dig(data, key, 0), "text", "passed"):
            return data | {"expectations": data[key]}
    return None


def place_of(relative: PurePosixPath) -> Place:
    """A file that no folder names an eval for is a workspace by itself."""
    folders = list(relative.parts[:-1])
    configuration = None
    if folders and _ATTEMPT.fullmatch(folders[-1]):
        folders.pop()
    if folders and folders[-1] in CONFIGURATIONS:
        configuration = folders.pop()
    if not folders or (not configuration and _names_a_run(folders[-1])):
        return Place(relative.parts, None, configuration)
    eval_name = folders.pop()
    if folders and folders[-1] in CONFIGURATIONS:
        configuration = folders.pop()
    return Place(tuple(folders), eval_name, configuration)


def _names_a_run(folder: str) -> bool:
    is_dated = without_date(folder) != folder
    return is_dated or is_system_name(folder) or bool(_ITERATION.fullmatch(folder))


def gather_gradings(source: Source) -> Remarking[list[Source]]:
    """The workspace's gradings for the first of them, which claims the others. Else none."""
    place = place_of(source.relative)
    if place.eval_name is None:
        return [source]
    yield Claim("eval_metadata.json")
    depth = len(source.relative.parts) - len(place.workspace) - 1
    for up in range(1, depth):
        yield Claim("../" * up + "eval_metadata.json")
    members = [source]
    for other in source.neighbours("../" * depth + "*/" * depth + glob.escape(source.path.name)):
        is_in_workspace = place_of(other.relative).workspace == place.workspace
        if not is_in_workspace or not source.is_read_with(other):
            continue
        try:
            if grading_in(other) is None:
                continue
        except EvalpagesError:
            continue  # it is reported under its own name
        if other.path < source.path:
            return []
        members.append(other)
    for other in members[1:]:
        below = other.relative.parts[len(place.workspace) :]
        yield Claim("../" * depth + glob.escape("/".join(below)))
    return members


def workspace_suite(source: Source) -> str:
    """The folders of an eval and of an iteration name no suite."""
    folders = place_of(source.relative).workspace
    if folders == source.relative.parts:
        folders = folders[:-1]
    kept = [name for name in folders if not _ITERATION.fullmatch(name)]
    path = source.root.joinpath(*kept, source.path.name)
    return Source(path, source.root, source.settings).folder_suite
