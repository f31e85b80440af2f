"""An image, checked by decoding it, and without its metadata.

Encoding it again would blur a JPEG each time and rename every stored file. So the parts that draw
the picture are copied as they are, and the rest is dropped: cleaning twice changes nothing.
"""

import io
import re
import struct
import warnings
import zlib

from PIL import ExifTags, Image, ImageOps, ImageSequence

from evalpages.model import limits
from evalpages.store.attachments.named_files import RefusedError

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP")
_TOO_MANY_PIXELS = (
    f"is larger than the limit of {limits.IMAGE_PIXELS // 1_000_000} million pixels, "
    f"or {limits.ANIMATION_PIXELS // 1_000_000} million in all its frames"
)
_DAMAGED = "starts like an image, but is damaged or cut short"
_EXIF_START = b"Exif\0\0"
_TURNED = range(2, 9)  # the orientations other than upright

_PNG_DRAWING = b"IHDR PLTE tRNS IDAT IEND acTL fcTL fdAT sRGB gAMA cHRM cICP".split()
_WEBP_DRAWING = (b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF")
_WEBP_DRAWING_FLAGS = 0x12  # has transparency, is animated
_WEBP_EXIF_FLAG = 0x08
# A marker, as opposed to padding, an escaped byte of a scan or a restart within one.
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xff\xd0-\xd7]")
_JPEG_SCAN, _JPEG_END, _JPEG_JFIF, _JPEG_ADOBE = 0xDA, 0xD9, 0xE0, 0xEE
_GIF_TIMING = b"!\xf9"
_GIF_LOOP = b"!\xff\x0bNETSCAPE2.0"


def without_metadata(content: bytes) -> bytes:
    """The same picture, the same way up and with the same animation. Refuses any other bytes."""
    try:
        # Pillow warns of odd metadata, which is dropped, and of sizes that are refused here.
        with warnings.catch_warnings(action="ignore"):
            return _cleaned(Image.open(io.BytesIO(content), formats=_FORMATS), content)
    except RefusedError:
        raise
    except Image.DecompressionBombError:
        raise RefusedError(_TOO_MANY_PIXELS) from None
    except Exception:  # Pillow's decoders raise errors of many kinds
        raise RefusedError(_DAMAGED) from None


def _cleaned(image: Image.Image, content: bytes) -> bytes:
    _decode(image)
    exif = _orientation_alone(image)
    match image.format:
        case "PNG":
            return _png(content, exif)
        case "JPEG" | "MPO":
            return _jpeg(content, exif)
        case "GIF":
            return _gif(content)
        case "WEBP":
            return _webp(content, exif)
    return _as_png(image)


def _decode(image: Image.Image) -> None:
    pixels = 0
    for frame in ImageSequence.Iterator(image):
        size = frame.width * frame.height
        pixels += size
        if size > limits.IMAGE_PIXELS or pixels > limits.ANIMATION_PIXELS:
            raise RefusedError(_TOO_MANY_PIXELS)
        if frame.tell() >= limits.FRAMES:
            raise RefusedError(f"has more than the limit of {limits.FRAMES:,} frames")
        frame.load()
        if image.format == "MPO":
            break  # a camera's further pictures, which no browser shows
    image.seek(0)


def _orientation_alone(image: Image.Image) -> bytes:
    """EXIF data that says only which way is up; empty for an upright image."""
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    if orientation not in _TURNED:
        return b""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif.tobytes().removeprefix(_EXIF_START)


def _png(content: bytes, exif: bytes) -> bytes:
    """A PNG with only the chunks that draw it.

    After the signature, each chunk is a length, a kind, its data and a checksum.
    """
    position = 8
    kept = [content[:position]]
    kind = b""
    while kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", content, position)
        end = position + length + 12
        if kind in _PNG_DRAWING:
            kept.append(content[position:end])
        if kind == b"IHDR" and exif:
            chunk = b"eXIf" + exif
            kept += [len(exif).to_bytes(4), chunk, zlib.crc32(chunk).to_bytes(4)]
        position = end
    return b"".join(kept)


