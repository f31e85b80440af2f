"""A build from start to end: read the runs, have a frame drawn, and write the pages into it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from msgspec import Struct

from evalpages.analysis.gate import unmatched_settings
from evalpages.loading.loading import load_history
from evalpages.loading.project import Project
from evalpages.loading.workers import Progress, Workers, no_progress
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.number_formats import count, megabytes
from evalpages.site.context import BuildContext
from evalpages.site.frames.plain import plain_frame
from evalpages.site.output_folder import check_replaceable, folder_size, size_warnings, staged
from evalpages.site.shell import ShellsByDepth
from evalpages.site.templates import Templates
from evalpages.site.writer import write_site
from evalpages.store.cache import FOLDER_VARIABLE, writable_cache
from evalpages.store.result_store import ResultStore

_CACHE_REMEDY = (
    f"name another folder in the variable {FOLDER_VARIABLE}, "
    "or do without it: --no-cache, or cache: false for the plugin"
)

Frame = Callable[[Project, Templates, Path], ShellsByDepth]
"""Gives pages their header, navigation and styles: it writes the files that those need into the
site's folder, and returns the shells that pages are stamped into."""


class Built(Struct):
    """What to tell the user about a finished build."""

    summary: str
    warnings: list[str]
    notes: list[str]


def build_site(
    project: Project,
    output: Path,
    *,
    keep_going: bool = False,
    use_cache: bool = True,
    progress: Progress = no_progress,
    frame: Frame | None = None,
) -> Built:
    """Build a site of nothing but the reports, in place of the last one in `output`."""
    check_replaceable(output, [project.runs, *map(Path, project.settings.files)])
    with (
        staged(output) as site,
        open_build(project, keep_going, use_cache, progress) as (context, workers),
    ):
        frame = frame or _frame_named(project.settings.site.frame)
        shells = frame(project, context.templates, site.folder)
        site.write({".nojekyll": b""})  # spares Jekyll's pass, where the site is a branch's root
        write_site(context, workers, site, shells, project.site_url)
        return sum_up(context, site.folder)


def _frame_named(name: str) -> Frame:
    if name == "plain":
        return plain_frame
    # Not before it is chosen, so that a plain site is built without MkDocs.
    from evalpages.site.frames.material import material_frame

    return material_frame


@contextmanager
def open_build(
    project: Project, keep_going: bool, use_cache: bool, progress: Progress = no_progress
) -> Iterator[tuple[BuildContext, Workers]]:
    """Read the runs, and hold the workers, and the cache with the results, until the block ends."""
    project.require_variables()
    folder = project.cache_folder if use_cache else None
    with ExitStack() as stack:
        try:
            cache = stack.enter_context(writable_cache(folder))
        except OSError as error:
            if folder is None:
                raise
            cause = f"the cache cannot be written ({error.strerror}); {_CACHE_REMEDY}"
            raise EvalpagesError(Problem(cause, str(folder.parent))) from None
        workers = stack.enter_context(Workers(progress))
        store = ResultStore(cache)
        known = project.known_issues()
        history = load_history(project.runs, project.settings, store, workers, known=known)
        if history.is_half_added or not (keep_going and history.runs):
            history.raise_problems()
        yield BuildContext(project, history, store, saves_timeline=True), workers


def sum_up(context: BuildContext, site_folder: Path) -> Built:
    """The account of a written site. Raises when the site is past its size limit."""
    history = context.history
    size = folder_size(site_folder)
    warnings = list(history.all_warnings())
    settings = context.project.settings
    warnings += unmatched_settings.unused(history.runs, settings)
    warnings += map(str, unmatched_settings.typos(history.runs, settings))
    for problem in history.problems:
        warnings.append(f"left out {problem}")
    warnings += size_warnings(size, settings.site.publish.max_mb)
    runs = count(len(history.runs), "run")
    suites = count(len(context.timeline.suites), "suite")
    return Built(f"Built {runs} in {suites}, {megabytes(size)}", warnings, history.masking_report())
