"""Reports as one HTML file that needs nothing else.

`OneFile` writes it, with a `RunSection` for each run. The site's own templates draw most parts,
on a `LonePage`, whose links lead within the file, to the published site, or nowhere.
"""

from collections.abc import Iterable, Sequence
from html import escape

from markupsafe import Markup
from msgspec import Struct

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.compare.leading_scores import leading_changes
from evalpages.analysis.gate.decision import gravity
from evalpages.analysis.gate.releases import Release, ReleaseRun, Releases
from evalpages.analysis.history.line import Entry
from evalpages.analysis.preferences import EVEN
from evalpages.analysis.report import Report
from evalpages.loading.project import Project
from evalpages.model import addresses
from evalpages.model.attempts import pass_share
from evalpages.model.digest import RunDigest
from evalpages.model.number_formats import count
from evalpages.model.run import Result
from evalpages.model.text import shorten
from evalpages.outputs.report_sections import is_told_in_full, outline, shown_comparisons
from evalpages.outputs.wording import comparison_words, run_header
from evalpages.outputs.wording.decision_words import DECISION_NAMES
from evalpages.outputs.wording.release_words import run_decision
from evalpages.site.components import preference_views
from evalpages.site.components.class_views import class_views
from evalpages.site.components.headline_numbers import Tile, tiles
from evalpages.site.components.result_views import ResultRenderer, Side
from evalpages.site.draft import Draft, Output, PageTable, link_html
from evalpages.site.pages import comparison_pages
from evalpages.site.pages.classes_page import CellItems, cell_items
from evalpages.site.pages.item.item_past import parting_call
from evalpages.site.pages.release_pages import draft_release
from evalpages.site.retention import Retention, older_runs
from evalpages.site.saved_timeline import read_timeline
from evalpages.site.templates import Templates
from evalpages.store.result_store import ResultStore

_KINDS = ("broke", "crashed", "fell", "failed")
_FALLS_OF_A_SCORE = 5  # as many as the table of falls lists
_FAILURES = 5  # of those that are no news: enough to see what they look like
_ITEMS_OF_A_CELL = 20  # of the confusion matrix
_REASON_CHARS = 500  # for one score, of which a result may have dozens
# These keep the file to a few megabytes, whatever the runs hold.
_FULL_SECTIONS = 12
_ANSWERS = 60
_ANSWERS_OF_A_RUN = 30


class LonePage(Draft):
    """Stands in for a page of the site, so that the site's templates can draw on it."""

    def __init__(self, templates: Templates, site_url: str | None) -> None:
        super().__init__(addresses.HOME, templates, Output())
        self.site_url = site_url
        self._anchors: dict[str, str] = {}

    def hold(self, address: str) -> str:
        """Lead links to that address of the site to a place in this file, and return its id."""
        return self._anchors.setdefault(address, address.replace(".html", "").replace("#", "/"))

    def url(self, address: str) -> str:
        """The way to an address of the site; empty where there is nothing to open."""
        if address in self._anchors:
            return f"#{self._anchors[address]}"
        return self.site_url + address if self.site_url else ""

    def link(self, address: str, text: str) -> Markup:
        """A link, or just its text where there is nothing to open."""
        return self._link_or_text(self.url(address), text)

    def on_site(self, run: RunDigest) -> str | None:
        """The address of the run's own page, if it has one that is known."""
        if self.site_url and run.is_stored:
            return self.site_url + addresses.run(run.id)
        return None

    def run_link(self, run: RunDigest) -> Markup:
        """A link to the run's page on the site, as whoever meets its name is in its section."""
        return self._link_or_text(self.on_site(run), run.name)

    def item_link(self, suite: str, item: str, run: RunDigest | None = None) -> Markup:
        """A link to an item, but none to the site for a run that is not stored there."""
        if run and not run.is_stored and addresses.item(suite, item, run.id) not in self._anchors:
            return self._link_or_text(None, item) + self.corrected_flag(run, item)
        return super().item_link(suite, item, run)

    def _link_or_text(self, url: str | None, text: str) -> Markup:
        if not url:
            return Markup(escape(text))
        return link_html(escape(url), text)

    def table(
        self,
        name: str,
        label: str,
        headings: Sequence[str],
        rows: Iterable[Iterable[str]],
        strip_runs: Sequence[RunDigest] = (),
    ) -> PageTable:
        """A table whose last row says how many are left out, since no script can load them."""
        table = super().table(name, label, headings, rows, strip_runs)
        if table.source:
            table.source = None
            last_row = self.templates.macro("one_file_run", "rows_left_out")
            table.rows += last_row(table.total - table.written, len(table.headings))
        return table


