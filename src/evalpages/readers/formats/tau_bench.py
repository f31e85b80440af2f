"""tau-bench: a list of trials, with the run's facts at best in the file's name."""

import re
from collections.abc import Iterator

from evalpages.model.traces import is_look_up
from evalpages.readers import chat, file_notices, item_ids, scorecards
from evalpages.readers.fields import Row, dig, has_keys, one_or_all, present
from evalpages.readers.source import Source

# All that a reward of 0 says. A difference that can be named takes their place.
WRONG_DATABASE = "The database did not end in the expected state."
NOT_TOLD = "The agent did not tell the user all that was required."
ACTION_NOT_TAKEN = "An expected action was not taken."
WRONG_ENVIRONMENT = "The environment did not end in the expected state."
STOCK_REASONS = (WRONG_DATABASE, NOT_TOLD, ACTION_NOT_TAKEN, WRONG_ENVIRONMENT)

# The golden answer of a task in which the agent should refuse, or only inform.
NO_ACTION = "No action: the agent should change nothing."

# tau-bench has only these two, and the file does not state which one it ran.
_DOMAIN = re.compile(r"airline|retail", re.IGNORECASE)
# The policy in the system prompt names the domain in its heading, which is about this long.
_HEADING_CHARS = 40
# How `run.py` names its output, which is the only record of the agent and the model.
_DEFAULT_NAME = re.compile(
    r"(?P<agent>tool-calling|act|react|few-shot)-(?P<model>.+)-(?P<temperature>\d\.\d+)_range_"
    r"(?:.*_user-(?P<user>.+)-[a-z]+_\d+|.*)"
)


def matches(source: Source) -> bool:
    """Whether the file's first row is a trial."""
    return has_keys(source.first_row, "task_id", "reward", "info", "traj")


def read(source: Source) -> Iterator[Row]:
    """The file's one run, with each trial as an attempt at its task."""
    rows = sorted(source.rows, key=lambda row: (row["task_id"], row.get("trial") or 0))
    domain = _domain(source, rows)
    # tau2-bench has domains of the same names, with other tasks under the same ids.
    suite = f"tau-bench-{domain}" if domain else "tau-bench"
    results = [_result(row) for row in rows]
    run: Row = {
        "suite": suite,
        "notices": file_notices.errors_scored_zero(results, "tau-bench"),
        "results": results,
        **_facts_from_name(source, domain or "tau-bench"),
    }
    if domain:
        run["dataset"] = f"tau-bench {domain}"
    yield run


def _domain(source: Source, rows: list[Row]) -> str | None:
    """The domain that a system prompt names, or else the file's path."""
    headings = [str(dig(row, "traj", 0, "content"))[:_HEADING_CHARS] for row in rows]
    for text in (*headings, str(source.relative)):
        found = _DOMAIN.search(text)
        if found:
            return found[0].lower()
    return None


def _facts_from_name(source: Source, domain: str) -> Row:
    default_name = _DEFAULT_NAME.fullmatch(source.path.stem)
    if default_name:
        return {
            "model": default_name["model"],
            "variant": item_ids.agent_variant(default_name["model"], default_name["agent"]),
            "variant_derived": True,
            "settings": {"temperature": float(default_name["temperature"])}
            | present({"user": default_name["user"]}),
        }
    name = item_ids.name_from_path(source, domain, "tau-bench") or ""
    without_domain = re.sub(rf"(?i)[-_. ]?{domain}", "", name)
    return {"variant": without_domain.strip("-_. ")}


def _result(row: Row) -> Row:
    messages = row["traj"]
    task = dig(row["info"], "task")
    expected = present({"actions": dig(task, "actions"), "outputs": dig(task, "outputs")})
    golden = one_or_all(expected)
    if not golden and has_keys(task, "actions"):
        golden = NO_ACTION
    return {
        "id": row["task_id"],
        "input": dig(task, "instruction"),
        "expected": golden,
        "output": chat.last_reply(messages),
        "steps": len(chat.replies(messages)) or None,
        "trace": _trace(messages),
        **_expected_actions(row),
        **_outcome(row),
    }


def _trace(messages: list[Row]) -> list[Row]:
    """The trial's turns. tau-bench's tools report a failure only by how their reply begins."""
    trace = chat.trace_of(messages)
    for turn in trace:
        if turn["role"] == "tool" and turn.get("content", "").startswith("Error:"):
            turn["error"] = turn.pop("content")
    return trace


def _outcome(row: Row) -> Row:
    info = row["info"]
    if "error" in info:
        return {"error": info["error"] or "The trial crashed."}
    outcome = scorecards.reward_outcome(row["reward"])
    # The reward is worked out only when the conversation ends by itself.
    if has_keys(info, "reward_info") and info["reward_info"] is None:
        return outcome | {"hit_limit": True, "reason": "Stopped at the step limit."}
    if outcome["passed"]:
        return outcome
    if dig(info, "reward_info", "info", "r_outputs") == 0:
        return outcome | {"reason": NOT_TOLD}
    return outcome | {"reason": WRONG_DATABASE}


def _expected_actions(row: Row) -> Row:
    """What a failed trial should have done and said.

    tau-bench replays the task's actions and compares databases, so only changes count.
    """
    task = dig(row, "info", "task")
    actions = dig(task, "actions")
    if actions is None or row["reward"] == 1:
        return {}
    calls = []
    for action in actions:
        if action["name"] != "respond" and not is_look_up(action["name"]):
            calls.append({"tool": action["name"], "arguments": action.get("kwargs")})
    return {"expected_calls": calls, "must_say": dig(task, "outputs")}
