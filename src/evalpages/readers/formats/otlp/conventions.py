"""What a span's attributes mean, by OpenTelemetry's GenAI conventions and by OpenInference."""

import re
from collections import defaultdict
from typing import Any

from evalpages.parsing.documents import embedded_json
from evalpages.readers import chat, item_ids
from evalpages.readers.fields import Row, dig, has_keys, present, recorded
from evalpages.readers.formats.otlp.spans import Span

MODEL = "assistant"
TOOL = "tool"
AGENT = "agent"
JUDGE = "judge"
STEP = "step"
"""Any other work of the system, such as a chain or an embedding."""

_KINDS = {
    **dict.fromkeys(("chat", "text_completion", "generate_content", "llm"), MODEL),
    **dict.fromkeys(("execute_tool", "tool", "retrieval", "retriever"), TOOL),
    **dict.fromkeys(("invoke_agent", "agent"), AGENT),
    "evaluator": JUDGE,
}
# In both conventions, the input tokens include the cached ones.
_TOKENS = {
    "input_tokens": (
        "gen_ai.usage.input_tokens",
        "gen_ai.usage.prompt_tokens",
        "llm.token_count.prompt",
    ),
    "output_tokens": (
        "gen_ai.usage.output_tokens",
        "gen_ai.usage.completion_tokens",
        "llm.token_count.completion",
    ),
    "cache_read_tokens": (
        "gen_ai.usage.cache_read.input_tokens",
        "llm.token_count.prompt_details.cache_read",
    ),
    "cache_write_tokens": (
        "gen_ai.usage.cache_creation.input_tokens",
        "gen_ai.usage.cache_write.input_tokens",
        "llm.token_count.prompt_details.cache_write",
    ),
}
TOKEN_FIELDS = tuple(_TOKENS)
_FEEDBACK = re.compile(
    r"((?:trace\.)?(?:evaluations|annotations)\.\d+)\.(?:evaluation|annotation)\.(\w+)"
)


def kind_of(span: Span) -> str | None:
    """What the span did. None for a span that follows neither convention."""
    stated = span.get("openinference.span.kind", "gen_ai.operation.name")
    if stated:
        return _KINDS.get(str(stated).lower(), STEP)
    if span.get("gen_ai.tool.name"):
        return TOOL
    return MODEL if model_of(span) or tokens_of(span) else None


def is_system_work(span: Span) -> bool:
    """Whether the conventions know the span, and as no grader's."""
    return kind_of(span) not in (None, JUDGE)


def model_of(span: Span) -> Any:
    """The model that answered, or else the one that was asked."""
    names = ("gen_ai.response.model", "llm.model_name", "gen_ai.request.model")
    return item_ids.without_home(span.get(*names, "embedding.model_name"))


def agent_of(span: Span) -> Any:
    """The agent that the span names, or is."""
    named = span.get("gen_ai.agent.name", "agent.name")
    if not named and kind_of(span) == AGENT:
        return span.name.removeprefix("invoke_agent ")
    return named


def tool_of(span: Span) -> Any:
    """The name of the tool that the span ran."""
    return span.get("gen_ai.tool.name", "tool.name") or span.name.removeprefix("execute_tool ")


def tokens_of(span: Span) -> Row:
    """The counts that the span states, as a result's fields."""
    return present({field: recorded(span.get(*names)) for field, names in _TOKENS.items()})


def cost_of(span: Span) -> Row:
    """The cost that the span states. GenAI has no attribute for it, so libraries have their own."""
    cost = span.get("llm.cost.total", "gen_ai.usage.cost", "operation.cost")
    return present({"cost_usd": recorded(cost)})


def given(span: Span) -> Any:
    """What went into a span that is not a call to a model."""
    names = ("gen_ai.tool.call.arguments", "gen_ai.retrieval.query.text", "tool_arguments")
    return embedded_json(span.get(*names, "input.value"))


def returned(span: Span) -> Any:
    """What came out of a span that is not a call to a model."""
    names = ("gen_ai.tool.call.result", "gen_ai.retrieval.documents", "tool_response")
    return span.get(*names, "final_result", "output.value")


