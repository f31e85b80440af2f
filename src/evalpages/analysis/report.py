"""Everything that the outputs say of one run, computed once."""

from collections import Counter
from functools import cached_property

from msgspec import Struct

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.decision import decide, decision_of, findings_of
from evalpages.analysis.gate.direction_unknown import open_directions
from evalpages.analysis.gate.findings import Finding
from evalpages.analysis.history.line import Entry
from evalpages.analysis.judge_checks import JudgeChecks, check_judge
from evalpages.analysis.slices import named_items
from evalpages.model.attempts import pass_share
from evalpages.model.digest import RunDigest
from evalpages.model.failure import Failure, message_of
from evalpages.model.layers import layer_position
from evalpages.model.review import Decision
from evalpages.model.withheld import as_labels

_LOCAL_RULES = ("slice_worse", "class_worse", "critical_break", "critical_item")


class FailedItem(Struct):
    """A row of the report's failures."""

    id: str
    attempts: str
    failure: Failure
    state: str | None
    """How the item has been doing, such as flaky. None in a run whose place is not known."""
    is_new: bool
    """It did not fail in the baseline."""

    @property
    def outcome(self) -> str:
        """The item's outcome: errored when no attempt has a grade, else failed."""
        return "errored" if pass_share(self.attempts) is None else "failed"


class Report:
    """All that is known of one run: its numbers, comparisons, failures, findings and decision.

    It is made from the run's `Entry` in the history, and every output reads it, so that pages, text
    and JSON cannot disagree. It holds no sentences. Making one costs nothing: each part is computed
    when first asked for.
    """

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.run = entry.run
        self.summary = entry.summary
        self.settings = entry.line.settings

    @cached_property
    def comparison(self) -> Comparison | None:
        """The comparison with the previous run. `--since` replaces it, so no decision uses it."""
        base = self.entry.shown_against
        if base is None:
            return None
        judged = self.against_baseline
        if judged and judged.base is base.run and not judged.is_unpaired:
            return judged
        return self.entry.compared_with(base)

    @cached_property
    def against_baseline(self) -> Comparison | None:
        """The comparison with the baseline, which is a recent run that was not stopped."""
        return self.entry.against_baseline()

    @property
    def baseline_run(self) -> RunDigest | None:
        """The run that this one's changes are shown against."""
        baseline = self.entry.baseline
        return baseline.run if baseline else None

    @cached_property
    def judge(self) -> JudgeChecks:
        """The checks of the judge that the run has the data for."""
        return check_judge(self.run, self.settings.thresholds)

    @cached_property
    def findings(self) -> list[Finding]:
        """What the rules found: the gravest first, and last what was accepted."""
        return findings_of(self.entry, self.against_baseline)

    @property
    def rules(self) -> list[str]:
        """The names of the rules that fired."""
        return list(dict.fromkeys(finding.rule for finding in self.findings))

    @property
    def open_directions(self) -> list[str]:
        """The scores whose unknown direction leaves the decision open."""
        return [] if self.run.review.decision else open_directions(self.findings)

    @property
    def fallen_measures(self) -> set[str]:
        """The names of the measures that the gate finds to have dropped as a whole."""
        fallen = set()
        for finding in self.findings:
            if finding.reason == "broke" and finding.rule not in _LOCAL_RULES:
                fallen.add(finding.measure.name)
        return fallen

    @property
    def computed(self) -> Decision:
        """The decision that the rules give."""
        return decision_of(self.findings)

    @property
    def decision(self) -> Decision:
        """The decision once its review has had its say."""
        return decide(self.entry, self.findings)

    @property
    def failing_critical(self) -> list[str]:
        """The critical items that fail. They are listed even when no rule fires."""
        critical = named_items(self.run, self.settings.critical)
        return [item for item in critical if item in self.run.failures]

    @cached_property
    def failures(self) -> list[FailedItem]:
        """The failing items: new ones first and known issues last, then by layer and message."""
        entry = self.entry
        rows = []
        for item, failure in self.run.failures.items():
            state = entry.evidence.states[item] if self.run.is_ordered else None
            is_new = False
            if self.against_baseline and not self.against_baseline.is_unpaired:
                is_new = item not in self.against_baseline.base.failures
                is_new = is_new and item not in self.against_baseline.corrected
            rows.append(FailedItem(item, self.run.attempts_at(item), failure, state, is_new))
        sizes = Counter(message_of(row.failure) for row in rows)

        def order(row: FailedItem) -> tuple[bool, bool, int, int, str]:
            message = message_of(row.failure)
            shared = message if sizes[message] > 1 else ""
            is_known = row.failure.known is not None
            return (
                is_known,
                not row.is_new,
                layer_position(row.failure.layer),
                -sizes[message],
                shared,
            )

        return sorted(rows, key=order)

    def owner_of(self, item: str) -> str | None:
        """An item's owner: from a review or known issue, else by its layer, tag or case type."""
        owners = self.settings.owners
        note = self.run.review.items.get(item)
        if note and note.owner:
            return note.owner
        failure = self.run.failures.get(item)
        if failure and failure.owner:
            return failure.owner
        if failure and failure.layer and failure.layer in owners.layers:
            return owners.layers[failure.layer]
        if item not in self.run.positions:
            return owners.default
        labels = self.run.labels[self.run.positions[item]]
        for tag in labels.tags:
            owner = _owner_named(owners.tags, tag)
            if owner:
                return owner
        return _owner_named(owners.case_types, labels.case_type or "") or owners.default


def _owner_named(owners: dict[str, str], label: str) -> str | None:
    for name, owner in owners.items():
        if label.casefold() in as_labels([name]):
            return owner
    return None
