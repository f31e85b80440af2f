"""What other tools expected of an attempt, cut down to what their own grading looks at."""

from evalpages.model.traces import is_look_up
from evalpages.readers.fields import Row, dig

# All that a reward of 0 says. A difference that can be named takes their place.
WRONG_DATABASE = "The database did not end in the expected state."
NOT_TOLD = "The agent did not tell the user all that was required."
ACTION_NOT_TAKEN = "An expected action was not taken."
WRONG_ENVIRONMENT = "The environment did not end in the expected state."
STOCK_REASONS = (WRONG_DATABASE, NOT_TOLD, ACTION_NOT_TAKEN, WRONG_ENVIRONMENT)

# The golden answer of a task in which the agent should refuse, or only inform.
NO_ACTION = "No action: the agent should change nothing."


def of_tau_bench(row: Row) -> Row:
    """tau-bench replays the task's actions and compares databases, so only changes count."""
    task = dig(row, "info", "task")
    actions = dig(task, "actions")
    if actions is None or row["reward"] == 1:
        return {}
    calls = []
    for action in actions:
        if action["name"] != "respond" and not is_look_up(action["name"]):
            calls.append({"tool": action["name"], "arguments": action.get("kwargs")})
    return {"expected_calls": calls, "must_say": dig(task, "outputs")}


def of_tau2_bench(simulation: Row, criteria: Row | None) -> Row:
    """tau2-bench says which parts of the reward were 0, and the others explain nothing."""
    parts = dig(simulation, "reward_info", "reward_breakdown") or {}
    failed = {name for name, part in parts.items() if part == 0}
    found: Row = {}
    if "COMMUNICATE" in failed:
        found["must_say"] = dig(criteria, "communicate_info")
    if criteria is None or failed.isdisjoint({"DB", "ENV_ASSERTION", "ACTION"}):
        return found
    calls = []
    for action in criteria.get("actions") or []:
        arguments = action.get("arguments") or {}
        compared = action.get("compare_args")
        if "ACTION" in failed and compared is not None:
            arguments = {name: value for name, value in arguments.items() if name in compared}
        if "ACTION" in failed or not is_look_up(action["name"]):
            calls.append({"tool": action["name"], "arguments": arguments})
    return found | {"expected_calls": calls}


def of_deepeval(case: Row) -> Row:
    """Only Tool Correctness reads `expectedTools`, and by default only their names."""
    has_failed = False
    for metric in case.get("metricsData") or []:
        if metric.get("name") == "Tool Correctness" and metric.get("success") is False:
            has_failed = True
    expected = case.get("expectedTools")
    if not has_failed or expected is None:
        return {}
    called = {call.get("name") for call in case.get("toolsCalled") or []}
    names = [call.get("name") for call in expected]
    if called.issuperset(names):  # so it was set to look at more than names
        return {"expected_calls": expected}
    return {"expected_calls": [{"tool": name} for name in names]}
