"""The trace of an Inspect sample with several agents, which only its events tell in full."""

from typing import Any

from evalpages.readers import attached_files, chat, item_ids
from evalpages.readers.fields import Row, dig, seconds_between
from evalpages.readers.formats import inspect_events
from evalpages.readers.formats.inspect_usage import usage_fields
from evalpages.readers.nesting import SPAN_ROLE, Step, nested_turns, seconds_after


def has_sub_agents(sample: Row) -> bool:
    """Whether more than one agent ran, or one ran inside a tool."""
    kinds = [each.get("type") for each in _solving(sample) if each.get("event") == "span_begin"]
    return kinds.count("agent") > 1 or (
        "agent" in kinds and "tool" in kinds[: kinds.index("agent")]
    )


def trace(sample: Row) -> list[Row]:
    """Each agent, with the calls that it made to models and tools inside it."""
    events = _solving(sample)
    began = events[0].get("timestamp")
    ends = {each["id"]: each.get("timestamp") for each in events if each["event"] == "span_end"}
    opening, said_before = _other_messages(sample)
    steps: list[Step] = []
    uncalled: list[int] = []  # the steps of tools' spans, until the event of the call comes
    for event in events:
        kind = event["event"]
        times = {
            "start_s": seconds_after(began, event.get("timestamp")),
            "latency_s": seconds_between(
                event.get("timestamp"), event.get("completed") or ends.get(event.get("id"))
            ),
        }
        if kind == "span_begin":
            turn = {"role": SPAN_ROLE, "agent": event.get("name"), **times}
            if event.get("type") == "tool":
                uncalled.append(len(steps))
            is_agent = event.get("type") == "agent"
            steps.append(Step(event["id"], event.get("parent_id"), turn if is_agent else None))
        elif kind == "tool" and uncalled:
            index = uncalled.pop()
            steps[index] = steps[index]._replace(turn=tool_turn(event, sample) | times)
        elif kind == "tool":
            steps.append(Step(None, event.get("span_id"), tool_turn(event, sample) | times))
        elif kind == "model":
            said = said_before.get(dig(event, "output", "choices", 0, "message", "id"), [])
            for turn in (*chat.trace_of(said), _model_turn(event, sample) | times):
                steps.append(Step(None, event.get("span_id"), turn))
    return nested_turns(steps, chat.trace_of(opening))


def _solving(sample: Row) -> list[Row]:
    events = inspect_events.walk(sample.get("events"))
    return [event for event, in_scorer in events if not in_scorer]


def _other_messages(sample: Row) -> tuple[list[Row], dict[Any, list[Row]]]:
    """The messages before the first reply, and by each later reply's id the user's before it."""
    messages = inspect_events.attached(sample.get("messages") or [], sample)
    opening: list[Row] = []
    said_before: dict[Any, list[Row]] = {}
    waiting = opening
    for message in messages:
        if message.get("role") == "assistant" and message.get("source") != "input":
            if waiting is not opening and message.get("id"):
                said_before[message["id"]] = waiting
            waiting = []
        elif waiting is opening or message.get("role") != "tool":
            waiting.append(message)
    return opening, said_before


def _model_turn(event: Row, sample: Row) -> Row:
    said = inspect_events.attached(dig(event, "output", "choices", 0, "message", "content"), sample)
    turn = {
        "role": "assistant",
        "content": chat.text_of(said, reasoning=True),
        "attachments": attached_files.in_message(said),
        "model": item_ids.without_home(event.get("model")),
        "error": event.get("error"),
    }
    if event.get("cache") == "read":
        return turn
    usage = usage_fields([dig(event, "output", "usage") or {}])
    return turn | {key: usage[key] for key in ("input_tokens", "output_tokens", "cost_usd")}


def tool_turn(event: Row, sample: Row) -> Row:
    """A tool's event as a turn, without its times."""
    returned = inspect_events.attached(event.get("result"), sample)
    return {
        "role": "tool",
        "tool": event.get("function"),
        "arguments": inspect_events.attached(event.get("arguments"), sample),
        "content": chat.text_of(returned),
        "attachments": attached_files.in_message(returned),
        "error": dig(event, "error", "message"),
    }
