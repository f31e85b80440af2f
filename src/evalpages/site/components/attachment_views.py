"""An attachment as a page shows it: an image, a download, a link, or why it is not there."""

from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from evalpages.model import addresses, file_kinds, limits
from evalpages.model.number_formats import megabytes
from evalpages.model.run import Attachment
from evalpages.store.attachments import stored_files

# Addresses are written for an item's page. site_template/js/traces.js mends them for others.
_ROOT = addresses.root_from(addresses.item("suite", "item"))
_KB = 1000


class AttachmentView(NamedTuple):
    """What the `files` macro of pages/trace.html draws."""

    kind: Literal["image", "download", "link", "absent"]
    name: str
    address: str = ""
    note: str = ""
    saved_as: str = ""


def attachment_view(attachment: Attachment) -> AttachmentView:
    """For an attachment that has been collected, and may be published."""
    stored = stored_files.name_of(attachment)
    if stored is None and attachment.url:
        return AttachmentView("link", attachment.name or attachment.url, attachment.url)
    if stored is None:
        return AttachmentView("absent", attachment.name or "A file", note=attachment.left_out or "")
    address = _ROOT + addresses.attachment(stored)
    if file_kinds.is_image(stored):
        return AttachmentView("image", attachment.name or "Image", address)
    name = attachment.name or "File"
    saved_as = name
    if not PurePosixPath(name).suffix:
        saved_as += PurePosixPath(stored).suffix
    return AttachmentView("download", name, address, _size(attachment.size or 0), saved_as)


def _size(size: int) -> str:
    if size >= limits.MB:
        return megabytes(size)
    return f"{max(1, round(size / _KB))} kB"
