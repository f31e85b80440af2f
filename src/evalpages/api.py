"""The Python interface. Imports wait until a call, so that the command starts quickly."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import msgspec

from evalpages.model.run import Run

if TYPE_CHECKING:
    from evalpages.loading.project import Project

# A path as callers may give it.
AnyPath = str | PathLike[str]


class ResultFile(Protocol):
    """A file that may hold results, as a reader from another package is given it."""

    path: Path

    @property
    def text(self) -> str:
        """The content, decoded and with Unix line ends."""

    @property
    def data(self) -> Any:
        """Parsed JSON or YAML, JSON Lines as a list, or None for other content."""

    def warn(self, message: str) -> None:
        """Have every command print a warning that names the file."""


def load(runs: AnyPath | None = None, *, config: AnyPath | None = None) -> list[Run]:
    """The runs in a folder or file of any known format, oldest first, graded and masked."""
    from evalpages.loading.corrections import correct_results
    from evalpages.loading.loading import load_runs

    project = _project(runs, config)
    history, whole_runs = load_runs(project.runs, project.settings)
    for run, digest in zip(whole_runs, history.runs, strict=True):
        correct_results(run, digest)
    return whole_runs


def compare(base: Run, head: Run, *, config: AnyPath | None = None) -> dict[str, Any]:
    """What `evalpages compare --format json` prints for the two runs."""
    from evalpages.analysis.compare.comparison import compare_runs
    from evalpages.loading.digests.digesting import digest_run
    from evalpages.loading.grades.completing import complete
    from evalpages.loading.grades.grading import grade
    from evalpages.masking.masker import mask_run
    from evalpages.outputs.as_json import comparison_data

    project = _project(None, config)
    digests = []
    for run in (_checked(base), _checked(head)):
        suite = complete(run, project.settings)
        mask_run(run, project.masker)
        grade(run, suite)
        digest = digest_run(run, suite)
        digest.is_stored = run.id is not None
        digests.append(digest)
    base_digest, head_digest = digests
    return comparison_data(compare_runs(base_digest, head_digest, suite, {}))


def build(
    runs: AnyPath | None = None,
    output: AnyPath = "site",
    *,
    config: AnyPath | None = None,
    site_url: str | None = None,
    keep_going: bool = False,
    cache: bool = True,
) -> Path:
    """Build the site as `evalpages build` does, and return its home page."""
    from evalpages.site.build import build_site

    project = _project(runs, config, site_url)
    build_site(project, Path(output), keep_going=keep_going, use_cache=cache)
    return Path(output, "index.html")


def write_run(
    run: Run | Mapping[str, Any], path: AnyPath, *, config: AnyPath | None = None
) -> Path:
    """Check a run, mask it and write it as JSON. A different file is never overwritten."""
    from evalpages.masking.masker import mask_run
    from evalpages.model.errors import EvalpagesError, Problem
    from evalpages.store.attachments.collecting import Collector
    from evalpages.store.attachments.stored_files import put_inside
    from evalpages.store.run_file import run_bytes, write_new

    if Path(path).suffix.lower() != ".json":
        raise EvalpagesError(Problem("a run is written as JSON; end the name in .json", str(path)))
    project = _project(None, config)
    project.require_variables()
    checked = _checked(run)
    collector = Collector(project.masker)
    collector.collect(checked)
    if collector.refusals:
        raise EvalpagesError(*[Problem(cause, str(path)) for cause in collector.refusals])
    mask_run(checked, project.masker)
    put_inside(checked.results, collector.files.__getitem__)
    write_new(Path(path), run_bytes(checked))
    return Path(path)


def _checked(run: Run | Mapping[str, Any]) -> Run:
    """A copy of the run that has been through the same checks as a file."""
    from evalpages.parsing.records import convert

    if not isinstance(run, Run):
        run = dict(run)
    return convert(msgspec.to_builtins(run, enc_hook=str), Run)


def _project(
    runs: AnyPath | None, config: AnyPath | None, site_url: str | None = None
) -> "Project":
    from evalpages.loading.project import Project
    from evalpages.parsing.settings_file import find_settings

    settings = Path(config) if config else find_settings(Path())
    folder = Path(runs) if runs else None
    return Project(folder, settings, site_url=site_url)
