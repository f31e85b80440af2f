"""The Python interface."""

from os import PathLike
from pathlib import Path

from evalpages.model import Run

AnyPath = str | PathLike[str]


def load(path: AnyPath = "runs", *, config: AnyPath | None = None) -> list[Run]:
    """The runs in a folder or file of any known format, oldest first, graded and masked."""
    from evalpages.inputs.settings_file import load_settings
    from evalpages.loading.history import load_runs

    return load_runs(Path(path), load_settings(Path(config) if config else None, []))[1]
