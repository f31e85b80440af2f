"""Where attached files wait between reading and publishing, and where `add` stores them."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from evalpages.model import file_kinds
from evalpages.model.run import Attachment, Result
from evalpages.store.attachments import contents
from evalpages.store.cache import Cache


def name_of(attachment: Attachment) -> str | None:
    """The name of its stored file, if it has one."""
    stored = file_kinds.STORED_PATH.fullmatch(attachment.path or "")
    return stored[1] if stored else None


def read_cached(name: str, cache: Cache) -> bytes:
    """The content of a file that the cache holds."""
    return cache.path(name).read_bytes()


def is_cached(name: str, cache: Cache) -> bool:
    """Whether the cache holds the file undamaged, which its name shows."""
    if not cache.path(name).is_file():
        return False
    is_text = name.endswith(file_kinds.TEXT_ENDING)
    return contents.stored_name(read_cached(name, cache), is_text) == name


def put_inside(results: list[Result], content_of: Callable[[str], bytes]) -> None:
    """Give each stored attachment its file as a data URI, so that the run needs nothing else."""
    data_of = cache(lambda name: contents.as_data(name, content_of(name)))
    for attachment in contents.every_attachment(results):
        name = name_of(attachment)
        if name and attachment.size is not None:
            attachment.data = data_of(name)
            attachment.path = None


def move_out(results: list[Result], runs_folder: Path) -> dict[Path, bytes]:
    """Undo `put_inside`, and return the files to write into the runs folder."""
    files = {}
    for attachment in contents.every_attachment(results):
        if attachment.data:
            content = contents.from_data(attachment.data)
            name = contents.stored_name(content, is_text=attachment.data.startswith("data:text/"))
            attachment.path = f"{file_kinds.STORE_FOLDER}/{name}"
            attachment.data = None
            files[runs_folder / attachment.path] = content
    return files
