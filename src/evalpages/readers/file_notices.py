"""The notices that readers give: where a file disagrees with itself, or its run did not end.

Most functions return a list, empty when there is nothing to say. A reader hands each total that its
file states to `count_disagrees`, `passes_disagree` or `rate_disagrees`, with what it read, counted
as the tool counts. A reading that they contradict never stands: the run is fix first, and is no
baseline for later runs.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from evalpages.model.notices import Notice, attempts
from evalpages.model.number_formats import count
from evalpages.model.text import first_few
from evalpages.parsing import values
from evalpages.readers.fields import Row, finite

# A headline may have been rounded to three decimals.
_HEADLINE_ROUNDING = 0.0005


def count_passes(results: Iterable[Row]) -> int:
    """How many results the tool itself passed."""
    return sum(result.get("passed") is True for result in results)


def is_errored(result: Row) -> bool:
    """Whether an error left the result with neither a verdict nor a score."""
    has_grade = result.get("passed") is not None or result.get("score") is not None
    return bool(result.get("error")) and not has_grade


def attempts_note(count: int, rest: str) -> list[Notice]:
    """A note that starts "3 attempts" and goes on with `rest`."""
    if not count:
        return []
    return [Notice("note", f"{attempts(count)} {rest}")]


def errors_scored_zero(results: Iterable[Row], tool: str) -> list[Notice]:
    """A note on why the pass rate is not that of a tool that counts errors as failures."""
    rest = f"ended in an error, which {tool} counts as a failure; this report shows errors apart."
    return attempts_note(sum(map(is_errored, results)), rest)


def unfinished(ending: str) -> list[Notice]:
    """The notice that blocks a release, for a run that "was cancelled" or the like."""
    return [Notice("unfinished", f"The run {ending}, so it may lack results.")]


def count_falls_short(what: str, stated: Any, found: int) -> list[Notice]:
    """A notice only when the file states more than it holds."""
    if (finite(stated) or 0) <= found:
        return []
    return count_disagrees(what, stated, found)


def count_disagrees(what: str, stated: Any, found: int) -> list[Notice]:
    """A notice when the file's own count of results, failures or errors is not that of its rows."""
    number = finite(stated)
    if number is None or number == found:
        return []
    text = _count_sentence(what, number, found)
    if number > found:
        return [Notice("missing_results", text)]
    return contradiction(text)


def passes_disagree(stated: Any, found: int) -> list[Notice]:
    """A notice when the file's own count of passes is not that of its rows."""
    number = finite(stated)
    if number is None or number == found:
        return []
    return contradiction(_count_sentence("passes", number, found))


def _count_sentence(what: str, stated: float, found: int) -> str:
    return f"The file's own count of {what} is {stated:,.0f}, but its rows hold {found:,}."


def item_means(numbers: Iterable[tuple[Any, float | None]]) -> list[float]:
    """Each item's mean score, from the item and the score of each attempt."""
    by_item = defaultdict(list)
    for item, number in numbers:
        if number is not None:
            by_item[item].append(number)
    return [fmean(scores) for scores in by_item.values()]


def gives_headline(stated: float, scores: Sequence[float]) -> bool:
    """Whether the mean of the scores is the file's headline, rounding aside."""
    return bool(scores) and abs(stated - fmean(scores)) <= _HEADLINE_ROUNDING


def rate_disagrees(
    stated: Any, scores: Sequence[float], other_method: str | None = None
) -> list[Notice]:
    """A notice when the file's own headline is not the mean of its rows' scores.

    `other_method` is a sentence on how the tool got its headline, where the file shows that it is
    no plain mean. A difference then contradicts nothing.
    """
    number = finite(stated)
    if number is None or not scores or gives_headline(number, scores):
        return []
    text = f"The file's own headline is {number:.2%}, but its rows give {fmean(scores):.2%}."
    if other_method:
        return [Notice("counts_disagree", f"{text} {other_method}")]
    return contradiction(text)


def contradiction(text: str) -> list[Notice]:
    """The notice that stops a run, for a sentence on a total that its rows do not give."""
    return [Notice("contradicts_totals", text)]


_SCORES_NAMED = 5  # as many as a notice can list and still be read


def empty_scores_notice(empty: Counter[str]) -> Notice | None:
    """The note that counts a run's empty scores. `empty` has how many each score has."""
    if not empty:
        return None
    counts = [f"{name} ({number:,})" for name, number in empty.most_common()]
    listed = first_few(counts, _SCORES_NAMED)
    return Notice(
        "note", f"Left out of the means: {count(empty.total(), 'empty score')}, of {listed}."
    )


def empty_cells_notices(rows: Iterable[Row]) -> list[Notice]:
    """The note that counts the gaps in rows of scores."""
    empty: Counter[str] = Counter()
    for row in rows:
        empty.update(name for name, value in row.items() if values.is_blank(value))
    notice = empty_scores_notice(empty)
    return [notice] if notice else []
