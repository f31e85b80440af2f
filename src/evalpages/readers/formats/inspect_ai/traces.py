"""An Inspect sample's trace: its messages, with the time and tokens that its events give them."""

from typing import Any

from evalpages.readers import attached_files, chat, item_ids
from evalpages.readers.fields import Row, dig, recorded, seconds_between
from evalpages.readers.formats.inspect_ai.events import usage_fields, walk_events, with_attachments
from evalpages.readers.nesting import SPAN_ROLE, Step, nested_turns, seconds_after


def sample_trace(sample: Row) -> list[Row]:
    """The messages, with the tool calls that they lack before the last."""
    if _has_sub_agents(sample):
        return _trace_of_agents(sample)
    messages = sample.get("messages") or []
    turns = chat.trace_of(with_attachments(_measured(messages, sample), sample))
    shown = set()
    for message in messages:
        shown.add(message.get("tool_call_id"))
        shown.update(call.get("id") for call in message.get("tool_calls") or [])
    unshown = []
    for event, in_scorer in walk_events(sample.get("events")):
        if event.get("event") == "tool" and not in_scorer and event.get("id") not in shown:
            unshown.append(_tool_turn(event, sample) | {"latency_s": _seconds(event)})
    position = len(turns)
    if dig(turns, -1, "role") == "assistant":
        position -= 1
    turns[position:position] = unshown
    return turns


def _measured(messages: list[Row], sample: Row) -> list[Row]:
    tool_events = {}
    model_events = []
    for event, in_scorer in walk_events(sample.get("events")):
        if in_scorer:
            continue
        if event.get("event") == "tool":
            tool_events[event.get("id")] = event
        elif event.get("event") == "model" and not event.get("error"):
            model_events.append(event)
    measured = []
    for message, model_event in zip(messages, _event_of_each(messages, model_events), strict=True):
        measured.append(_with_usage(_with_tool_times(message, tool_events), model_event))
    return measured


def _with_tool_times(message: Row, events: dict[str | None, Row]) -> Row:
    """A message with its tool calls' times.

    A call has one even when a limit cut off the response.
    """
    if message.get("role") == "tool":
        return chat.measured(
            message, latency_s=_seconds(events.get(message.get("tool_call_id"), {}))
        )
    calls = []
    for call in message.get("tool_calls") or []:
        calls.append(chat.measured(call, latency_s=_seconds(events.get(call.get("id"), {}))))
    return message | {"tool_calls": calls}


def _with_usage(message: Row, event: Row | None) -> Row:
    if event is None or event.get("cache") == "read":
        return message
    usage = usage_fields([dig(event, "output", "usage") or {}])
    amounts = {key: usage[key] for key in ("input_tokens", "output_tokens", "cost_usd")}
    return chat.measured(message, latency_s=_seconds(event), **amounts)


def _event_of_each(messages: list[Row], events: list[Row]) -> list[Row | None]:
    """The model call behind each message: by id or, in older logs, in order if all are there."""
    by_id = {dig(event, "output", "choices", 0, "message", "id"): event for event in events}
    by_id.pop(None, None)
    found = [by_id.get(message.get("id")) for message in messages]
    generated = []
    for position, message in enumerate(messages):
        if message.get("role") == "assistant" and message.get("source") != "input":
            generated.append(position)
    if not by_id and len(generated) == len(events):
        for position, event in zip(generated, events, strict=True):
            found[position] = event
    return found


def _seconds(event: Row) -> float | None:
    """An event's time, without waits for a rate limit where the log tells them apart."""
    worked = recorded(event.get("working_time") or dig(event, "output", "time"))
    return worked or seconds_between(event.get("timestamp"), event.get("completed"))


# A sample with several agents, which only its events tell in full


def _has_sub_agents(sample: Row) -> bool:
    """Whether more than one agent ran, or one ran inside a tool."""
    kinds = [
        each.get("type") for each in _solver_events(sample) if each.get("event") == "span_begin"
    ]
    if "agent" not in kinds:
        return False
    before_first_agent = kinds[: kinds.index("agent")]
    return kinds.count("agent") > 1 or "tool" in before_first_agent


def _trace_of_agents(sample: Row) -> list[Row]:
    """Each agent, with the calls that it made to models and tools inside it."""
    events = _solver_events(sample)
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
            steps[index] = steps[index]._replace(turn=_tool_turn(event, sample) | times)
        elif kind == "tool":
            steps.append(Step(None, event.get("span_id"), _tool_turn(event, sample) | times))
        elif kind == "model":
            said = said_before.get(dig(event, "output", "choices", 0, "message", "id"), [])
            for turn in (*chat.trace_of(said), _model_turn(event, sample) | times):
                steps.append(Step(None, event.get("span_id"), turn))
    return nested_turns(steps, chat.trace_of(opening))


def _solver_events(sample: Row) -> list[Row]:
    events = walk_events(sample.get("events"))
    return [event for event, in_scorer in events if not in_scorer]


def _other_messages(sample: Row) -> tuple[list[Row], dict[Any, list[Row]]]:
    """The messages before the first reply, and by each later reply's id the user's before it."""
    messages = with_attachments(sample.get("messages") or [], sample)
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
    said = with_attachments(dig(event, "output", "choices", 0, "message", "content"), sample)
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


def _tool_turn(event: Row, sample: Row) -> Row:
    """A tool's event as a turn, without its times."""
    returned = with_attachments(event.get("result"), sample)
    return {
        "role": "tool",
        "tool": event.get("function"),
        "arguments": with_attachments(event.get("arguments"), sample),
        "content": chat.text_of(returned),
        "attachments": attached_files.in_message(returned),
        "error": dig(event, "error", "message"),
    }
