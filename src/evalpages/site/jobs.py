"""Everything on the site, divided into jobs that can run side by side and be cached.

A job only names its part of the site, so it is small and can be pickled.
"""

import json

from msgspec import Struct

from evalpages.analysis.compare.comparison import compare_runs
from evalpages.analysis.compare.pooling import pooled
from evalpages.analysis.gate.releases import RunDecision
from evalpages.analysis.report import Report
from evalpages.analysis.summary import Summary
from evalpages.model import addresses
from evalpages.model.withheld import public_problems
from evalpages.outputs.as_csv import run_csv
from evalpages.outputs.as_json import report_data
from evalpages.outputs.wording.release_words import run_decision
from evalpages.site import browser_data, search_index
from evalpages.site.context import BuildContext
from evalpages.site.draft import OLDER_RUN_ROWS, STATIC_ROWS, Draft, Output
from evalpages.site.packing import data_script
from evalpages.site.pages.classes_page import draft_classes_page
from evalpages.site.pages.comparison_pages import draft_comparison_page, stored_bases
from evalpages.site.pages.overview import Overview
from evalpages.site.pages.page_list import draft_site_pages
from evalpages.site.pages.release_pages import draft_release
from evalpages.site.pages.run.run_page import draft_run_page
from evalpages.site.repeated_answers import AnswerFiles


class Job(Struct, kw_only=True):
    """One part of the site."""

    key: str | None = None
    """A hash of all that the output depends on; None when it changes with every new run."""

    def make(self, context: BuildContext) -> Output:
        """The pages and files of this part."""
        raise NotImplementedError


class ResultsJob(Job):
    """The data files with a run's results, which depend on no later run."""

    run_id: str
    answer_files: AnswerFiles

    def make(self, context: BuildContext) -> Output:
        """The rendered results, and the words by which failures are searched."""
        run = context.timeline.entries[self.run_id].run
        files = context.results.data_files(run, self.answer_files)
        if run.failures or search_index.errors_beside_passes(run):
            has_traces = context.retention.has_traces(run)
            words = search_index.failure_words(run, context.store, has_traces)
            files[addresses.run_data(run.id, "words")] = data_script(words)
        attachments = sorted(context.retention.files(run, context.store))
        return Output(files=files, attachments=attachments)


class ReportJob(Job):
    """What the site says about a run in the light of earlier ones."""

    run_id: str
    pool: list[str]
    """The runs that pool with this one, the latest of its variant; else empty."""
    is_future: bool

    def make(self, context: BuildContext) -> Output:
        """The run's page, its stored comparisons, its downloads and its numbers."""
        entry = context.timeline.entries[self.run_id]
        report = Report(entry)
        output = Output(decisions={self.run_id: run_decision(report)})
        rows = STATIC_ROWS if context.retention.is_whole(entry.run) else OLDER_RUN_ROWS
        page = Draft(addresses.run(self.run_id), context.templates, output, rows)
        shows_all_text = context.results.level == "all"
        shows_any_text = context.results.level != "numbers"
        draft_run_page(
            page,
            report,
            entry.next_run,
            is_future=self.is_future,
            shows_all_text=shows_all_text,
            has_traces=shows_any_text and context.retention.has_traces(entry.run),
            is_trimmed=shows_all_text and not context.retention.is_whole(entry.run),
            store=context.store,
        )

        if report.summary.classification:
            page = Draft(addresses.run_classes(self.run_id), context.templates, output)
            draft_classes_page(page, report.summary.classification, context.results)

        for base in stored_bases(entry):
            address = addresses.stored_comparison(base.run.id, self.run_id)
            page = Draft(address, context.templates, output, rows)
            comparison = report.against_baseline if base is entry.baseline else None
            if comparison is None:
                ranges = entry.summary.ranges
                comparison = compare_runs(base.run, entry.run, report.settings, ranges)
            draft_comparison_page(page, comparison, context.results, entry.evidence.has_record)

        output.files |= self._data_files(report, context)
        if self.pool:
            together = pooled([context.timeline.entries[run_id].run for run_id in self.pool])
            summary = Summary(together, report.summary.ranges)
            editions = context.checksum_numbers.editions(entry.run)
            numbers = browser_data.run_numbers(summary, editions)
            output.files[addresses.run_data(self.run_id, "pooled")] = data_script(numbers)
        return output

    def _data_files(self, report: Report, context: BuildContext) -> dict[str, bytes]:
        run = report.run
        report_json = json.dumps(report_data(report), separators=(",", ":"), allow_nan=False)
        editions = context.checksum_numbers.editions(run)
        answers = context.checksum_numbers.answers(run)
        numbers = browser_data.run_numbers(report.summary, editions, answers)
        files = {
            addresses.run(run.id, "json"): report_json.encode(),
            addresses.run(run.id, "csv"): run_csv(run).encode(),
            addresses.run_data(run.id, "numbers"): data_script(numbers),
        }
        failures = browser_data.run_failures(report, context.store)
        if failures:
            files[addresses.run_data(run.id, "failures")] = data_script(failures)
        return files


class ItemsJob(Job):
    """Some of a suite's items."""

    suite: str
    items: list[str]
    quotes_key: str
    """Where the cache keeps the results that these pages show, some of them years old."""

    def make(self, context: BuildContext) -> Output:
        """A page for each item."""
        output = Output()
        pages = context.item_pages(self.suite)
        with context.store.quoting(self.quotes_key):
            for item in self.items:
                page = Draft(addresses.item(self.suite, item), context.templates, output)
                pages.draft(page, item, context.catalog_version)
        return output


class ReleaseJob(Job):
    """One version across all suites. It needs its runs' decisions, so it follows their jobs."""

    version: str
    following: str | None
    decisions: dict[str, RunDecision]

    def make(self, context: BuildContext) -> Output:
        """The release's page, its data and its badge."""
        release = context.releases.release(self.version, lambda entry: self.decisions[entry.run.id])
        output = Output()
        page = Draft(addresses.release(self.version), context.templates, output)
        draft_release(page, release, self.following)
        return output


class OverviewJob(Job):
    """The pages about all runs. It follows their jobs, since it needs each run's decision."""

    decisions: dict[str, RunDecision]

    def make(self, context: BuildContext) -> Output:
        """The home page, the suites' pages, and the indexes that scripts load."""
        timeline = context.timeline
        item_index = browser_data.item_index(timeline.all_suites.values())
        output = Output()
        output.files[addresses.CATALOG] = context.catalog
        output.files[addresses.ITEM_INDEX] = data_script(item_index)
        overview = Overview(
            site=context.project.settings.site,
            timeline=timeline,
            templates=context.templates,
            decisions=self.decisions,
            releases=context.releases,
            left_out=public_problems(context.history.problems, context.results.level),
            catalog_version=context.catalog_version,
            output=output,
        )
        draft_site_pages(overview)
        return output
