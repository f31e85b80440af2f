"""A DeepEval case's outcome, from its metrics, expectations and classifications."""

from collections import defaultdict

from evalpages.model.score_directions import direction_of_verdicts
from evalpages.readers import item_ids, score_facts, tool_scores
from evalpages.readers.fields import Row, finite, paragraphs, verdict

# Older versions scored the share of violations in these, and newer ones the share without any.
_TURNED_AROUND = ("Bias", "Hallucination", "Misuse", "Toxicity")


def gradings(case: Row) -> list[Row]:
    """What each of the case's graders said, all in the shape of a metric."""
    found = list(case.get("metricsData") or [])
    if case.get("expectationsData"):
        found.append(_expectations(case["expectationsData"]))
    for classification in case.get("classifications") or []:
        found.append(_classification(classification))
    return found


def _expectations(data: Row) -> Row:
    broken = []
    undecided = []
    for each in data.get("verdicts") or []:
        account = f"{each.get('condition')}: {each.get('reason')}"
        if each.get("status") == "fail":
            broken.append(account)
        elif each.get("status") == "unable_to_evaluate":
            undecided.append(account)
    grading = data | {"name": "Expectations"}
    if broken:
        return grading | {"success": False, "error": None, "reason": paragraphs(*broken)}
    return grading | {"error": data.get("error") or paragraphs(*undecided)}


def _classification(data: Row) -> Row:
    account = f"labelled {data.get('label') or 'nothing'}"
    expected = data.get("expectedLabel")
    if isinstance(expected, list):
        expected = ", ".join(map(str, expected))
    if expected:
        account += f", expected {expected}"
    # With no label to expect it decides nothing, just like a metric that is marked as flaky.
    is_advisory = not expected and data.get("success") is None
    reason = f"{account}. {data.get('reason') or ''}".strip()
    return data | {"reason": reason, "score": data.get("success"), "flaky": is_advisory}


def outcome(case: Row) -> Row:
    """The verdict, reason and scores, or the error of a grader that left the case undecided."""
    graders = gradings(case)
    if not graders:
        return {"reason": "No metric checked the answer."}  # `success` starts out as true
    passed = verdict(case.get("success"))
    crashed = [grader for grader in graders if grader.get("error")]
    judged = [grader for grader in graders if not grader.get("error")]
    crashes = [f"The grader {grader['name']} failed: {grader['error']}" for grader in crashed]
    failed = [each for each in judged if each.get("success") is False and not each.get("flaky")]
    lacks_a_verdict = not passed or not all(grader.get("flaky") for grader in crashed)
    # DeepEval fails a case whose metric crashed, though the answer may have been right.
    if crashed and lacks_a_verdict and not failed:
        return tool_scores.grader_error(*crashes)

    reasons = []
    for grader in failed or judged:
        reasons.append(f"{grader['name']}: {grader.get('reason') or 'no reason given'}")
    scores = {}
    score_reasons = {}
    for name, grader in _judged_by_name(case).items():
        scores[name] = finite(grader.get("score"))
        score_reasons[name] = grader.get("reason")
    return {
        "passed": passed,
        "reason": paragraphs(*reasons, *crashes),
        "scores": scores,
        "score_reasons": score_reasons,
    }


def run_scores(cases: list[Row], results: list[Row]) -> dict[str, Row]:
    """The run's `scores`, with each metric's direction and threshold."""
    by_name = defaultdict(list)
    for case in cases:
        for name, grader in _judged_by_name(case).items():
            by_name[name].append(grader)
    by_tool = {}
    for name, graders in by_name.items():
        marks = []
        for grader in graders:
            # A flaky metric's threshold decides nothing.
            marks.append(None if grader.get("flaky") else finite(grader.get("threshold")))
        direction = {"better": _direction(name, graders)}
        by_tool[name] = score_facts.SHARE | direction | score_facts.threshold(marks)
    return score_facts.stated(results, by_tool)


def _judged_by_name(case: Row) -> dict[str, Row]:
    judged = [grader for grader in gradings(case) if not grader.get("error")]
    names = item_ids.numbered(grader["name"] for grader in judged)
    return dict(zip(names, judged, strict=True))


def _direction(name: str, graders: list[Row]) -> str | None:
    """The file does not say, but it shows on which side of its threshold a metric succeeds."""
    graded = []
    for grader in graders:
        score = finite(grader.get("score"))
        mark = finite(grader.get("threshold"))
        if score is not None and mark is not None and grader.get("success") is not None:
            graded.append((score, mark, bool(verdict(grader["success"]))))
    on_the_mark = {mark for score, mark, _ in graded if score == mark}
    if any(score != mark for score, mark, _ in graded):
        return direction_of_verdicts(graded)
    # In strict mode the threshold is the best score.
    if name not in _TURNED_AROUND or on_the_mark == {1}:
        return "higher"
    return "lower" if on_the_mark == {0} else None
