"""Checks of a run's judge: against people, for position and length bias, and of its set-up."""

import re

from msgspec import Struct

from evalpages.analysis.stats import judges
from evalpages.analysis.stats.rates import EPSILON, Rate, pass_rate, share
from evalpages.model.digest import RunDigest
from evalpages.model.ordering import natural
from evalpages.model.run import Judge, Slot
from evalpages.model.settings import Thresholds

_MARKED_SHARE = 0.9  # of a sample; with fewer, people may have marked only the mistakes
_SLOT_LEANS = {"first": 1, "second": -1, "tie": 0}  # so that a steady judge's two orders cancel
_PROVIDER = re.compile(r"^[\w-]+:(chat:)?(?=\D)")  # "openai:" in front, but not "llama3:" of ":8b"


class JudgeChecks(Struct):
    """What the checks of a run's judge found. One is None where the run lacks the data for it."""

    agreement: judges.Agreement | None = None
    disputed: list[str] = []
    """The items that a person and the judge graded differently."""
    corrected: Rate | None = None
    """The pass rate that people would give, estimated from a random sample."""
    position: judges.Position | None = None
    verbosity: judges.Verbosity | None = None
    same_model: bool = False
    high_temperature: bool = False
    faults: list[str] = []
    """The verdicts that speak against the judge."""


def check_judge(run: RunDigest, thresholds: Thresholds) -> JudgeChecks:
    """Make every check that the run has the data for."""
    checks = JudgeChecks()
    judge = run.facts.judge or Judge()
    grades = []
    with_length = []
    for item, answer in run.judged.items():
        grades.append((answer.human, answer.judge))
        if answer.length is not None:
            with_length.append((answer.human, answer.judge, answer.length))
        if answer.human != answer.judge:
            checks.disputed.append(item)
    checks.disputed.sort(key=natural)
    sample = [(run.judged[item].human, run.judged[item].judge) for item in _random_sample(run)]
    if grades:
        # Answers that people picked make a judge look worse than it is.
        is_enough = len(sample) >= thresholds.judge_labels
        checks.agreement = judges.agreement(sample if is_enough else grades, thresholds.judge_kappa)
    if sample:
        checks.corrected = judges.corrected_rate(pass_rate(run.graders_shares().values()), sample)
    if run.swaps:
        checks.position = judges.position(leans(run.swaps), thresholds.position_margin)
    if with_length:
        checks.verbosity = judges.verbosity(with_length)
    if run.facts.model and judge.model:
        checks.same_model = _bare_model(run.facts.model) == _bare_model(judge.model)
    checks.high_temperature = (judge.temperature or 0) > thresholds.judge_temperature + EPSILON
    checks.faults = _faults(checks, thresholds)
    return checks


def _random_sample(run: RunDigest) -> list[str]:
    """The labelled items that were drawn at random. None while the sample is partly marked."""
    if run.review.sample:
        graded = run.graders_shares()
        drawn = [item for item in dict.fromkeys(run.review.sample) if item in graded]
        marked = [item for item in drawn if item in run.judged]
        return marked if len(marked) >= _MARKED_SHARE * len(drawn) else []
    if not (run.review.random_sample or (run.facts.judge and run.facts.judge.random_sample)):
        return []
    carried = {item for item, each in run.corrections.items() if each.made_in}
    return [item for item in run.judged if item not in carried or item in run.review.items]


def _faults(checks: JudgeChecks, thresholds: Thresholds) -> list[str]:
    faults = []
    agreement = checks.agreement
    # A few labels are usually of the answers that someone disputed, and say little of the rest.
    if agreement and agreement.n >= thresholds.judge_labels:
        if agreement.kappa is None and _matches_too_few(agreement, thresholds.judge_kappa):
            agreement.verdict = "disagrees"
        if agreement.verdict == "disagrees":
            faults.append(agreement.verdict)
    elif agreement and agreement.verdict == "disagrees":
        agreement.verdict = "unclear"
    for check in (checks.position, checks.verbosity):
        if check and check.verdict.startswith("favours"):
            faults.append(check.verdict)
    return faults


def _matches_too_few(agreement: judges.Agreement, least_kappa: float) -> bool:
    """Whether a judge with no kappa surely matches people too seldom. Chance is a coin's."""
    highest = share(agreement.both_pass + agreement.both_fail, agreement.n).hi or 0
    return 2 * highest - 1 < least_kappa - EPSILON


def leans(swaps: list[tuple[Slot, Slot]]) -> list[float]:
    """For each pair judged in both orders, how far the judge favoured the first slot."""
    return [(_SLOT_LEANS[one] + _SLOT_LEANS[other]) / 2 for one, other in swaps]


def _bare_model(model: str) -> str:
    """The name without its provider, which tools write in several ways."""
    return _PROVIDER.sub("", model.lower().rpartition("/")[2])
