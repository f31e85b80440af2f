"""The text of a run's failures, packed for site_template/js/text-index.js to search.

Each word is written as one character, so that phrases and excerpts cost little more than a list
of words would. Inputs and golden answers are not here: runs share the files that hold those.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import count, filterfalse, repeat
from typing import Any

from evalpages.loading.diagnosis.attribution import explain
from evalpages.model import addresses, limits
from evalpages.model.attempts import ERRORED, outcome_of
from evalpages.model.digest import RunDigest
from evalpages.model.failure import WITHHELD, Failure
from evalpages.model.layers import layer_name
from evalpages.model.run import Result, Rubric
from evalpages.model.text import without_colours
from evalpages.site.components.expected_calls import has_expectations
from evalpages.site.components.result_views import main_attempt
from evalpages.site.components.safe_text import without_middle
from evalpages.store.result_store import ResultStore

_FIRST_CODE = ord("#")  # past the characters that JSON must escape, but for the backslash
_ONCE = chr(_FIRST_CODE)  # stands for the next of the words that have no code of their own
_MOST_CODES = 50_000  # keeps every code below the surrogates, which are no characters
_MOST_FIELDS = 5000  # they have codes too, which must fit in the room that is left


def errors_beside_passes(run: RunDigest) -> list[str]:
    """The items that are no failures, and yet have an errored attempt that a search must find."""
    errored = (item for item, each in zip(run.ids, run.attempts, strict=True) if ERRORED in each)
    return [item for item in errored if item not in run.failures]


def searched_failures(run: RunDigest, store: ResultStore) -> dict[str, Failure]:
    """The run's failures, and then the first error of each item that also passed."""
    failures = dict(run.failures)
    positions = [run.positions[item] for item in errors_beside_passes(run)]
    for attempts in store.fetch(run, positions):
        errored = next(result for result in attempts if outcome_of(result) == ERRORED)
        failures[errored.id] = Failure(explain(errored, (), None).what)
    return failures


def failure_words(run: RunDigest, store: ResultStore, has_traces: bool) -> dict[str, Any]:
    """The words of every failure, in the order of `searched_failures`.

    Each text follows its field: what an excerpt calls it, then its place, as "Answer/attempt-2".
    """
    words: list[str] = []
    markers: dict[str, str] = {}
    failures = searched_failures(run, store)
    items = store.fetch(run, map(run.positions.__getitem__, failures))
    for failure, attempts in zip(failures.values(), items, strict=True):
        seen = set()
        for field, text in _texts(failure, attempts, run.facts.rubric, has_traces):
            # Attempts repeat each other, and what went wrong is often the reason itself.
            if not text or text in seen or (text == WITHHELD and field != "Item"):
                continue
            seen.add(text)
            if field not in markers and len(markers) >= _MOST_FIELDS:
                field = field.partition("/")[0]
            words.append(markers.setdefault(field, f" {field}"))  # no word holds a space
            words += without_middle(without_colours(text), limits.SHOWN_CHARS, " … ").split()
    return _packed(words, markers)


def _texts(
    failure: Failure, attempts: list[Result], rubric: Rubric | None, has_traces: bool
) -> Iterator[tuple[str, str | None]]:
    main = main_attempt(attempts)
    yield "Item", main.id  # the first field of all, by which the browser knows a new failure
    yield "What went wrong", failure.what
    for number, result in enumerate(attempts, 1):
        if result.passed:
            continue
        attempt = 0 if result is main else number
        place = addresses.place(attempt)
        yield f"Error{place}", result.error
        for turn_number, turn in enumerate(result.trace, 1):
            if has_traces and turn.error:
                error = f"{turn.tool}: {turn.error}" if turn.tool else turn.error
                yield f"Tool error{addresses.place(attempt, turn_number)}", error
        for reason in (result.reason, *result.score_reasons.values()):
            yield f"Grader's reason{place}", reason
        yield f"Answer{place}", result.output
        if result.input != main.input:
            yield f"Input{place}", result.input
        if result.expected != main.expected:
            yield f"Golden answer{place}", result.expected
        if attempt and result.passed is False and has_expectations(result):
            own = explain(result, (), rubric)
            suspect = (own.turn or 0) if has_traces else 0
            yield f"What went wrong{addresses.place(attempt, suspect)}", own.what
        for call in result.expected_calls or ():
            yield f"Expected call{place}", call.tool
    for layer in (failure.layer, *failure.other_layers):
        if layer:
            yield "Layer", layer_name(layer)
    yield "Layer", failure.evidence
    for issue in (failure.known, failure.partly_known):
        if issue:
            yield "Known issue", issue.title


def _packed(words: list[str], markers: dict[str, str]) -> dict[str, Any]:
    """After `_ONCE` the codes go to the fields, then to repeated words, the commonest first."""
    counts = Counter(words)
    for marker in markers.values():
        del counts[marker]
    repeated = [word for word, times in counts.items() if times > 1]
    repeated.sort(key=counts.__getitem__, reverse=True)
    del repeated[_MOST_CODES:]
    characters = map(chr, count(_FIRST_CODE + 1))
    codes = dict(zip([*markers.values(), *repeated], characters, strict=False))
    return {
        "fields": list(markers),
        "repeated": " ".join(repeated),
        "once": " ".join(filterfalse(codes.__contains__, words)),
        "text": "".join(map(codes.get, words, repeat(_ONCE))),
    }
