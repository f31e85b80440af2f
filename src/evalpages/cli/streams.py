"""Standard output and error: always UTF-8, never cut without a word, and safe to pipe."""

import io
import sys
from contextlib import suppress
from typing import Any, TextIO


class _Outlet(io.FileIO):
    """Goes on when a reader such as `head` has had enough, so the status is still the decision."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def set_up() -> None:
    """Before anything is printed."""
    sys.stdout = _prepared(sys.stdout)
    sys.stderr = _prepared(sys.stderr)


def drop_unwritten_output() -> None:
    """Or Python would try it again on exit, and end with a status of its own."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()


def _prepared(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    stream.reconfigure(encoding="utf-8", errors="replace")
    if not isinstance(getattr(stream.buffer, "raw", stream.buffer), io.FileIO):
        return stream
    # Under PYTHONUNBUFFERED, Python drops whatever a write leaves over, as on a full disk.
    # A buffer writes the rest or raises.
    buffer = io.BufferedWriter(_Outlet(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(buffer, encoding="utf-8", errors="replace", line_buffering=True)
