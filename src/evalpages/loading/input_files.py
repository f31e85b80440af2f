"""The text files that a dataset item's input names."""

import os
import re
from contextlib import suppress
from pathlib import Path

from evalpages.model.errors import EvalpagesError
from evalpages.model.limits import MB
from evalpages.parsing.documents import check_size, read_text

_LONGEST_INPUT = 1000  # anything longer is the input itself, not a list of files
_LARGEST_FILE = 5 * MB  # its whole text goes into the site
# The name of a file that may be missing. One with spaces counts only when the file is there.
_FILE_NAME = re.compile(r"[\w./\\:~-]*\.\w{1,8}")
# What people write between two names, as in "a.txt compared with b.txt".
_JOINERS = re.compile(
    r"\s+(?:compared (?:with|to)|and|with|against|versus|vs\.?|[&+])\s+|[,;\n]", re.IGNORECASE
)
_AROUND_A_NAME = " \t\r\"'`"


def input_files(text: str, folder: Path) -> dict[str, str]:
    """The text of each file that an input names, by name.

    Only files that are text, not hidden and inside the folder count. An input with any words but
    names and joining words is a prompt, and names no file.
    """
    if len(text) > _LONGEST_INPUT:
        return {}
    root = folder.resolve()
    found = {}
    for name in _names(text, root):
        with suppress(OSError, ValueError, EvalpagesError):
            path = (root / name.replace("\\", "/")).resolve()
            is_hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
            if path.is_file() and not is_hidden and path.suffix.lower() != ".pdf":
                check_size(path, _LARGEST_FILE)
                found[name] = read_text(path)
    return found


def _names(text: str, root: Path) -> list[str]:
    if _is_file(text.strip(), root):  # such as "terms and conditions.txt"
        return [text.strip()]
    names = []
    for joined in _JOINERS.split(text.strip().removesuffix(".")):
        part = joined.strip(_AROUND_A_NAME)
        words = part.split()
        if _is_file(part, root):
            names.append(part)
        elif all(map(_FILE_NAME.fullmatch, words)):
            names += words
        else:
            return []
    return names


def _is_file(name: str, root: Path) -> bool:
    # Unlike `Path.is_file`, this does not fail on a sentence that is too long for a name.
    return os.path.isfile(root / name.replace("\\", "/"))  # noqa: PTH113
