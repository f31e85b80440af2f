"""How commands print: results on standard output, and all else on standard error.

Both streams are always UTF-8, never cut short without a word, and safe to pipe.
"""

import io
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TextIO

import click

from evalpages.loading.workers import Progress, no_progress

if TYPE_CHECKING:
    from evalpages.loading.project import Project
    from evalpages.masking.masker import Masker


class Console:
    """A command's way to print lines, warnings and progress.

    Every line is made printable and, once the settings are known, masked by them.
    """

    def __init__(self) -> None:
        self.masker: Masker | None = None

    def result(self, line: str) -> None:
        """Print a line of the command's result, on standard output."""
        click.echo(self._safe(line))

    def note(self, line: str) -> None:
        """Print a line on standard error."""
        click.echo(self._safe(line), err=True)

    def warn(self, warnings: Iterable[str]) -> None:
        """Print each as a warning."""
        for warning in warnings:
            self.note(f"warning: {warning}")

    def _safe(self, line: str) -> str:
        from evalpages.masking.masker import Masker
        from evalpages.model.settings import Redact
        from evalpages.model.text import printable

        masker = self.masker or Masker(Redact())
        return printable(masker.message(line))

    @contextmanager
    def progress(self) -> Iterator[Progress]:
        """A progress bar for the length of the block, when a terminal is watching."""
        if not sys.stderr.isatty():
            yield no_progress
            return
        from rich import console, progress

        bar = progress.Progress(console=console.Console(stderr=True), transient=True)
        with bar:
            task = bar.add_task("Starting")

            def show(stage: str, done: int, total: int) -> None:
                bar.update(task, description=stage, completed=done, total=total)

            yield show


def link_base(console: Console, project: "Project") -> str | None:
    """The site's address for links in Markdown, with a warning when there is none."""
    if project.site_url is None:
        console.warn(["no links are printed without site_url in the settings, or --site-url"])
    return project.site_url


def print_json(data: object) -> None:
    """Print data as indented JSON that a strict parser accepts."""
    click.echo(json.dumps(data, indent=2, allow_nan=False))


class _PipeSafeFile(io.FileIO):
    """An output file that ignores a closed pipe.

    When a reader such as `head` has had enough, the exit status must still be the decision.
    """

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def set_up_streams() -> None:
    """Make standard output and error UTF-8 and safe to pipe, before anything is printed."""
    sys.stdout = _as_utf8_stream(sys.stdout)
    sys.stderr = _as_utf8_stream(sys.stderr)


def drop_unwritten_output() -> None:
    """Discard output that cannot be written, as on a full disk.

    Python would otherwise try it again on exit, and end with a status of its own.
    """
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()


def _as_utf8_stream(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    stream.reconfigure(encoding="utf-8", errors="replace")
    if not isinstance(getattr(stream.buffer, "raw", stream.buffer), io.FileIO):
        return stream
    # Under PYTHONUNBUFFERED, Python drops whatever a write leaves over, as on a full disk.
    # A buffer writes the rest or raises.
    buffer = io.BufferedWriter(_PipeSafeFile(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(buffer, encoding="utf-8", errors="replace", line_buffering=True)
