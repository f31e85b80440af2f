"""An Inspect sample's trace: its messages, with the time and tokens that its events give them."""

from evalpages.readers import chat
from evalpages.readers.fields import Row, dig, recorded, seconds_between
from evalpages.readers.formats import inspect_agents, inspect_events
from evalpages.readers.formats.inspect_usage import usage_fields


def trace(sample: Row) -> list[Row]:
    """The messages, with the tool calls that they lack before the last."""
    if inspect_agents.has_sub_agents(sample):
        return inspect_agents.trace(sample)
    messages = sample.get("messages") or []
    turns = chat.trace_of(inspect_events.attached(_measured(messages, sample), sample))
    shown = set()
    for message in messages:
        shown.add(message.get("tool_call_id"))
        shown.update(call.get("id") for call in message.get("tool_calls") or [])
    unshown = []
    for event, in_scorer in inspect_events.walk(sample.get("events")):
        if event.get("event") == "tool" and not in_scorer and event.get("id") not in shown:
            unshown.append(inspect_agents.tool_turn(event, sample) | {"latency_s": _seconds(event)})
    position = len(turns)
    if dig(turns, -1, "role") == "assistant":
        position -= 1
    turns[position:position] = unshown
    return turns


def _measured(messages: list[Row], sample: Row) -> list[Row]:
    tool_events = {}
    model_events = []
    for event, in_scorer in inspect_events.walk(sample.get("events")):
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
    """A call has its time even when a limit cut off the response."""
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
    """Without waits for a rate limit where the log tells them apart, as for the whole sample."""
    worked = recorded(event.get("working_time") or dig(event, "output", "time"))
    return worked or seconds_between(event.get("timestamp"), event.get("completed"))