def passages(span: Span) -> list[Any]:
    """The documents that a retriever found."""
    documents = _members(span.attributes, "retrieval.documents")
    return [each["document.content"] for each in documents if each.get("document.content")]


def messages(span: Span, side: str) -> list[Row]:
    """The span's `input` or `output` messages, as `chat` reads them."""
    found = []
    instructions = embedded_json(span.get("gen_ai.system_instructions"))
    if instructions and side == "input":
        found += _genai_messages({"role": "system", "parts": instructions})
    listed = embedded_json(span.get(f"gen_ai.{side}.messages"))
    if isinstance(listed, list):
        for message in listed:
            found += _genai_messages(message)
        return found
    if listed:  # cut short by a limit on an attribute's length
        return [*found, {"role": "user" if side == "input" else MODEL, "content": listed}]
    older_name = "gen_ai.prompt" if side == "input" else "gen_ai.completion"
    flat = _members(span.attributes, f"llm.{side}_messages")
    flat = flat or _members(span.attributes, older_name)
    return found + list(map(_flat_message, flat))


def _members(attributes: Row, name: str) -> list[Row]:
    """A list that was flattened into `name.0.key`, `name.1.key` and so on."""
    members: dict[int, Row] = defaultdict(dict)
    prefix = f"{name}."
    for key, value in attributes.items():
        if key.startswith(prefix):
            index, _, rest = key.removeprefix(prefix).partition(".")
            if index.isdecimal():
                members[int(index)][rest] = value
    return [members[index] for index in sorted(members)]


def _genai_messages(message: Any) -> list[Row]:
    """A GenAI message as chat messages. Each tool's response is one of its own, and comes first."""
    parts = dig(message, "parts") or dig(message, "content") or []
    if not isinstance(parts, list):
        parts = [parts]
    responses, calls, said = [], [], []
    for part in parts:
        kind = dig(part, "type")
        if kind == "tool_call":
            calls.append(part)
        elif kind == "tool_call_response":
            content = part.get("response", part.get("result"))
            responses.append({"role": "tool", "tool_call_id": part.get("id"), "content": content})
        elif kind in ("reasoning", "thinking"):
            said.append({"type": kind, kind: part.get("content")})
        elif kind in ("blob", "uri", "file", "binary"):
            said.append({"type": "text", "text": f"[{part.get('modality') or 'file'}]"})
        else:
            text = part["content"] if has_keys(part, "content") else part
            said.append({"type": "text", "text": text})
    if responses and not said and not calls:
        return responses
    return [*responses, {"role": dig(message, "role"), "content": said, "tool_calls": calls}]


def _flat_message(flat: Row) -> Row:
    message = {key.removeprefix("message."): value for key, value in flat.items()}
    parts = []
    for part in _members(message, "contents"):
        text = part.get("message_content.text") or f"[{part.get('message_content.type')}]"
        parts.append({"type": "text", "text": text})
    calls = []
    for call in _members(message, "tool_calls"):
        calls.append({key.rpartition(".")[2]: value for key, value in call.items()})
    return message | {"content": message.get("content") or parts, "tool_calls": calls}


def question(span: Span) -> Any:
    """What the span was asked, without the system prompt."""
    asked = [each for each in messages(span, "input") if each.get("role") != "system"]
    return chat.input_text(asked) if asked else span.get("input.value")


def evaluations(span: Span) -> list[Row]:
    """The grades that a span or a log record carries: `name`, `score`, `label`, `explanation`."""
    flattened: dict[str, Row] = defaultdict(dict)
    for key, value in span.attributes.items():
        feedback = _FEEDBACK.fullmatch(key)
        if feedback:
            flattened[feedback[1]][feedback[2]] = value
    found = list(flattened.values())
    for event in (span.attributes, *span.events):
        if event.get("gen_ai.evaluation.name"):
            found.append(
                {
                    "name": event["gen_ai.evaluation.name"],
                    "score": event.get("gen_ai.evaluation.score.value"),
                    "label": event.get("gen_ai.evaluation.score.label"),
                    "explanation": event.get("gen_ai.evaluation.explanation"),
                    "error": event.get("error.type"),
                    "response": event.get("gen_ai.response.id"),
                }
            )
    return found
