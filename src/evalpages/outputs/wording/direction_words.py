"""The question of which way a score is better, and the settings that answer it."""

import json
import re
from collections.abc import Collection, Sequence

from evalpages.analysis.gate.direction_unknown import RULE, Undirected
from evalpages.outputs.wording.phrases import Quote, subject

_BARE_KEY = re.compile(r"(?!(yes|no|on|off|true|false|null)$)[a-z][\w.-]*", re.IGNORECASE)


def sentence(finding: Undirected, quote: Quote = str) -> str:
    """What the score did, with no word on whether that is good."""
    measure, fall = finding.measure, finding.fall
    what = "moved on some items"
    if finding.setting:
        what = f"has a {finding.setting}"
    elif finding.since:
        what = f"moved at {quote(finding.since.name)}"
    elif fall and fall.usual is not None and fall.now is not None:
        way = "up" if fall.now > fall.usual else "down"
        what = f"went {way} from {measure.text(fall.usual)} to {measure.text(fall.now)}"
        if finding.rule != RULE and not fall.stop:
            what += ", which may be noise"
    return f"{subject(measure, quote)} {what}, and nothing says which way is better."


def advice(names: Sequence[str], described: Collection[str], quote: Quote = str) -> str:
    """What to put in the settings. `described` are the scores that have an entry there already."""
    sentences = []
    for name in names:
        if name in described:
            start = f"In the settings, add to the entry of {quote(name)} under scores"
            sentences.append(f"{start} {quote('better: higher')} or {quote('better: lower')}.")
    new = [name for name in names if name not in described]
    if new:
        higher = " and ".join(map(quote, _lines(new, "higher", described)))
        lower = " and ".join(map(quote, _lines(new, "lower", described)))
        place = "under scores in the settings" if described else "to the settings"
        sentences.append(f"If more is better, add {higher} {place}. If less is, add {lower} there.")
    return " ".join(sentences)


def _lines(names: Sequence[str], way: str, described: Collection[str]) -> list[str]:
    """A second `scores` key would be an error, and under one each score needs its own line."""
    entries = []
    for name in names:
        key = name if _BARE_KEY.fullmatch(name) else json.dumps(name, ensure_ascii=False)
        entries.append(f"{key}: {{better: {way}}}")
    return entries if described else [f"scores: {{{', '.join(entries)}}}"]
