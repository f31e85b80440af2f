"""One try at a test or subtest, the result that it makes, and the model that it belongs to."""

from collections import defaultdict
from typing import Literal

from msgspec import Struct

from evalpages.readers.fields import Row, paragraphs

# "failed" is a check that did not hold, and "raised" any other exception in the test itself.
# "errored" is trouble around the test: in a fixture, in collection or in a worker.
Ending = Literal["passed", "skipped", "errored", "raised", "failed"]
# Of the endings of a test's phases and subtests, the latest in this order is the test's.
PRECEDENCE: tuple[Ending, ...] = ("passed", "skipped", "errored", "raised", "failed")
# What would give a verdict to a test that was skipped or that errored.
_GRADES = ("passed", "score", "criteria", "scores", "score_reasons")


class Try(Struct):
    """One execution of a test or subtest: how it ended and what it recorded.

    A test that is rerun has several, and each becomes one attempt in the stored run. Under xdist,
    workers send these to the main process as JSON.
    """

    node_id: str
    ending: Ending
    message: str = ""
    seconds: float | None = None
    recorded: Row = {}
    properties: dict[str, str] = {}
    parameters: dict[str, str] = {}
    """Each one's value if it is a text, else a number that stands for it."""
    intended_model: str | None = None
    """What a test that was cut short would have recorded."""
    can_fail: bool = True
    subtest: str | None = None

    @property
    def function(self) -> str:
        """The test's node id without its parameters."""
        return self.node_id.partition("[")[0]

    @property
    def is_cut_short(self) -> bool:
        """Whether the test may have ended before its last line."""
        return self.ending not in ("passed", "skipped")

    @property
    def model(self) -> str | None:
        """The model that the test names, if any."""
        name = self.recorded.get("model") or self.properties.get("model")
        return str(name) if name else None


def result_of(tried: Try, defaults: Row, is_graded: bool) -> Row:
    """A try as a result. Only a graded test passes by ending well, or fails by raising."""
    result = defaults | tried.recorded
    result["metadata"] = defaults.get("metadata", {}) | tried.recorded.get("metadata", {})
    result.pop("model", None)  # a fact of the run
    if tried.ending == "skipped":
        for key in _GRADES:
            result.pop(key, None)
        return result | {"reason": paragraphs("Skipped.", tried.message)}
    if tried.seconds:
        result.setdefault("latency_s", round(tried.seconds, 6))
    if tried.ending == "errored" or (tried.ending == "raised" and not is_graded):
        for key in _GRADES:
            result.pop(key, None)
        result["error"] = tried.message or "The test ended in an error."
    elif tried.ending != "passed":
        result |= {"passed": False, "reason": paragraphs(result.get("reason"), tried.message)}
    elif is_graded and "error" not in result:
        result.setdefault("passed", True)
    return result


def split_by_model(tries: list[Try]) -> tuple[dict[str | None, list[Try]], list[Try]]:
    """The tries of each model, and those that seem to be of a model that no test got to name.

    With one model, the tests that do not name it are part of its run too.
    """
    named = [tried for tried in tries if tried.model]
    parameter, known = _model_parameter(named)
    names_are_values = all(value == model for value, model in known.items())
    by_model: dict[str | None, list[Try]] = defaultdict(list)
    unplaced = []
    for tried in tries:
        model = tried.model or tried.intended_model
        value = tried.parameters.get(parameter)
        if not model and value is not None:
            model = value if names_are_values else known.get(value)
            if not model and tried.is_cut_short:
                unplaced.append(tried)
        by_model[model].append(tried)
    models = list(filter(None, by_model))
    if len(models) > 1 or unplaced:
        return by_model, unplaced
    return {models[0] if models else None: tries}, []


def _model_parameter(named: list[Try]) -> tuple[str, dict[str, str]]:
    """The parameter that decides the model, if one does, and the model for each of its values."""
    pairs_by_name = defaultdict(list)
    for tried in named:
        for name, value in tried.parameters.items():
            pairs_by_name[name].append((value, str(tried.model)))
    for name, pairs in pairs_by_name.items():
        if all(value == model for value, model in pairs):
            return name, dict(pairs)
    for name, pairs in pairs_by_name.items():
        models = dict(pairs)
        is_one_to_one = len(set(pairs)) == len(models) == len(set(models.values()))
        # One test for each value would be one to one whatever the parameter is.
        if is_one_to_one and len(pairs) > len(models):
            return name, models
    return "", {}
