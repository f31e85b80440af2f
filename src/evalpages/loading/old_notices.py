"""Kinds for the notices of runs that were stored before notices had any.

This is the only place that goes by a notice's words. Those runs never change, so neither do these.
"""

import re

from evalpages.model.notices import Notice, NoticeKind
from evalpages.model.run import RunFacts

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


def type_old_notices(facts: RunFacts) -> None:
    """Give a kind to each sentence that an earlier evalpages wrote into a run file."""
    if facts.graded_on_reading or facts.typed_notices:
        return
    for text in facts.notices:
        kind = _kind_of(text)
        if kind:
            facts.add_notice(Notice(kind, text))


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
