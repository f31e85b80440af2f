"""The whole file: what it opens with, how its room is shared among the runs, and its styles."""

from markupsafe import Markup

from evalpages.analysis.gate.decision import gravity
from evalpages.analysis.gate.releases import Release, ReleaseRun, Releases
from evalpages.analysis.history.line import Entry
from evalpages.analysis.report import Report
from evalpages.loading.project import Project
from evalpages.model.number_formats import count
from evalpages.outputs.wording import run_header
from evalpages.outputs.wording.decision_words import DECISION_NAMES, is_override
from evalpages.outputs.wording.release_words import run_decision
from evalpages.site.components.result_views import ResultRenderer
from evalpages.site.one_file.links import LonePage
from evalpages.site.one_file.run_section import RunSection
from evalpages.site.pages.release_pages import draft_release
from evalpages.site.retention import Retention, older_runs
from evalpages.site.saved_timeline import read_timeline
from evalpages.site.templates import Templates
from evalpages.store.result_store import ResultStore

# These keep the file to a few megabytes, whatever the runs hold.
_FULL_SECTIONS = 12
_ANSWERS = 60
_ANSWERS_OF_A_RUN = 30
_FEW_RUNS = 5  # with more, a run that ships is only named


class OneFile:
    """Writes reports whose runs were read into `store`, which holds their results."""

    def __init__(self, project: Project, store: ResultStore) -> None:
        self._project = project
        self._site = project.settings.site
        self._store = store
        self._templates = Templates(project.folder, self._site.templates)
        self._page = LonePage(self._templates, project.site_url)

    def of_reports(self, reports: list[Report], left_out: list[str], is_history: bool) -> str:
        """The worst first or, for a history, the newest first."""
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
            is_routine = part.report.decision == "ship" and not is_override(part.report)
            if len(full) < _FULL_SECTIONS and (len(parts) <= _FEW_RUNS or not is_routine):
                full.append(part)
        level = self._site.publish.text
        retention = Retention(self._with_traces(full), self._older_runs())
        results = ResultRenderer(self._templates, self._store, level, retention)
        for part in full:
            part.choose_answers(results, min(_ANSWERS_OF_A_RUN, _ANSWERS // len(full)))
        return parts

    def _older_runs(self) -> dict[str, Entry]:
        """Those that `publish.keep` trims on the site."""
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
