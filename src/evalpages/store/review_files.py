"""Review files, changed in place so that people's comments, order and spelling stay."""

import io
import json
from pathlib import Path
from typing import Any

from evalpages.model import addresses
from evalpages.model.digest import RunDigest
from evalpages.parsing.documents import read_text


class ReviewFile:
    """A review as its file has it, neither masked nor withheld. Change `data`, then `save`."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        from ruamel.yaml import YAML  # only the commands that write reviews need it

        self.path = path
        self.text = read_text(path, encoding) if path.exists() else ""
        self._yaml = YAML()
        self._yaml.preserve_quotes = True
        self._yaml.indent(sequence=4, offset=2)
        data = self._yaml.load(self.text)
        self._comments = self.text if data is None else ""  # the library drops an empty document's
        self.data: dict[Any, Any] = {} if data is None else data

    def content(self) -> bytes:
        """What the file is to hold."""
        written = io.StringIO()
        if self.path.suffix.lower() == ".json":
            json.dump(self.data, written, indent=2, ensure_ascii=False)
        else:
            self._yaml.dump(self.data, written)
        return "\n".join(filter(None, (self._comments.strip(), written.getvalue()))).encode()


def save(*reviews: ReviewFile) -> None:
    """Replace the files once all their drafts are written, so that a full disk costs no review."""
    drafts = {review: review.path.with_name(f".{review.path.name}.tmp") for review in reviews}
    try:
        for review, draft in drafts.items():
            draft.write_bytes(review.content())
        for review, draft in drafts.items():
            draft.replace(review.path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def review_path(run: RunDigest, runs: Path, existing: dict[str, Path]) -> Path:
    """Where a run's review is, or is to go. `existing` has the files by their run's id."""
    folder = runs.parent if runs.is_file() else runs
    return existing.get(run.id) or folder / f"{addresses.run_slug(run.id)}.review.yml"


def key_in(data: dict[Any, Any], name: str) -> Any:
    """The key as the file spells it."""
    for key in data:
        if str(key).casefold() == name:
            return key
    return name


def value_in(data: dict[Any, Any], name: str) -> Any:
    """A key's value, however the file spells the key."""
    return data.get(key_in(data, name))
