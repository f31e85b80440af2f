"""A run's page: the report, and a table of all its items."""

from evalpages.analysis.report import Report
from evalpages.model.digest import RunDigest
from evalpages.outputs.issue_drafts import issue_drafts
from evalpages.outputs.report_sections import outline, shown_comparisons
from evalpages.outputs.wording import decision_words, run_header
from evalpages.site.components import preference_views
from evalpages.site.components.call_tables import calls_section
from evalpages.site.components.class_views import class_views
from evalpages.site.components.headline_numbers import tiles
from evalpages.site.draft import Draft
from evalpages.site.pages.comparison_pages import ratio_table, stored_bases
from evalpages.site.pages.run import run_charts
from evalpages.site.pages.run.run_scores import RunScores
from evalpages.site.pages.run.run_tables import RunTables
from evalpages.store.result_store import ResultStore


def draft_run_page(
    page: Draft,
    report: Report,
    following: RunDigest | None,
    *,
    is_future: bool,
    shows_all_text: bool,
    has_traces: bool,
    is_trimmed: bool,
    store: ResultStore,
) -> None:
    """Add a run's page to the output. `following` is the same variant's next run."""
    run = report.run
    ratios = None
    compared = shown_comparisons(report)
    if compared:
        ratios = ratio_table(page, compared[0].comparison, compared[0].rise)
    spread_charts = {}
    for measure in report.summary.amounts:
        spread_charts[measure.name] = run_charts.spread_chart(run, measure)
    preview = (
        f"{decision_words.DECISION_NAMES[report.decision]}.",
        decision_words.recorded(report),
        decision_words.findings(report),
    )
    page.finish(
        "run",
        run_header.run_name(run),
        " ".join(filter(None, preview)),
        report=report,
        run=run,
        sections=outline(report),
        following=following,
        tiles=tiles(report),
        scores=RunScores(page, report, store).parts(),
        classes=class_views(page, run, compared[0].comparison.base if compared else None),
        ranking=preference_views.ranking(page, report.summary.preferences),
        tables=RunTables(page, report, has_traces),
        calls=calls_section(page, report, has_traces, shows_passes=shows_all_text),
        is_future=is_future,
        is_trimmed=is_trimmed,
        shows_all_text=shows_all_text,
        compared=compared,
        ratios=ratios,
        bases=stored_bases(report.entry),
        spread_charts=spread_charts,
        issue_drafts=issue_drafts(run),
        layers_chart=run_charts.layers_chart(run),
    )
