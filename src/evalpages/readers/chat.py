"""Chat messages, as OpenAI, Anthropic, Inspect and tau2-bench spell them, into a trace."""

import re
from typing import Any

from evalpages.parsing import values
from evalpages.parsing.documents import embedded_json
from evalpages.readers import attached_files
from evalpages.readers.fields import Row, dig, finite, has_keys, paragraphs

# An embedded image or sound would swamp the text around it, so only its kind stays there.
_DATA_ADDRESS = re.compile(r"data:(\w+)/[\w.+-]+;base64,[A-Za-z0-9+/=]{100,}")
# Providers build a part's type from these words: `image`, `image_url`, `input_image`.
_BINARY_PARTS = ("image", "audio", "video", "document", "file")

# Where `measured` keeps a message's time, tokens and cost. No tool writes this key.
MEASURES = "evalpages measures"

_WaitingCalls = list[tuple[Any, Row]]
"""The tool calls that have no response yet, each as its id and its turn."""


def text_of(content: Any, reasoning: bool = False) -> str:
    """A message's content, which may be a list of typed parts, without its binary data."""
    if content is None:
        return ""
    if is_list_with(content, "type"):
        part_texts = [_part_text(part, reasoning) for part in content]
        return paragraphs(*part_texts)
    return _DATA_ADDRESS.sub(r"[\1]", values.text(content))


def is_list_with(value: Any, key: str) -> bool:
    """Whether the value is a list of mappings that each have the key."""
    return isinstance(value, list) and all(has_keys(member, key) for member in value)


def _part_text(part: Row, reasoning: bool) -> str:
    kind = str(part["type"])
    if kind in ("reasoning", "thinking", "redacted_thinking"):
        thought = part.get(kind)
        if part.get("redacted"):  # then the reasoning itself is ciphertext
            thought = part.get("summary")
        if thought and reasoning:
            return f"[reasoning] {text_of(thought)}"
        return ""
    if "text" in part:
        return text_of(part["text"])
    for name in _BINARY_PARTS:
        if name in kind:
            return f"[{name}]"
    return text_of(part)


def measured(message: Row, **amounts: Any) -> Row:
    """The message or call, with those of its time, cost and tokens that are recorded."""
    known = {}
    for name, amount in amounts.items():
        number = finite(amount)
        if number is not None and number > 0:
            known[name] = round(number) if name.endswith("_tokens") else number
    return message | {MEASURES: known}


def trace_of(messages: Any) -> list[Row]:
    """A turn per message, with each tool call and its response as one turn."""
    trace: list[Row] = []
    waiting: _WaitingCalls = []
    for message in messages or ():
        if message.get("role") in ("tool", "function"):
            for response in message.get("tool_messages") or [message]:
                _add_response(response, waiting, trace)
            continue
        calls = message.get("tool_calls") or []
        content = text_of(message.get("content"), reasoning=True)
        measures = message.get(MEASURES) or {}
        # A reply that only calls tools needs a turn of its own only to hold what it took.
        if content or measures or not calls:
            trace.append({"role": message.get("role"), "content": content, **measures})
            _attach(message.get("content"), trace[-1])
        if calls:
            waiting = []
        for call in calls:
            turn = _call_turn(call)
            trace.append(turn)
            waiting.append((call.get("id"), turn))
    return trace


def _attach(content: Any, turn: Row) -> None:
    files = attached_files.in_message(content)
    if files:
        turn["attachments"] = files


def _call_turn(call: Row) -> Row:
    # OpenAI nests the name and arguments under `function`; for Inspect that key is the name.
    function = call.get("function")
    details = call
    if isinstance(function, dict):
        details = function
    return {
        "role": "tool",
        "tool": details.get("name") or function,
        "arguments": embedded_json(details.get("arguments")),
        "error": call.get("parse_error"),
        **call.get(MEASURES, {}),
    }


def _add_response(response: Row, waiting: _WaitingCalls, trace: list[Row]) -> None:
    turn = _take_call(waiting, response.get("tool_call_id") or response.get("id"))
    if turn is None:
        turn = {"role": "tool", "tool": response.get("function") or response.get("name")}
        trace.append(turn)
    turn |= response.get(MEASURES) or {}
    content = text_of(response.get("content"))
    _attach(response.get("content"), turn)
    error = response.get("error")
    if error is True:
        turn["error"] = content or "The tool failed."
    else:
        turn["content"] = content
        turn["error"] = dig(error, "message") or error or turn.get("error")


def _take_call(waiting: _WaitingCalls, answered_id: Any) -> Row | None:
    """Remove and return the turn that a response answers. Calls without ids go in order."""
    for position, (call_id, turn) in enumerate(waiting):
        if call_id in (answered_id, None):
            del waiting[position]
            return turn
    return None


def prompt_messages(prompt: Any) -> list[Row]:
    """A rendered prompt as messages: it is text, messages, or messages as JSON text."""
    messages = embedded_json(prompt)
    if is_list_with(messages, "role"):
        return list(messages)
    if not prompt:
        return []
    return [{"role": "user", "content": prompt}]


def exchange(prompt: Any, answer: Any) -> list[Row]:
    """The trace of one prompt and its answer."""
    messages = prompt_messages(prompt)
    if answer:
        messages.append({"role": "assistant", "content": answer})
    return trace_of(messages)


def input_text(messages: list[Row]) -> str:
    """What was asked, without the system prompt; several messages keep their roles."""
    asked = [message for message in messages if message.get("role") != "system"]
    if not asked:
        asked = messages
    if len(asked) == 1:
        return text_of(asked[0].get("content"))
    texts = []
    for message in asked:
        texts.append(f"{message.get('role')}: {text_of(message.get('content'))}")
    return paragraphs(*texts)


def replies(messages: Any) -> list[Row]:
    """The assistant's messages."""
    return [message for message in messages or () if message.get("role") == "assistant"]


def last_reply(messages: Any) -> str:
    """The assistant's last words, passing over replies that only call tools."""
    for message in reversed(replies(messages)):
        text = text_of(message.get("content"))
        if text:
            return text
    return ""
