"""An attachment as a stored file: masked, named by its content, and in or out of a data URI.

Such files wait in the cache between reading and publishing, and `add` keeps them with the runs.
"""

import base64
import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote_to_bytes

from evalpages.masking.masker import Masker
from evalpages.model import file_kinds, limits
from evalpages.model.errors import EvalpagesError
from evalpages.model.run import Attachment, Result
from evalpages.parsing.documents import decode_text
from evalpages.store.attachments.named_files import TOO_LARGE, RefusedError
from evalpages.store.cache import Cache

_HASH_CHARS = 32  # 128 bits never clash
_MEDIA_TYPES = {
    file_kinds.TEXT_ENDING: "text/plain",
    file_kinds.OTHER_ENDING: "application/octet-stream",
    ".jpg": "image/jpeg",
}


def every_attachment(results: Iterable[Result]) -> Iterator[Attachment]:
    """The attachments of the results and of their turns."""
    for result in results:
        yield from result.attachments
        for turn in result.trace:
            yield from turn.attachments


def from_data(data: str) -> bytes:
    """The bytes of a data URI, or of bare base64."""
    header, payload = ";base64", data
    if data.startswith("data:"):
        header, _, payload = data.partition(",")
    content = unquote_to_bytes(payload)
    if header.endswith(";base64"):
        characters = b"".join(content.split()).rstrip(b"=")
        try:
            content = base64.b64decode(characters + b"=" * (-len(characters) % 4), b"-_", True)
        except ValueError:
            raise RefusedError("is not valid base64") from None
    if len(content) > limits.ATTACHMENT_BYTES:
        raise RefusedError(TOO_LARGE)
    return content


def as_data(name: str, content: bytes) -> str:
    """A stored file as a data URI."""
    ending = name[_HASH_CHARS:]
    media_type = _MEDIA_TYPES.get(ending, f"image/{ending.removeprefix('.')}")
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def to_store(content: bytes, masker: Masker) -> tuple[str, bytes]:
    """The name and content to store. An image loses its metadata, and text is masked."""
    if file_kinds.image_ending(content):
        from evalpages.store.attachments import images

        try:
            content = images.without_metadata(content)
            return stored_name(content, is_text=False), content
        except RefusedError:
            if _as_text(content) is None:
                raise
    text = _as_text(content)
    if text is not None:
        content = masker.text(text, "attachments").encode()
    return stored_name(content, is_text=text is not None), content


def stored_name(content: bytes, is_text: bool) -> str:
    """A hash of the content, and an ending that says whether it is text, an image or neither."""
    ending = file_kinds.image_ending(content) or file_kinds.OTHER_ENDING
    if is_text:
        ending = file_kinds.TEXT_ENDING
    return hashlib.sha256(content).hexdigest()[:_HASH_CHARS] + ending


def _as_text(content: bytes) -> str | None:
    # A log may start with any word, but only a PDF goes on with no zero byte and is no text.
    if file_kinds.is_binary(content) and (b"\0" in content or content.startswith(b"%PDF-")):
        return None
    try:
        return decode_text(content)
    except EvalpagesError:
        return None


def name_of(attachment: Attachment) -> str | None:
    """The name of an attachment's stored file, if it has one."""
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
    return stored_name(read_cached(name, cache), is_text) == name


def put_inside(results: list[Result], content_of: Callable[[str], bytes]) -> None:
    """Give each stored attachment its file as a data URI, so that the run needs nothing else."""
    data_of = cache(lambda name: as_data(name, content_of(name)))
    for attachment in every_attachment(results):
        name = name_of(attachment)
        if name and attachment.size is not None:
            attachment.data = data_of(name)
            attachment.path = None


def move_out(results: list[Result], runs_folder: Path) -> dict[Path, bytes]:
    """Undo `put_inside`, and return the files to write into the runs folder."""
    files = {}
    for attachment in every_attachment(results):
        if attachment.data:
            content = from_data(attachment.data)
            name = stored_name(content, is_text=attachment.data.startswith("data:text/"))
            attachment.path = f"{file_kinds.STORE_FOLDER}/{name}"
            attachment.data = None
            files[runs_folder / attachment.path] = content
    return files
