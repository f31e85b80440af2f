"""Runs a build's jobs, and writes what they make into the new site.

A job with a key is done once. Later builds take its files over from the last site or, where that
is gone, as in CI, write them from the cache.
"""

from collections.abc import Iterable
from functools import cached_property, partial

from msgspec import Struct, structs

from evalpages.analysis.gate.releases import RunDecision
from evalpages.analysis.history.issue_history import has_issues
from evalpages.loading.workers import Stage, Workers
from evalpages.model import addresses
from evalpages.site import job_list
from evalpages.site.context import BuildContext
from evalpages.site.draft import Output
from evalpages.site.hosts import GIT_ATTRIBUTES, without_front_matter
from evalpages.site.jobs import Job, OverviewJob
from evalpages.site.new_site import FileState, NewSite
from evalpages.site.saved_timeline import timeline_key
from evalpages.site.shell import Shell, ShellsByDepth
from evalpages.store.attachments import stored_files
from evalpages.store.cache import Cache, key_for

# Starting workers costs about as much as rendering this many results, and sending them the history
# as much as rendering one in twenty of its results.
_WORKERS_COST_RESULTS = 1500
_SENT_PER_RENDERED = 20
_RESULTS_PER_ITEM_PAGE = 5


class _Done(Struct):
    """What a build needs to know of a job whose files are in the site."""

    files: dict[str, FileState | None]
    """By address. The states are filled in once all processes have finished writing."""
    decisions: dict[str, RunDecision]
    shared_keys: list[str]
    """The cache's entries with the files that it shares with other jobs."""


class _CachedOutput(Struct):
    """A job's output, with each file that other jobs have too in an entry of its own."""

    output: Output
    shared_keys: dict[str, str]
    """By address."""


def write_site(
    context: BuildContext,
    workers: Workers,
    site: NewSite,
    frames: ShellsByDepth,
    site_url: str | None,
) -> None:
    """Write all the reports into the site, and drop from the cache what they did not need."""
    site.keep_dates()
    assets = context.templates.assets()
    site.write({".gitattributes": GIT_ATTRIBUTES, **dict(assets.values())})
    asset_addresses = {name: address for name, (address, _) in assets.items()}
    shows_issues = has_issues(context.timeline)
    shells = {}
    for depth, html in frames.items():
        toolbar = context.templates.render("toolbar", root="../" * depth, has_issues=shows_issues)
        shells[depth] = Shell(html, toolbar, asset_addresses, site_url)
    _Writer(context, workers, site, shells).write_all()


