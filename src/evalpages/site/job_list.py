"""Which jobs a build has, each with the key under which its output is cached."""

from collections import defaultdict
from functools import partial
from itertools import zip_longest
from zlib import crc32

from evalpages.analysis.gate.releases import RunDecision
from evalpages.analysis.history.line import Entry
from evalpages.model.digest import RunDigest
from evalpages.outputs.wording.release_words import line_name
from evalpages.site import browser_data, repeated_answers
from evalpages.site.context import BuildContext
from evalpages.site.jobs import ItemsJob, Job, ReleaseJob, ReportJob, ResultsJob
from evalpages.site.pages.comparison_pages import stored_bases
from evalpages.store.cache import code_version, key_for

_ITEMS_PER_JOB = 40  # enough to repay a job's setup, and few enough to share out evenly


def item_jobs(context: BuildContext) -> list[ItemsJob]:
    """Jobs for all item pages. An item stays in its job as others come, and so finds its quotes."""
    jobs = []
    for suite in context.timeline.all_suites.values():
        job_count = 2 ** (len(suite.items) // _ITEMS_PER_JOB).bit_length()  # it seldom changes
        items_by_job = defaultdict(list)
        for item in suite.items:
            items_by_job[crc32(item.encode()) % job_count].append(item)
        for number, items in items_by_job.items():
            jobs.append(ItemsJob(suite.name, items, key_for("quotes", suite.name, number)))
    return jobs


def release_jobs(
    context: BuildContext, done: list[ResultsJob | ReportJob], decisions: dict[str, RunDecision]
) -> list[Job]:
    """A job for each listed release, once those of `run_jobs` are done."""
    report_keys = {job.run_id: job.key for job in done if isinstance(job, ReportJob)}
    listed = context.releases.listed
    jobs: list[Job] = []
    for version, following in zip_longest(listed, listed[1:]):
        asked: dict[str, RunDecision] = {}
        release = context.releases.release(version, partial(_noted, decisions, asked))
        run_keys = []
        for run in release.runs:
            before_key = report_keys[run.before.run.id] if run.before else None
            run_keys.append((report_keys[run.entry.run.id], before_key))
        missing = list(map(line_name, release.missing))
        absent = list(map(line_name, release.absent))
        key = key_for(version, release.previous, following, run_keys, missing, absent)
        jobs.append(ReleaseJob(version, following, asked, key=key))
    return jobs


def _noted(
    decisions: dict[str, RunDecision], asked: dict[str, RunDecision], entry: Entry
) -> RunDecision:
    """A run's decision, noted so that the release's job carries only those that it needs."""
    return asked.setdefault(entry.run.id, decisions[entry.run.id])


def run_jobs(context: BuildContext) -> list[ResultsJob | ReportJob]:
    """Two for each run: its results, and its report."""
    setup_key = key_for(code_version(), context.templates.fingerprint, context.project.settings)
    numbers_keys = context.checksum_numbers.cache_keys()
    pools = browser_data.pools(context.timeline)
    publish = context.project.settings.site.publish
    repeated = repeated_answers.answer_files(context.timeline, publish)
    jobs: list[ResultsJob | ReportJob] = []
    history_keys: dict[Entry | None, str] = {None: setup_key}
    for entry in context.timeline.entries.values():
        run = entry.run
        kept = (context.retention.has_traces(run), context.retention.fingerprint(run))
        results_key = key_for(setup_key, _identity(context, run), kept)
        jobs.append(
            ResultsJob(run.id, repeated[run.id], key=key_for(results_key, repeated[run.id]))
        )

        # A report depends on every run that leads up to it, and names the next one.
        history_keys[entry] = key_for(history_keys[entry.earlier], _identity(context, run))
        is_future = context.timeline.all_suites[run.suite].is_future(entry)
        base_runs = [base.run for base in stored_bases(entry)]
        bases = [_identity(context, base) for base in base_runs]
        # Its comparisons quote earlier runs, which lose their passes' text before it does.
        quoted_text = list(map(context.retention.fingerprint, base_runs))
        next_run = entry.next_run
        next_name = None
        if next_run:
            next_name = (next_run.id, next_run.facts.date)
        pool = [each.id for each in pools.get(run.id, ())]
        for_browser = numbers_keys[run.id], pool
        report_key = key_for(
            results_key, history_keys[entry], bases, quoted_text, next_name, for_browser, is_future
        )
        jobs.append(ReportJob(run.id, pool, is_future, key=report_key))
    return jobs


def _identity(context: BuildContext, run: RunDigest) -> tuple[object, ...]:
    """All that a run contributes to pages."""
    return context.run_hash(run), run.name, run.has_namesake