class Answer(Struct):
    """An item's result, beside its earlier one if it has changed."""

    anchor: str
    after: Side
    before: Side | None
    note: str
    parting: int | None
    """The first tool call in which the two differ."""


class Lost(Struct):
    """An item on which the baseline's answer won."""

    anchor: str
    result: Result
    meetings: list[preference_views.Meeting]


class RunSection:
    """One run's part of the file, which pages/one_file_run.html draws: its answers and tables."""

    def __init__(self, page: LonePage, report: Report) -> None:
        self.page = page
        self.report = report
        self.anchor = page.hold(addresses.run(report.run.id))
        self.outline = outline(report)
        self.compared = shown_comparisons(report)
        self.comparison = self.compared[0].comparison if self.compared else None
        self.is_brief = True
        self.lost: list[Lost] = []
        self.answers: dict[str, list[Answer]] = {kind: [] for kind in _KINDS}
        base = self.comparison.base if self.comparison else None
        self.classes = class_views(page, report.run, base)
        self.cells: dict[str, CellItems] = {}
        """The items of the confusion matrix's cells, by their anchors."""

    def choose_answers(self, results: ResultRenderer, most: int) -> None:
        """Make the section a full one, with the answers of at most that many items."""
        self.is_brief = False
        run = self.report.run
        broke = self._broke()
        falls = {}
        if self.comparison and not self.comparison.is_unpaired:
            falls = _largest_falls(self.comparison)
        # Many breaks must not crowd out the scores.
        room = most - min(len(falls), most // 2)
        chosen = {item: ("broke", self._on_main_line(item)) for item in broke[:room]}
        for item in self._crashed()[:_FAILURES]:
            chosen[item] = ("crashed", self._on_main_line(item))
        for item, note in falls.items():
            chosen.setdefault(item, ("fell", note))
        for item in self._other_failures()[:_FAILURES]:
            chosen.setdefault(item, ("failed", ""))
        for item, (kind, note) in list(chosen.items())[:most]:
            after = _side(results, run, item)
            if not _has_text(after):
                continue
            anchor = self.page.hold(addresses.item(run.suite, item, run.id))
            answer = Answer(anchor, after, None, note, None)
            if self.comparison and kind != "failed":
                answer.before = _side(results, self.comparison.base, item)
                if answer.before.calls and answer.after.calls:
                    answer.parting = parting_call(answer.before.calls, answer.after.calls)
            self.answers[kind].append(answer)
        if self.classes:
            cells = self.classes.linked_cells()
            for cell, items in cell_items(self.classes, cells, results, _ITEMS_OF_A_CELL).items():
                self.cells[self.page.hold(self.classes.address(*cell))] = items

        self._choose_losses(results, min(most, _FAILURES))

    def _choose_losses(self, results: ResultRenderer, most: int) -> None:
        run, preferences = self.report.run, self.report.summary.preferences
        if preferences is None or len(preferences.sides) > 2 or results.level != "all":
            return
        shares = preferences.pairs[0].shares
        shown = {answer.after.result.id for answers in self.answers.values() for answer in answers}
        for item in [item for item in shares if shares[item] < EVEN and item not in shown][:most]:
            attempts = results.attempts(run, item)
            anchor = self.page.hold(addresses.item(run.suite, item, run.id))
            self.lost.append(Lost(anchor, attempts[0], preference_views.meetings(attempts)))

    def ranking(self) -> preference_views.Ranking | None:
        """The ranking of the run's sides, if it has three or more."""
        return preference_views.ranking(self.page, self.report.summary.preferences)

    def _broke(self) -> list[str]:
        """The items that broke. Critical ones come first, since one of them can decide."""
        if self.comparison is None:
            return []
        critical = set(self.report.failing_critical)
        items = comparison_words.item_list(self.comparison, "broke")
        return sorted(items, key=lambda item: item not in critical)

    def _crashed(self) -> list[str]:
        """The items that passed before, and now have an error in place of a grade."""
        if self.comparison is None:
            return []
        base, failures = self.comparison.base, self.report.run.failures
        crashed = [item for item in self.comparison.ungraded if item in failures]
        return [item for item in crashed if pass_share(base.attempts_at(item))]

    @property
    def before_heading(self) -> str:
        """What the earlier side is called. The baseline may be older than the main line's head."""
        entry = self.report.entry
        if not entry.branch and entry.run.is_stored:
            return "Before"
        is_latest = (
            self.comparison and entry.previous and self.comparison.base is entry.previous.run
        )
        return "Main line" if is_latest else "Earlier on the main line"

    def _on_main_line(self, item: str) -> str:
        """A note for an item that the main line fails too, so that the change is not blamed."""
        latest = self.report.entry.previous
        if latest is None or self.before_heading in ("Before", "Main line"):
            return ""
        if item not in latest.run.failures:
            return ""
        return f"Fails on the main line too, in its latest run, {latest.run.name}."

    def _other_failures(self) -> list[str]:
        broke = {*self._broke(), *self._crashed()}
        items = [*self.report.failing_critical, *(row.id for row in self.report.failures)]
        return [item for item in dict.fromkeys(items) if item not in broke]

    def tiles(self) -> list[Tile]:
        """A tile for each measure that the run has."""
        return [tile for tile in tiles(self.report) if tile.value]

    def tables(self) -> dict[str, PageTable | None]:
        """The tables by name. They link to answers, so every section must have chosen its own."""
        page, comparison = self.page, self.comparison
        label = self.outline["failures"].name
        if self._broke() or self._crashed():
            label = "Other failures"
        tables: dict[str, PageTable | None] = {
            "failed": self._failure_table("failures", label, self._other_failures()),
            "crashed": self._failure_table("crashes", "Newly errored", self._crashed()),
        }
        if comparison:
            tables["broke"] = comparison_pages.item_table(page, comparison, "broke")
            tables["fixed"] = comparison_pages.item_table(page, comparison, "fixed")
            tables["scores"] = comparison_pages.score_table(page, comparison)
            tables["fell"] = comparison_pages.falls_table(page, comparison)
            tables["set-up"] = comparison_pages.set_up_table(page, comparison)
            if any(row.means for row in comparison_words.ratio_rows(comparison)):
                rise = self.compared[0].rise
                tables["ratios"] = comparison_pages.ratio_table(page, comparison, rise)
        return tables

    def _failure_table(self, name: str, label: str, items: list[str]) -> PageTable:
        run = self.report.run
        rows = []
        for item in items:
            link = self.page.item_link(run.suite, item, run)
            outcome = self.page.marks.outcome(run.attempts_at(item))
            rows.append((link, outcome, run.failures[item].what))
        return self.page.table(name, label, ("Item", "Result", "What went wrong"), rows)


def _side(results: ResultRenderer, run: RunDigest, item: str) -> Side:
    side = results.side(run, item)
    reasons = side.result.score_reasons
    side.result.score_reasons = {name: shorten(reasons[name], _REASON_CHARS) for name in reasons}
    return side


def _has_text(side: Side) -> bool:
    """Whether showing it would add to its row in a table."""
    result = side.result
    if side.show.is_withheld(result):
        return False
    texts = (result.input, result.output, result.reason, result.error, result.score_reasons)
    return any(texts) or bool(side.calls)


def _largest_falls(comparison: Comparison) -> dict[str, str]:
    """The items that lost most on each score that got worse, with their values then and now."""
    notes: dict[str, str] = {}
    for change in leading_changes(comparison):
        measure = change.measure
        if not change.is_loss:
            continue
        for item in comparison.falls(measure)[:_FALLS_OF_A_SCORE]:
            values = " → ".join(map(measure.text, comparison.values_at(measure, item)))
            notes.setdefault(item, f"{measure.label} {values}")
    return notes


class OneFile:
    """Writes reports whose runs were read into `store`, which holds their results."""

    def __init__(self, project: Project, store: ResultStore) -> None:
        self._project = project
        self._site = project.settings.site
        self._store = store
        self._templates = Templates(project.folder, self._site.templates)
        self._page = LonePage(self._templates, project.site_url)

    def of_reports(self, reports: list[Report], left_out: list[str], is_history: bool) -> str:
        """The file for these reports: the worst first or, for a history, the newest first."""
        ordered = sorted(reports, key=lambda report: gravity(report.decision))
        if is_history:
            ordered = reports[::-1]
        parts = self._sections(ordered)
        if len(parts) == 1:
            heading = run_header.run_name(reports[0].run)
        else:
            heading = f"{self._site.title}: {count(len(parts), 'run')}"
        judged = []
        if len(parts) > 1 and not is_history:
            judged = [ReleaseRun(each.entry, each.decision, run_decision(each)) for each in ordered]
        title = heading if is_history else f"{DECISION_NAMES[ordered[0].decision]} · {heading}"
        return self._render(title, parts, heading=heading, judged=judged, left_out=left_out)

    def of_release(self, release: Release) -> str:
        """The release's page, followed by its runs."""
        parts = self._sections([Report(run.entry) for run in release.runs])
        draft_release(self._page, release, None)
        (opening,) = self._page.output.pages
        title = f"{DECISION_NAMES[release.decision]} · {opening.title}"
        return self._render(title, parts, opening=Markup(opening.body))

    def _sections(self, reports: list[Report]) -> list[RunSection]:
        parts = [RunSection(self._page, report) for report in reports]
        full: list[RunSection] = []
        for part in parts:
            if len(full) < _FULL_SECTIONS and is_told_in_full(part.report, among=len(parts)):
                full.append(part)
        level = self._site.publish.text
        retention = Retention(self._with_traces(full), self._older_runs())
        results = ResultRenderer(self._templates, self._store, level, retention)
        for part in full:
            part.choose_answers(results, min(_ANSWERS_OF_A_RUN, _ANSWERS // len(full)))
        return parts

    def _older_runs(self) -> dict[str, Entry]:
        """The runs that `publish.keep` trims on the site."""
        if self._site.publish.keep is None:
            return {}
        timeline = read_timeline(self._project, self._project.readable_runs())
        return older_runs(timeline, Releases(timeline), self._site.publish.keep)

    def _with_traces(self, parts: list[RunSection]) -> set[str]:
        """The ids of those runs, and of the earlier ones, that `publish.traces` lets show calls."""
        latest = self._site.publish.traces
        ids = set()
        for part in parts:
            entry = part.report.entry
            for each in filter(None, (entry, entry.baseline, entry.shown_against)):
                is_recent = len(each.line.entries) - each.position <= (latest or 0)
                # A stored branch run is the last of its own line, however old it is.
                if latest is None or (is_recent and not (each.branch and each.run.is_stored)):
                    ids.add(each.run.id)
        return ids

    def _render(self, title: str, parts: list[RunSection], **opening: object) -> str:
        styles = self._templates.styles().decode()
        return self._templates.render(
            "one_file",
            page=self._page,
            title=title,
            runs=parts,
            styles=Markup(styles),
            dark_styles=Markup(self._templates.dark_styles()),
            **opening,
        )
