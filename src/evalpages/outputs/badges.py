"""Badges for a README: an SVG of our own, and the JSON that shields.io draws from."""

import json
from html import escape

from evalpages.analysis.gate.decision import gravity
from evalpages.analysis.report import Report
from evalpages.model.number_formats import percent
from evalpages.model.text import shorten
from evalpages.outputs.wording.coverage_words import rate_text, shortfall
from evalpages.outputs.wording.decision_words import DECISION_NAMES, is_override

# Each is dark enough for white text.
_COLOURS = {"ship": "1a7f37", "investigate": "9a6700", "fix_first": "c62828"}
_RETIRED_COLOUR = "6e7781"
_CHARACTER_WIDTH = 6.6  # pixels, on average; the text is then stretched to fit
_PADDING = 12  # pixels, both sides together
_LABEL_CHARS = 40  # a longer badge would not fit on a phone


class Badge:
    """A badge with the gravest decision of some reports. With no report, it says retired."""

    def __init__(self, label: str, reports: list[Report]) -> None:
        self.label = _fitted(label)
        self.message = "retired"
        self.colour = _RETIRED_COLOUR
        if reports:
            gravest = min(reports, key=lambda report: gravity(report.decision))
            self.message = _message(gravest, len({report.entry.line for report in reports}))
            self.colour = _COLOURS[gravest.decision]

    @classmethod
    def of_decision(cls, label: str, decision: str) -> "Badge":
        """A badge for a decision that is no one run's, such as a release's."""
        badge = cls(label, [])
        badge.message = DECISION_NAMES[decision].lower()
        badge.colour = _COLOURS[decision]
        return badge

    def shields_json(self) -> str:
        """The badge as a shields.io endpoint."""
        content = {"label": self.label, "message": self.message, "color": self.colour}
        return json.dumps({"schemaVersion": 1, **content})

    def svg(self) -> str:
        """The badge as an image that needs no other host."""
        left, right = _width(self.label), _width(self.message)
        texts = _text(self.label, start=0) + _text(self.message, start=left)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20">'
            f"<title>{escape(self.label)}: {escape(self.message)}</title>"
            f'<clipPath id="round"><rect width="{left + right}" height="20" rx="3"/></clipPath>'
            f'<g clip-path="url(#round)"><rect width="{left}" height="20" fill="#555"/>'
            f'<rect x="{left}" width="{right}" height="20" fill="#{self.colour}"/></g>'
            '<g fill="#fff" text-anchor="middle" font-family="Verdana,DejaVu Sans,sans-serif" '
            f'font-size="11">{texts}</g></svg>'
        )


def _message(report: Report, variants: int) -> str:
    decision = DECISION_NAMES[report.decision].lower()
    if is_override(report):
        decision += " (override)"
    if report.summary.success.rate is None and not report.summary.scores:
        return decision
    if variants > 1:
        return f"{variants} variants · {decision}"
    result = shortfall(report.entry) or rate_text(report.entry, _fitted)
    classification = report.summary.classification
    if classification and not shortfall(report.entry):
        # The pass rate flatters a classifier whose rare classes fail.
        result += f" · F1 {percent(classification.macro_f1)}"
    return f"{result} · {decision}"


def _fitted(name: str) -> str:
    return "".join(filter(str.isprintable, shorten(name, _LABEL_CHARS)))


def _width(text: str) -> int:
    return round(len(text) * _CHARACTER_WIDTH) + _PADDING


def _text(text: str, start: int) -> str:
    width = _width(text)
    return (
        f'<text x="{start + width / 2}" y="14" textLength="{width - _PADDING}" '
        f'lengthAdjust="spacingAndGlyphs">{escape(text)}</text>'
    )
