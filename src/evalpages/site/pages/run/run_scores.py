"""The scores of a run's page: for each, a line that opens to its spread, items and slices."""

from collections.abc import Iterator

from markupsafe import Markup
from msgspec import Struct, structs

from evalpages.analysis.compare.change import Change
from evalpages.analysis.compare.leading_scores import leading_scores, worst_items
from evalpages.analysis.report import Report
from evalpages.analysis.scales import sign_of
from evalpages.analysis.slices import slice_positions
from evalpages.model import addresses
from evalpages.model.number_formats import count
from evalpages.model.run import Result
from evalpages.model.scores import ScoreMeasure, score_value
from evalpages.model.text import shorten
from evalpages.outputs.wording import score_words
from evalpages.outputs.wording.phrases import signed
from evalpages.site.components.headline_numbers import Tile, score_tile
from evalpages.site.draft import Draft, PageTable
from evalpages.site.pages.run.run_charts import ScoreSpread, score_spread
from evalpages.store.result_store import ResultStore

_LISTED_ITEMS = 5  # enough to see a pattern; the failure browser ranks them all
_SLICE_ROWS = 240  # for all scores together, which keeps a page with forty of them small
_FEWEST_SLICE_ROWS = 6
_REASON_CHARS = 200  # the whole of it is in the item's result


class ScorePart(Struct):
    """What scores.html draws of one score."""

    measure: ScoreMeasure
    tile: Tile
    change: Change | None
    spread: ScoreSpread
    full_marks: str
    falls: PageTable | None
    worst: PageTable
    slices: PageTable


class RunScores:
    """Makes the part of each of a run's scores."""

    def __init__(self, page: Draft, report: Report, store: ResultStore) -> None:
        self.page = page
        self.report = report
        self.run = report.run
        self.comparison = report.against_baseline
        self.store = store

    def parts(self) -> list[ScorePart]:
        """A part for each score, the worst news first."""
        return list(map(self._part, leading_scores(self.report.summary, self.comparison)))

    def _part(self, measure: ScoreMeasure) -> ScorePart:
        change = falls = None
        before: list[float] = []
        if self.comparison and measure.label in self.comparison.scores:
            change = self.comparison.scores[measure.label]
            before = self.comparison.base.known_values(measure.name)
            falls = self._falls(measure)
        now = self.run.known_values(measure.name)
        return ScorePart(
            measure=measure,
            tile=score_tile(self.report, measure),
            change=change,
            spread=score_spread(measure, now, before),
            full_marks=self._full_marks(measure),
            falls=falls,
            worst=self._worst(measure),
            slices=self._slices(measure),
        )

    def _full_marks(self, measure: ScoreMeasure) -> str:
        for criterion in self.run.criteria:
            if criterion.name == measure.label and criterion.possible:
                answers = count(criterion.attempts, "answer")
                return f"Full marks for {criterion.full_marks:,} of {answers}."
        return ""

    def _falls(self, measure: ScoreMeasure) -> PageTable:
        assert self.comparison
        rows = []
        has_risen = (self.comparison.scores[measure.label].test.diff or 0) > 0
        if measure.is_direction_unknown and has_risen:
            measure = structs.replace(measure, direction="lower")  # show the way that it went
        items = self.comparison.falls(measure)[:_LISTED_ITEMS]
        for item, reason in self._reasons(measure, items):
            before, after = self.comparison.values_at(measure, item)
            values = f"{measure.text(before)} → {measure.text(after)}"
            change = signed(measure, after - before)
            rows.append((self._link(item), change, values, reason))
        label = "Largest falls" if measure.higher_is_better else "Largest rises"
        headings = ("Item", "#Change", "#Before and now", "Judge's reason")
        return self.page.table(_name(measure, "falls"), label, headings, rows)

    def _worst(self, measure: ScoreMeasure) -> PageTable:
        rows = []
        for item, reason in self._reasons(measure, worst_items(self.run, measure)[:_LISTED_ITEMS]):
            value = measure.text(self.run.value_at(measure.name, item))
            rows.append((self._link(item), value, reason))
        label = "Lowest items" if measure.higher_is_better else "Highest items"
        headings = ("Item", "#Score", "Judge's reason")
        return self.page.table(_name(measure, "worst"), label, headings, rows)

    def _link(self, item: str) -> Markup:
        return self.page.item_link(self.run.suite, item, self.run)

    def _reasons(self, measure: ScoreMeasure, items: list[str]) -> Iterator[tuple[str, str]]:
        positions = [self.run.positions[item] for item in items]
        fetched = self.store.fetch(self.run, positions)
        for item, attempts in zip(items, fetched, strict=True):
            yield item, self._reason(measure, attempts)

    def _reason(self, measure: ScoreMeasure, attempts: list[Result]) -> str:
        """The judge's reason for that score, in the item's worst attempt.

        The reason for the whole result stands in only where it cannot be about another score.
        """
        worst = None
        reason = ""
        for result in attempts:
            value = score_value(measure.label, result)
            if value is not None and (worst is None or sign_of(measure) * (value - worst) < 0):
                worst = value
                reason = result.score_reasons.get(measure.label, "")
                if len(self.report.summary.scores) == 1 or measure.label in result.criteria:
                    reason = reason or result.reason or ""
        return shorten(reason, _REASON_CHARS)

    def _slices(self, measure: ScoreMeasure) -> PageTable:
        summary = self.report.summary
        means = {}
        for group, positions in slice_positions(self.run).items():
            mean = summary.score_mean(measure, positions)
            if mean.n:
                means[group] = mean
        groups = list(means)
        label = "Slices"
        most = max(_FEWEST_SLICE_ROWS, _SLICE_ROWS // len(summary.scores))
        if len(groups) > most:
            label = f"The {most} weakest of {len(groups):,} slices"
            groups.sort(key=lambda group: sign_of(measure) * (means[group].rate or 0))
        marks = self.page.marks
        rows = []
        for group in groups[:most]:
            mean = means[group]
            ends = [(end or 0) - measure.lowest for end in (mean.rate, mean.lo, mean.hi)]
            bar = marks.interval_bar(*[end / measure.width for end in ends])
            span = bar + score_words.span(measure, mean.lo, mean.hi)
            name = marks.group(group.name, group.kind)
            rows.append((name, f"{mean.n:,}", measure.text(mean.rate), span))
        headings = ("Slice", "#Items", "#Average", "95% interval")
        return self.page.table(_name(measure, "slices"), label, headings, rows)


def _name(measure: ScoreMeasure, table: str) -> str:
    """The name of a score's table. It has no dot, since the script splits addresses there."""
    return f"{addresses.slug(measure.label).replace('.', '_')}-{table}"