class _Writer:
    """Gets each of one build's jobs done, in the cheapest way that is open."""

    def __init__(
        self, context: BuildContext, workers: Workers, site: NewSite, shells: dict[int, Shell]
    ) -> None:
        self._context = context
        self._workers = workers
        self._site = site
        self._shells = shells
        self._run_jobs = job_list.run_jobs(context)
        # The last site's pages are of no use once their frame has changed.
        self._record_key = key_for("done", [vars(shell) for shell in shells.values()])
        self._last_done = context.cache.get(self._record_key, dict[str, _Done]) or {}
        self._done: dict[str, _Done] = {}

    def write_all(self) -> None:
        """In two rounds, as the second needs the first one's decisions."""
        context = self._context
        if self._unread_runs:
            list(self._stage.run_all("Reading runs", _bring_back, self._unread_runs))
        # Item pages need no other job, so they keep all processes busy to the end of each round.
        item_jobs = job_list.item_jobs(context)
        decisions: dict[str, RunDecision] = {}
        for done in self._do("Writing runs", [*self._run_jobs, *item_jobs[::2]]):
            decisions |= done.decisions
        second_round = [
            OverviewJob(decisions),
            *job_list.release_jobs(context, self._run_jobs, decisions),
            *item_jobs[1::2],
        ]
        self._do("Writing pages", second_round)
        self._remember(job.quotes_key for job in item_jobs)

    @cached_property
    def _new_runs(self) -> list[str]:
        """The ids of the runs that have a job which no earlier build has done."""
        run_ids = []
        for job in self._run_jobs:
            if job.key not in self._last_done and not self._context.cache.has(job.key or ""):
                run_ids.append(job.run_id)
        return list(dict.fromkeys(run_ids))

    @cached_property
    def _unread_runs(self) -> list[str]:
        """Those whose results must be read again: ahead, or two processes would read each."""
        entries, store = self._context.timeline.entries, self._context.store
        return [run_id for run_id in self._new_runs if not store.has(entries[run_id].run)]

    @cached_property
    def _stage(self) -> Stage[BuildContext]:
        """With workers only if there is more to do than it costs to give them the history."""
        timeline = self._context.timeline
        all_results = sum(len(entry.run.ids) for entry in timeline.entries.values())
        new_results = sum(len(timeline.entries[run_id].run.ids) for run_id in self._new_runs)
        items = sum(len(suite.items) for suite in timeline.all_suites.values())
        work = new_results + items * _RESULTS_PER_ITEM_PAGE
        is_heavy = work > _WORKERS_COST_RESULTS + all_results / _SENT_PER_RENDERED
        return self._workers.stage(self._context, is_heavy=is_heavy)

    def _do(self, name: str, jobs: Iterable[Job]) -> list[_Done]:
        finished = []
        to_do = []
        for job in jobs:
            last = self._last_done.get(job.key or "")
            if job.key and last and self._site.take_over(last.files):
                self._done[job.key] = last
                finished.append(last)
            else:
                to_do.append(job)
        run_job = partial(_run_job, self._site, self._shells)
        written = list(self._stage.run_all(name, run_job, to_do))
        for job, done in zip(to_do, written, strict=True):
            if job.key:
                done.files = {address: self._site.state(address) for address in done.files}
                self._done[job.key] = done
        return finished + written

    def _remember(self, quotes_keys: Iterable[str]) -> None:
        context = self._context
        context.cache.put(self._record_key, self._done)
        keys = {self._record_key, *self._done, *quotes_keys, *context.history.cache_keys}
        keys.add(timeline_key(context.project.settings))
        for done in self._done.values():
            keys.update(done.shared_keys)
        context.cache.keep_only(keys)


def _bring_back(context: BuildContext, run_id: str) -> None:
    context.store.bring_back(context.timeline.entries[run_id].run)


def _run_job(site: NewSite, shells: dict[int, Shell], context: BuildContext, job: Job) -> _Done:
    """Write one job's files and pages, from the cache if it has them."""
    cached = _from_cache(job.key, context.cache) if job.key else None
    if cached is None:
        cached = _CachedOutput(job.make(context), shared_keys={})
        if job.key and context.cache.is_kept:
            _to_cache(job.key, cached, context.cache)
    output = cached.output
    files = dict(output.files)
    for page in output.pages:
        depth = addresses.root_from(page.address).count("/")
        files[page.address] = shells[depth].stamp(page)
    site.write(files)
    written = list(files)
    for name in output.attachments:
        written.append(_write_attachment(name, site, context.cache))
    return _Done(dict.fromkeys(written), output.decisions, list(cached.shared_keys.values()))


def _write_attachment(name: str, site: NewSite, cache: Cache) -> str:
    """Copy an attached file, which any number of runs may show, and return its address."""
    address = addresses.attachment(name)
    if site.state(address) is None:
        site.write({address: without_front_matter(stored_files.read_cached(name, cache))})
    return address


def _to_cache(key: str, cached: _CachedOutput, cache: Cache) -> None:
    own_files = {}
    for address, content in cached.output.files.items():
        if addresses.is_shared(address):
            cached.shared_keys[address] = cache.put_once(content)
        else:
            own_files[address] = content
    own = _CachedOutput(structs.replace(cached.output, files=own_files), cached.shared_keys)
    cache.put(key, own, is_compressed=not own.output.pages)  # data files are gzip already


def _from_cache(key: str, cache: Cache) -> _CachedOutput | None:
    cached = cache.get(key, _CachedOutput)
    if cached is None:
        return None
    for address, shared_key in cached.shared_keys.items():
        content = cache.get(shared_key, bytes)
        if content is None:
            return None
        cached.output.files[address] = content
    return cached
