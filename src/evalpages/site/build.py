"""A build from start to end: read the runs, have a frame drawn, and write the pages into it."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct, structs

from evalpages.analysis.gate import unmatched_settings
from evalpages.loading.history import History
from evalpages.loading.loading import load_history
from evalpages.loading.project import Project
from evalpages.loading.workers import Progress, Stage, Workers, no_progress
from evalpages.model.digest import RunDigest
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.number_formats import count, megabytes
from evalpages.site.context import BuildContext
from evalpages.site.frames.plain import plain_frame
from evalpages.site.output_folder import check_replaceable, staged
from evalpages.site.shell import ShellsByDepth
from evalpages.site.size import folder_size, size_warnings
from evalpages.site.templates import Templates
from evalpages.site.writer import write_site
from evalpages.store.cache import FOLDER_VARIABLE, writable_cache
from evalpages.store.result_store import ResultStore

_HEAVY_RESULTS = 1500  # fewer are written in less time than workers would save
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
        staged(output) as folder,
        open_build(project, keep_going, use_cache, progress) as stage,
    ):
        context = stage.shared
        # Only now, so that MkDocs is imported while a worker compiles the templates.
        frame = frame or _frame_named(project.settings.site.frame)
        shells = frame(project, context.templates, folder)
        (folder / ".nojekyll").touch()  # spares Jekyll's pass, where the site is a branch's root
        write_site(stage, folder, shells, project.site_url)
        return sum_up(context, folder)


def _frame_named(name: str) -> Frame:
    if name == "plain":
        return plain_frame
    # Not before it is chosen, so that a plain site is built without MkDocs.
    from evalpages.site.frames.material import material_frame

    return material_frame


@contextmanager
def open_build(
    project: Project, keep_going: bool, use_cache: bool, progress: Progress = no_progress
) -> Iterator[Stage[BuildContext]]:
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
        known = project.known_issues()
        # For compiled templates. The cache may come from elsewhere, and so must hold no code.
        shared_folder = stack.enter_context(TemporaryDirectory(prefix="evalpages-"))
        workers = stack.enter_context(Workers(progress))
        store = ResultStore(cache)
        history = load_history(project.runs, project.settings, store, workers, known=known)
        if history.is_half_added or not (keep_going and history.runs):
            history.raise_problems()
        is_heavy = sum(len(run.ids) for run in history.runs) > _HEAVY_RESULTS
        compiled_in = shared_folder if is_heavy else None  # a lone process would never read it
        account = structs.replace(history, runs=[], readings={})
        make_context = partial(_context, project, store, compiled_in, os.getpid(), account)
        stage = workers.stage(make_context, history.runs, is_heavy=is_heavy)
        stage.get_ahead(_compile_templates)  # the workers have no job until the frame is drawn
        yield stage


def _context(
    project: Project,
    store: ResultStore,
    compiled_in: str | None,
    main_process: int,
    account: History,
    *runs: RunDigest,
) -> BuildContext:
    """The runs come apart from the rest of the history, as workers are sent them in pieces."""
    history = structs.replace(account, runs=list(runs))
    return BuildContext(project, history, store, compiled_in, os.getpid() == main_process)


def _compile_templates(context: BuildContext) -> None:
    context.templates.compile_common()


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
