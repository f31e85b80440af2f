"""Runs that earlier releases stored, brought up to date in memory. Their files are never changed.

A change to what is stored adds a step to the end of `MIGRATIONS`. All releases so far write the
format `evalpages/1`, so a step knows its runs by their keys, and leaves any other run as it is.
"""

import re
from collections.abc import Callable, Collection

from evalpages.model.notices import Notice, NoticeKind
from evalpages.model.run import Run

# How an id ends that a reader made from an item's text.
_ID_FROM_TEXT = re.compile(r" [0-9a-f]{10}$")
# The first release's sentences. They are stored data, and no longer follow what evalpages writes.
# The first pattern that matches a whole sentence gives its kind.
_KINDS: dict[str, NoticeKind] = {
    r"The run (was cancelled|stopped on an error|never finished), so it may lack results\.": (
        "unfinished"
    ),
    r"The log has no final report, so the run may not have finished\.": "unfinished",
    r"Only [\d,]+ of the [\d,]+ planned simulations are here\.": "missing_results",
    r"Only \d+ of the group's \d+ tasks have a samples file\.": "missing_results",
    r"The file's own (count of|headline is) .+": "counts_disagree",
    r"The file's summary says \d+ passed, but its rows give \d+, as shown here\.": (
        "counts_disagree"
    ),
    r"The scores are not pass or fail\. Set `pass_score` to the lowest score that passes\.": (
        "no_pass_mark"
    ),
    r"Some results have a score but no verdict\. Set pass_score to grade them\.": "no_pass_mark",
    r"Some results have criteria but no verdict\. Give a rubric with a passing score\.": (
        "no_rubric"
    ),
}
# Its numbers tell whether results or failures are missing. A count of tests includes subtests.
_COUNT = re.compile(
    r"The file's own count of (?!passes |tests )[\w ]+ is (\d[\d,]{0,24}), "
    r"but its rows hold (\d[\d,]{0,24})\."
)


def _mark_derived_variant(run: Run, written_keys: Collection[str]) -> None:
    """The first release named variants after models, and did not mark those names as its own."""
    if run.is_stored_graded and "variant_derived" not in written_keys:
        run.variant_derived = _is_named_after_model(run)


def _is_named_after_model(run: Run) -> bool:
    if not run.variant or not run.model:
        return False
    first, _, rest = run.variant.partition(" / ")
    if run.model == first or run.model.endswith((f"/{first}", f":{first}")):
        return True
    if first.startswith(f"{run.model}."):  # SWE-bench's `model.run id`
        return True
    # promptfoo's `provider / prompt`, where the provider has a label in place of its model.
    return bool(rest and run.results and _ID_FROM_TEXT.search(run.results[0].id))


def _give_notices_kinds(run: Run, written_keys: Collection[str]) -> None:
    """The first release stored a notice as a bare sentence, so only its words tell its kind."""
    if run.graded_on_reading or run.typed_notices:
        return
    for text in run.notices:
        kind = _kind_of(text)
        if kind:
            run.add_notice(Notice(kind, text))


def _kind_of(text: str) -> NoticeKind | None:
    counts = _COUNT.fullmatch(text)
    if counts:
        stated = int(counts[1].replace(",", ""))
        found = int(counts[2].replace(",", ""))
        if stated > found:
            return "missing_results"
    for pattern, kind in _KINDS.items():
        if re.fullmatch(pattern, text):
            return kind
    return None


MIGRATIONS: tuple[Callable[[Run, Collection[str]], None], ...] = (
    _mark_derived_variant,
    _give_notices_kinds,
)
"""Oldest first. Each step is given what the steps before it left."""


def migrate(run: Run, written_keys: Collection[str]) -> None:
    """Bring a run file's run up to date. `written_keys` tell a missing key from a default."""
    for step in MIGRATIONS:
        step(run, written_keys)
