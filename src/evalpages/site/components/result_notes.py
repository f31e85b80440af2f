"""What stands above an attempt's answer: its figures and its points by criterion."""

from evalpages.model.measures import COST, LATENCY, STEPS, Measure, amounts_of
from evalpages.model.number_formats import count, trimmed
from evalpages.model.run import Result, Rubric, RunFacts


def figures(result: Result, facts: RunFacts) -> str:
    """One line of all the numbers that the attempt recorded."""
    found = []
    if result.score is not None:
        found.append(f"score {result.score:g}")
    for measure in amounts_of(facts):
        value = measure.value_of(result)
        if value is not None:
            found.append(_amount(measure, value, result))
    if result.hit_limit:
        found.append("reached the limit")
    if result.input_tokens is not None:
        found.append(f"{result.input_tokens:,} tokens in")
    if result.output_tokens is not None:
        found.append(f"{result.output_tokens:,} tokens out")
    if result.human_passed:
        found.append("human label: pass")
    elif result.human_passed is not None:
        found.append("human label: fail")
    return " · ".join(found)


def _amount(measure: Measure, value: float, result: Result) -> str:
    """A measure is named, unless everybody knows it by its unit."""
    if measure is COST and result.cost_estimated:
        return f"{measure.text(value)} estimated"
    if measure is COST or measure is LATENCY:
        return measure.text(value)
    if measure is STEPS:
        return count(int(value), "step")
    return f"{measure.noun} {measure.text(value)}"


def criterion_chips(result: Result, rubric: Rubric | None) -> list[tuple[str, str]]:
    """Each criterion's tone and text; with a rubric, the total too."""
    possible = {}
    if rubric:
        for criterion in rubric.criteria:
            possible[criterion.name] = criterion.points
    chips = []
    for name, points in result.criteria.items():
        if name in possible:
            chips.append((_tone(points, possible[name]), f"{name} {points:g}/{possible[name]:g}"))
        else:
            chips.append(("", f"{name} {trimmed(points, 3)}"))
    if rubric and possible.keys() <= result.criteria.keys():
        total = sum(result.criteria[name] for name in possible)
        text = f"Total {total:g}/{rubric.possible:g}"
        if rubric.passing_score is not None:
            text += f", {rubric.passing_score:g} to pass"
        chips.append(("", text))
    return chips


def _tone(points: float, possible: float) -> str:
    if points == possible:
        return "passed"
    if points:
        return "mixed"
    return "failed"
