"""What commands say besides their result: problems, warnings and progress, on standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from evalpages.loading.workers import Progress, no_progress

if TYPE_CHECKING:
    from evalpages.masking.masker import Masker


class Console:
    """Every line is made printable and, once the settings are known, masked by them."""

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
