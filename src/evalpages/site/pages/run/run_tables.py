"""The tables of a run's page."""

from collections import Counter
from collections.abc import Iterable, Sequence

from markupsafe import Markup

from evalpages.analysis.compare.leading_scores import leading_scores
from evalpages.analysis.report import FailedItem, Report
from evalpages.model import addresses
from evalpages.model.attempts import FAILED, PASSED
from evalpages.model.digest import RunDigest
from evalpages.model.failure import message_of
from evalpages.model.layers import layer_name, layer_position
from evalpages.model.measures import PASS_RATE, STEPS
from evalpages.model.number_formats import chance, interval
from evalpages.site.components import table_cells
from evalpages.site.draft import Draft, PageTable

_STRIP_RUNS = 10  # as many signs as fit beside a failure's message and layer
_SCORE_COLUMNS = 6  # as many as fit across the page; the CSV has them all


class RunTables:
    """The tables of one run. run.html calls for each one that it has a place for."""

    def __init__(self, page: Draft, report: Report, has_traces: bool) -> None:
        self.has_traces = has_traces
        self.page = page
        self.marks = page.marks
        self.report = report
        self.run = report.run

    def link(self, item: str) -> Markup:
        """A link to the item's result in this run."""
        return self.page.item_link(self.run.suite, item, self.run)

    def groups(self) -> PageTable:
        """The pass rate of each slice."""
        rows = []
        for group, tally in self.report.summary.by_slice().items():
            bar = self.marks.interval_bar(tally.rate, tally.lo, tally.hi)
            rows.append(
                (
                    self.marks.group(group.name, group.kind),
                    f"{tally.items:,}",
                    f"{tally.passed:,}",
                    f"{tally.failed:,}",
                    table_cells.figure(PASS_RATE, tally.rate),
                    bar + interval(tally.lo, tally.hi),
                )
            )
        headings = ("Slice", "#Items", "#Passed", "#Failed", "#Pass rate", "95% interval")
        return self.page.table("groups", "Pass rate by slice", headings, rows)

    def repeats(self) -> PageTable:
        """pass@k and pass^k, for a run with repeats."""
        rows = []
        for each in self.report.summary.repeats():
            rates = chance(each.pass_at_k), chance(each.pass_all_k)
            rows.append((str(each.k), *rates, f"{each.n:,}"))
        headings = ("Attempts, k", "#Any passes, pass@k", "#All pass, pass^k", "#Items")
        return self.page.table("repeats", "Pass rate over repeats", headings, rows)

    def disputed(self) -> PageTable:
        """The items on which the judge and a person disagree."""
        verdicts = {True: self.marks.outcome(PASSED), False: self.marks.outcome(FAILED)}
        rows = []
        for item in self.report.judge.disputed:
            judged = self.run.judged[item]
            rows.append((self.link(item), verdicts[judged.judge], verdicts[judged.human]))
        headings = ("In dispute", "Judge", "Person")
        return self.page.table("disputed", "Items in dispute", headings, rows)

    def at_limit(self) -> PageTable:
        """The items that ran out of steps."""
        step_counts = self.run.values(STEPS.name)
        rows = []
        for item in self.run.at_limit:
            position = self.run.positions[item]
            outcome = self.marks.outcome(self.run.attempts[position])
            taken = table_cells.figure(STEPS, step_counts[position])
            rows.append((self.link(item), outcome, taken))
        headings = ("Reached the limit", "Outcome", table_cells.heading(STEPS))
        return self.page.table("at-limit", "Items at the limit", headings, rows)

    def messages(self) -> PageTable:
        """The messages that several failures share: by layer, then the commonest first."""
        counts: Counter[tuple[str | None, str]] = Counter()
        for failure in self.run.failures.values():
            counts[failure.layer, message_of(failure)] += 1
        rows = []
        for layer, message in sorted(counts, key=lambda k: (layer_position(k[0]), -counts[k])):
            items = counts[layer, message]
            if items > 1:
                rows.append((layer_name(layer) if layer else "", message, f"{items:,}"))
        headings = ("Layer", "Shared message", "#Items")
        return self.page.table("messages", "Shared messages", headings, rows)

    def failures(self) -> PageTable:
        """Each failed item, what went wrong and how it did in recent runs."""
        entry = self.report.entry
        so_far = entry.line.entries[: entry.position + 1]
        recent = [each.run for each in so_far[-_STRIP_RUNS:]]
        rows = [self._failure_row(failed, recent) for failed in self.report.failures]
        headings = ("Item", "What went wrong", "Layer", "Recent runs", "Owner")
        return self.page.table("failed", "Failed items", headings, rows, recent)

    def _failure_row(self, failed: FailedItem, recent: list[RunDigest]) -> tuple[str, ...]:
        marks = self.marks
        name = self.link(failed.id)
        if failed.is_new:
            name += marks.flag("new")
        if failed.attempts != FAILED:
            name += marks.small(marks.outcome(failed.attempts))
        history = ""
        if self.report.entry.previous:
            strip = marks.strip([run.attempts_at(failed.id) for run in recent])
            history = strip + marks.small(marks.state(failed.state))
        owner = self.report.owner_of(failed.id) or ""
        return name, self._what_went_wrong(failed), marks.layer(failed.failure), history, owner

    def _what_went_wrong(self, failed: FailedItem) -> str:
        failure = failed.failure
        turn_link = None
        if failure.turn and self.has_traces:
            address = addresses.turn(self.run.suite, failed.id, self.run.id, failure.turn)
            turn_link = self.page.link(address, f"Turn\N{NO-BREAK SPACE}{failure.turn}")
        if not (turn_link or failure.known or failure.partly_known or failure.note):
            return failure.what
        return self.page.templates.macro("explanations", "what_went_wrong")(failure, turn_link)

    def items(self) -> PageTable:
        """Every item with its outcome and measures, after those that were not run."""
        run = self.run
        headings = ["Item", "Outcome", "Case type and tags"]
        columns: list[Iterable[str]] = [
            self.page.item_links(run),
            map(self.marks.outcome, run.attempts),
            map(self.marks.labels, run.labels),
        ]
        summary = self.report.summary
        if summary.success.scored == summary.success.attempts:
            columns[1] = [""] * len(run.ids)  # the same word in every row would say nothing
        scores = leading_scores(summary, self.report.against_baseline)[:_SCORE_COLUMNS]
        for measure in (*scores, *summary.amounts):
            headings.append(table_cells.heading(measure))
            columns.append(table_cells.column(measure, run.values(measure.name)))

        rows: list[Sequence[str]] = []
        for item in run.facts.not_run:
            cells = [self.page.item_link(run.suite, item), self.marks.remark("not run")]
            blanks = [""] * (len(headings) - len(cells))
            rows.append([*cells, *blanks])
        rows += zip(*columns, strict=True)
        return self.page.table("all-items", "All items", headings, rows)
