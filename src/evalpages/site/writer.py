"""Runs the jobs, and writes what they make into a folder."""

from functools import partial
from operator import itemgetter
from pathlib import Path

from evalpages.analysis.gate.releases import RunDecision
from evalpages.analysis.history.issue_history import has_issues
from evalpages.loading.workers import Stage
from evalpages.model import addresses
from evalpages.site.context import BuildContext
from evalpages.site.draft import Output
from evalpages.site.hosts import GIT_ATTRIBUTES
from evalpages.site.job_list import filling_jobs, release_jobs, run_jobs
from evalpages.site.jobs import Job, OverviewJob
from evalpages.site.saved_timeline import timeline_key
from evalpages.site.shell import Shell, ShellsByDepth


def write_site(
    stage: Stage[BuildContext], folder: Path, frames: ShellsByDepth, site_url: str | None
) -> None:
    """Write all the reports into the folder, and drop from the cache what they did not need."""
    context = stage.shared
    _write_files(folder, {".gitattributes": GIT_ATTRIBUTES})
    asset_addresses = _write_assets(context, folder)
    shows_issues = has_issues(context.timeline)
    shells = {}
    for depth, html in frames.items():
        toolbar = context.templates.render("toolbar", root="../" * depth, has_issues=shows_issues)
        shells[depth] = Shell(html, toolbar, asset_addresses, site_url)
    run_job = partial(_run_job, folder, shells)

    # The second round needs the first one's decisions. In both, small jobs keep all processes busy.
    filling = filling_jobs(context)
    first_round = _interleaved(run_jobs(context), filling[::2])
    verdicts: dict[str, RunDecision] = {}
    for decided in stage.run_all("Writing runs", run_job, first_round):
        verdicts |= decided
    releases = release_jobs(context, first_round, verdicts)
    second_round = [OverviewJob(verdicts), *releases, *filling[1::2]]
    for _ in stage.run_all("Writing pages", run_job, second_round):
        pass
    job_keys = {job.key for job in first_round + second_round if job.key}
    job_keys.add(timeline_key(context.project.settings))
    context.cache.keep_only(context.history.cache_keys | job_keys)


def _interleaved(large: list[Job], small: list[Job]) -> list[Job]:
    """Spread evenly, so that no worker is handed all the large jobs at once."""
    placed = []
    for jobs in (large, small):
        placed += [(number / len(jobs), job) for number, job in enumerate(jobs)]
    return [job for _, job in sorted(placed, key=itemgetter(0))]


def _write_assets(context: BuildContext, folder: Path) -> dict[str, str]:
    """Returns each one's address, by its name."""
    asset_addresses = {}
    for name, (address, content) in context.templates.assets().items():
        asset_addresses[name] = address
        _write_files(folder, {address: content})
    return asset_addresses


def _run_job(
    folder: Path, shells: dict[int, Shell], context: BuildContext, job: Job
) -> dict[str, RunDecision]:
    """Write one job's files and pages. Returns the decisions that it reached, by run id."""
    output = _output_of(job, context)
    files = dict(output.files)
    for page in output.pages:
        depth = addresses.root_from(page.address).count("/")
        files[page.address] = shells[depth].stamp(page)
    _write_files(folder, files)
    return output.verdicts


def _output_of(job: Job, context: BuildContext) -> Output:
    if job.key is None:
        return job.make(context)
    output = context.cache.get(job.key, Output)
    if output is None:
        output = job.make(context)
        context.cache.put(job.key, output)
    return output


def _write_files(folder: Path, files: dict[str, bytes]) -> None:
    made_folders = set()
    for address, content in files.items():
        path = folder / address
        if path.parent not in made_folders:
            path.parent.mkdir(parents=True, exist_ok=True)
            made_folders.add(path.parent)
        path.write_bytes(content)