def _jpeg(content: bytes, exif: bytes) -> bytes:
    """A JPEG with only the segments that draw it.

    Each segment is a marker and a length. Those from 0xE0 up are notes of applications.
    """
    kept = [content[:2]]
    if exif:
        kept.append(_jpeg_segment(0xE1, _EXIF_START + exif))
    marker = _JPEG_MARKER.search(content, 2)
    while marker and marker[0][1] != _JPEG_END:
        kind, start = marker[0][1], marker.end()
        end = start + int.from_bytes(content[start : start + 2])
        data = content[start + 2 : end]
        if kind < _JPEG_JFIF:
            kept.append(_jpeg_segment(kind, data))
        elif kind == _JPEG_JFIF and data.startswith(b"JFIF\0"):
            kept.append(_jpeg_segment(kind, data[:12] + b"\0\0"))  # with no thumbnail
        elif kind == _JPEG_ADOBE and data.startswith(b"Adobe"):
            kept.append(_jpeg_segment(kind, data[:12]))  # says how colours are coded
        marker = _JPEG_MARKER.search(content, end)
        if kind == _JPEG_SCAN:
            kept.append(content[end : marker.start() if marker else None])
    return b"".join([*kept, bytes([0xFF, _JPEG_END])])


def _jpeg_segment(kind: int, data: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, kind, len(data) + 2) + data


def _gif(content: bytes) -> bytes:
    """A GIF with only its frames, timing and loop.

    Frames start with a comma and extensions with "!". Both end in pieces, each with a length.
    """
    position = 13 + _gif_palette_bytes(content[10])
    kept = [content[:position]]
    while content.startswith((b",", b"!"), position):
        start = position
        if content.startswith(b",", start):
            position += 11 + _gif_palette_bytes(content[start + 9])
        else:
            position += 2
        while content[position]:
            position += content[position] + 1
        position += 1
        if content.startswith((b",", _GIF_TIMING, _GIF_LOOP), start):
            kept.append(content[start:position])
    return b"".join([*kept, b";"])


def _gif_palette_bytes(flags: int) -> int:
    has_palette = flags & 0x80
    return 3 * (2 << (flags & 0x07)) if has_palette else 0


def _webp(content: bytes, exif: bytes) -> bytes:
    """A WebP with only the chunks that draw it.

    After the header, each chunk is a kind, a length and its data, padded to an even length.
    """
    (size,) = struct.unpack_from("<I", content, 4)
    body = bytearray(b"WEBP")
    position = 12
    while position < size + 8:
        kind, length = struct.unpack_from("<4sI", content, position)
        end = position + 8 + length + length % 2
        if kind in _WEBP_DRAWING:
            body += content[position:end]
        position = end
    if body.startswith(b"WEBPVP8X"):  # its first byte says which other chunks there are
        body[12] &= _WEBP_DRAWING_FLAGS
        if exif:
            body[12] |= _WEBP_EXIF_FLAG
            body += struct.pack("<4sI", b"EXIF", len(exif)) + exif
    return struct.pack("<4sI", b"RIFF", len(body)) + body


def _as_png(image: Image.Image) -> bytes:
    """An AVIF or BMP saved as PNG, since its metadata cannot be cut out in place."""
    frames = []
    durations = []
    for frame in ImageSequence.Iterator(image):
        upright = ImageOps.exif_transpose(frame)
        durations.append(frame.info.get("duration", 0))
        upright.info = {}
        frames.append(upright)
    saved = io.BytesIO()
    frames[0].save(saved, "PNG", append_images=frames[1:], duration=durations)
    if saved.tell() > limits.ATTACHMENT_BYTES:
        raise RefusedError("is too large once it is a PNG; save it as JPEG or WebP")
    return saved.getvalue()
