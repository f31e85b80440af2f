"""People's corrections in words, and the notices at the top of a report."""

from evalpages.analysis.stats.rates import pass_rate
from evalpages.model.attempts import item_outcome
from evalpages.model.digest import RunDigest
from evalpages.model.number_formats import count, percent
from evalpages.model.ordering import natural
from evalpages.model.review import Correction

_NAMED = 5  # more would push the run's numbers off the first screen
_GRADERS_VIEW = {
    "passed": "The grader passed it.",
    "failed": "The grader failed it.",
    "mixed": "The grader failed some of its attempts.",
}


def notices(run: RunDigest) -> list[str]:
    """The notices at the top of a run's report: its file's own, and then what people changed."""
    found = list(run.facts.notices)
    if run.corrections:
        found.append(_changes(run))
    if run.unsettled:
        answers = count(len(run.unsettled), "answer")
        found.append(f"People disagree about {answers}, so the grader's outcome stands there.")
    return found


def _changes(run: RunDigest) -> str:
    corrections = run.corrections.values()
    directions = []
    for passed, verdict in ((True, "pass"), (False, "fail")):
        items = [item for item, each in run.corrections.items() if each.passed == passed]
        if items:
            named = ", ".join(sorted(items, key=natural)[:_NAMED])
            more = " and more" if len(items) > _NAMED else ""
            directions.append(f"{len(items):,} to a {verdict} ({named}{more})")
    sentences = [f"People changed {count(len(corrections), 'grade')}: {' and '.join(directions)}."]
    carried = sum(each.made_in is not None for each in corrections)
    if carried:
        some = "All" if carried == len(corrections) else f"{carried:,}"
        sentences.append(f"{some} carried over from the same answers in earlier runs.")
    graders_rate = pass_rate(run.graders_shares().values()).rate
    if graders_rate is not None:
        sentences.append(f"The grader alone gives {percent(graders_rate)}.")
    return " ".join(sentences)


def explanation(correction: Correction) -> str:
    """Who changed an item's outcome, where, and what the grader had said."""
    where = f", for the same answer in {correction.made_in}" if correction.made_in else ""
    graders = _GRADERS_VIEW.get(item_outcome(correction.graded), "The grader gave it no grade.")
    return f"{correction.headline}{where}. {graders}"
