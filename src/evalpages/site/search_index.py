"""The text of a run's failures, packed for site_template/js/text-index.js to search.

Each word is written as one character, so that phrases and excerpts cost little more than a list
of words would. Inputs and golden answers are not here: runs share the files that hold those.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import count, filterfalse, repeat
from typing import Any

from evalpages.model import limits
from evalpages.model.digest import RunDigest
from evalpages.model.excerpts import without_colours
from evalpages.model.failure import WITHHELD, Failure
from evalpages.model.layers import layer_name
from evalpages.model.run import Result
from evalpages.site.components.result_views import telling_attempt
from evalpages.store import result_store
from evalpages.store.cache import Cache

# What an excerpt calls each text. The first one starts a failure.
_FIELDS = (
    *("Item", "What went wrong", "Layer", "Known issue", "Error", "Tool error"),
    *("Grader's reason", "Answer", "Input", "Golden answer", "Expected call"),
)
_MARKERS = {field: f" {field}" for field in _FIELDS}  # no word holds a space
_FIRST_CODE = ord("#")  # past the characters that JSON must escape, but for the backslash
_ONCE = chr(_FIRST_CODE)  # stands for the next of the words that have no code of their own
_MOST_CODES = 50_000  # keeps every code below the surrogates, which are no characters


def failure_words(run: RunDigest, cache: Cache, has_traces: bool) -> dict[str, Any]:
    """The words of every failure, in the order of `run.failures`."""
    words: list[str] = []
    items = result_store.fetch(run, map(run.positions.__getitem__, run.failures), cache)
    for failure, attempts in zip(run.failures.values(), items, strict=True):
        seen = set()
        for field, text in _texts(failure, attempts, has_traces):
            # Attempts repeat each other, and what went wrong is often the reason itself.
            if text and text not in seen and (text != WITHHELD or field == "Item"):
                seen.add(text)
                words.append(_MARKERS[field])
                words += without_colours(text[: limits.SHOWN_CHARS]).split()
    return _packed(words)


def _texts(
    failure: Failure, attempts: list[Result], has_traces: bool
) -> Iterator[tuple[str, str | None]]:
    telling = telling_attempt(attempts)
    yield "Item", telling.id
    yield "What went wrong", failure.what
    for result in attempts:
        if result.passed:
            continue
        yield "Error", result.error
        for turn in result.trace:
            if has_traces and turn.error:
                yield "Tool error", f"{turn.tool}: {turn.error}" if turn.tool else turn.error
        for reason in (result.reason, *result.score_reasons.values()):
            yield "Grader's reason", reason
        yield "Answer", result.output
        if result.input != telling.input:
            yield "Input", result.input
        if result.expected != telling.expected:
            yield "Golden answer", result.expected
        for call in result.expected_calls or ():
            yield "Expected call", call.tool
    for layer in (failure.layer, *failure.other_layers):
        if layer:
            yield "Layer", layer_name(layer)
    yield "Layer", failure.evidence
    if failure.known:
        yield "Known issue", failure.known.title


def _packed(words: list[str]) -> dict[str, Any]:
    """After `_ONCE` the codes go to the fields, then to repeated words, the commonest first."""
    counts = Counter(words)
    for marker in _MARKERS.values():
        del counts[marker]
    repeated = [word for word, times in counts.items() if times > 1]
    repeated.sort(key=counts.__getitem__, reverse=True)
    del repeated[_MOST_CODES:]
    characters = map(chr, count(_FIRST_CODE + 1))
    codes = dict(zip([*_MARKERS.values(), *repeated], characters, strict=False))
    return {
        "fields": _FIELDS,
        "repeated": " ".join(repeated),
        "once": " ".join(filterfalse(codes.__contains__, words)),
        "text": "".join(map(codes.get, words, repeat(_ONCE))),
    }
