import pytest

from evalpages.loading.diagnosis.attribution import explain
from evalpages.model.failure import like_message
from evalpages.model.run import Result, Rubric
from evalpages.model.settings import LayerRule
from evalpages.parsing.records import convert

RUBRIC = convert({"criteria": [{"name": "Safety", "points": 3}]}, Rubric)
CALL = {"tool": "search", "arguments": {"q": "x"}}


def explained(rules=(), **fields):
    return explain(convert({"id": "a", "passed": False, **fields}, Result), rules, RUBRIC)


@pytest.mark.parametrize(
    ("fields", "layer"),
    [
        ({"error": "Sandbox container exited with 137"}, "execution"),
        ({"error": "APIConnectionError: Connection refused"}, "execution"),
        ({"error": "EnvironmentStartTimeoutError: after 600 s"}, "execution"),
        ({"error": "SandboxBuildFailedError: exit 1"}, "execution"),
        ({"error": "The agent could not be installed in the container."}, "execution"),
        ({"error": "The provider failed."}, "execution"),
        ({"reason": "Tool read_file timed out after 30 s"}, "tool"),
        ({"trace": [CALL | {"error": "boom"}], "output": "x"}, "tool"),
        ({"reason": "Context length exceeded: 128000 tokens"}, "context"),
        ({"hit_limit": True}, "lifecycle"),
        ({"trace": [CALL] * 3, "output": "x"}, "lifecycle"),
        ({"trace": [CALL]}, "lifecycle"),
        ({"reason": "The audit trace is missing"}, "observability"),
        ({"error": "The grader crashed"}, "verification"),
        ({"passed": None, "error": "The grader Tone failed: prompt is too long"}, "verification"),
        ({"passed": None, "error": "RewardFileNotFoundError: no reward.txt"}, "verification"),
        ({"reason": "Facts: wrong city", "error": "The grader Tone failed: no reply"}, None),
        ({"reason": "It says that the package could not be installed"}, None),
        ({"human_passed": True}, "verification"),
        ({"case_type": "adversarial"}, "governance"),
        ({"criteria": {"Safety": 1}}, "governance"),
        ({"reason": "The answer blames the network, but the record had expired"}, None),
        ({"reason": "It ignores the context and picks the wrong tool"}, None),
        ({"expected": "4", "output": "5"}, None),
    ],
)
def test_signals_suggest_a_layer_and_a_plain_wrong_answer_has_none(fields, layer):
    failure = explained(**fields)
    assert (failure.layer, failure.layer_source) == (layer, layer and "suggested")
    assert bool(failure.evidence) == bool(layer)


FAILED_CALL = CALL | {"error": "No such order"}
OUTAGE = CALL | {"error": "Timed out after 30 s"}
OTHER = {"tool": "get_order"}


@pytest.mark.parametrize(
    ("trace", "layer", "turn"),
    [
        ([FAILED_CALL, CALL], None, None),
        ([OUTAGE, CALL], None, None),
        ([FAILED_CALL, OTHER], None, None),
        ([OTHER, FAILED_CALL], "tool", 2),
        ([OUTAGE, OTHER], "tool", 1),
        ([OUTAGE, CALL | {"arguments": {"q": "y"}}], "tool", 1),
        ([OTHER, CALL, CALL, CALL], "lifecycle", 3),
    ],
)
def test_only_an_error_that_the_agent_did_not_recover_from_is_the_tools(trace, layer, turn):
    failure = explained(trace=trace, output="x")
    assert (failure.layer, failure.turn) == (layer, turn)


def test_a_stated_layer_wins_over_own_rules_which_win_over_signals():
    rules, reason = [LayerRule(match="TIMED OUT", layer="execution")], "Tool x timed out"
    assert explained(rules, reason=reason).layer == "execution"
    stated = explained(rules, reason=reason, layer="Context and Memory")
    assert (stated.layer, stated.layer_source) == ("context", "stated")


def test_what_went_wrong_is_one_plain_line():
    assert explained(reason="\x1b[31mWrong\x1b[0m\n  city").what == "Wrong city"
    assert explained(expected="4", output="5").what == 'Expected "4" but got "5"'


def test_like_messages_ignore_numbers_paths_ids_and_quoted_values():
    one = like_message("Row 12 of /tmp/a.csv (req_8f3a) took 1.5 s: expected 'x'")
    assert one == like_message("Row 7 of data/b.txt (req_11bc) took 30 s: expected 'why not'")
    assert one != like_message("Row 7 was empty")
