"""One trace as one attempt: its turns, what it was asked, what it answered and what it used."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from evalpages.readers import chat, data_frames
from evalpages.readers.fields import Row, present, total_of
from evalpages.readers.formats.otlp import conventions
from evalpages.readers.formats.otlp.conventions import AGENT, JUDGE, MODEL, STEP, TOOL
from evalpages.readers.formats.otlp.spans import NANOSECONDS, Span, Trace
from evalpages.readers.nesting import SPAN_ROLE, Step, nested_turns


class Attempt:
    """A trace, with the graders' spans set apart from the system's own."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.start_ns = trace.start_ns
        self.kinds: dict[Span, str | None] = {}
        for span in trace.spans:
            is_judging = span.parent is not None and self.kinds[span.parent] == JUDGE
            self.kinds[span] = JUDGE if is_judging else conventions.kind_of(span)
        self.own = [span for span in trace.spans if self.kinds[span] != JUDGE]
        self.tokens = _innermost(trace.spans, conventions.tokens_of)
        self.costs = _innermost(trace.spans, conventions.cost_of)
        # Two instrumentations, such as a framework's and a client's, each record the same call.
        for span in self.own:
            if self.kinds[span] == MODEL and span.parent and self.kinds[span.parent] == MODEL:
                self.kinds[span.parent] = STEP
        self.calls = [span for span in self.own if self.kinds[span] == MODEL]
        self.calls.sort(key=lambda span: span.start_ns or 0)

    @property
    def is_of_a_system(self) -> bool:
        """Whether the system worked in it, and it is not grading alone or, say, a health check."""
        return any(self.kinds[span] for span in self.own)

    @property
    def first_model(self) -> Any:
        """The model that was called first."""
        return conventions.model_of(self.calls[0]) if self.calls else None

    def result(self) -> Row:
        """The fields of the attempt's result, apart from its id and its grades."""
        tops = [span for span in self.own if span.parent is None]
        ends = [span.end_ns for span in self.own if span.end_ns]
        contexts = []
        for span in self.own:
            contexts += conventions.passages(span)
        fields = {
            "input": self._input(),
            "output": self._output(),
            # An error further in may have been handled.
            "error": tops[-1].error if tops else None,
            "latency_s": _seconds(self.start_ns, max(ends, default=None)),
            "contexts": contexts,
            "trace": self._turns(),
        }
        return present(fields | self._usage() | self._judge_usage())

    def _outermost(self) -> list[Span]:
        """The spans around all of the system's work, from the outside in."""
        children = defaultdict(list)
        for span in self.own:
            children[span.parent].append(span)
        found: list[Span] = []
        inside = children[None]
        while len(inside) == 1 and self.kinds[inside[0]] not in (MODEL, TOOL):
            found += inside
            inside = children[inside[0]]
        return found

    def _input(self) -> Any:
        for span in self._outermost():
            asked = data_frames.sole_value(conventions.given(span))
            if asked is not None:
                return asked
            if conventions.question(span):
                return conventions.question(span)
        return conventions.question(self.calls[0]) if self.calls else None

    def _output(self) -> Any:
        for span in self._outermost():
            answer = conventions.returned(span) or _reply(span)
            if answer:
                return answer
        return _reply(self.calls[-1]) if self.calls else None

    def _turns(self) -> list[Row]:
        opening = conventions.messages(self.calls[0], "input") if self.calls else []
        has_tool_spans = TOOL in self.kinds.values()
        responses = {} if has_tool_spans else self._tool_responses()
        steps = []
        for span in self.own:
            steps.append(Step(span.id, span.parent_id, self._turn(span)))
            if self.kinds[span] == MODEL and not has_tool_spans:
                for turn in _requested_calls(span, responses):
                    steps.append(Step(None, span.parent_id, turn))
        return nested_turns(steps, chat.trace_of(opening))

    def _tool_responses(self) -> dict[Any, Row]:
        responses = {}
        for span in self.calls:
            for message in conventions.messages(span, "input"):
                if message.get("tool_call_id"):
                    responses[message["tool_call_id"]] = message
        return responses

    def _turn(self, span: Span) -> Row:
        kind = self.kinds[span] or STEP
        tokens = self.tokens.get(span, {})
        turn = {
            "role": kind if kind in (MODEL, TOOL) else SPAN_ROLE,
            "agent": conventions.agent_of(span),
            "model": conventions.model_of(span) if kind == MODEL or tokens else None,
            "error": span.error,
            "start_s": _seconds(self.start_ns, span.start_ns),
            "latency_s": _seconds(span.start_ns, span.end_ns),
            "input_tokens": tokens.get("input_tokens"),
            "output_tokens": tokens.get("output_tokens"),
            **self.costs.get(span, {}),
        }
        if kind == TOOL:
            turn["tool"] = conventions.tool_of(span)
            turn["arguments"] = conventions.given(span)
            turn["content"] = conventions.returned(span) or conventions.passages(span) or None
        elif kind == MODEL:
            replies = conventions.messages(span, "output")
            texts = [chat.text_of(reply.get("content"), reasoning=True) for reply in replies]
            turn["content"] = "\n\n".join(texts) if replies else conventions.returned(span)
        elif kind == AGENT:
            turn["content"] = conventions.returned(span) or _reply(span)
        else:
            turn["content"] = span.name
        return turn

    def _usage(self) -> Row:
        by_model = defaultdict(list)
        costs = [self.costs[span] for span in self.own if span in self.costs]
        is_priced: dict[Span | None, bool] = {None: False}
        for span in self.own:
            is_priced[span] = span in self.costs or is_priced[span.parent]
            if span in self.tokens:
                model = conventions.model_of(span) or "unknown"
                by_model[model].append(self.tokens[span] | self.costs.get(span, {}))
        uses = [_summed(calls) | {"model": model} for model, calls in by_model.items()]
        fields = _summed(uses)
        # A part of the cost must not pass for the whole. Pricing then adds up the uses.
        if all(is_priced[span] for span in self.own if span in self.tokens):
            fields["cost_usd"] = total_of(costs, "cost_usd")
        return fields | {"model_uses": uses}

    def _judge_usage(self) -> Row:
        used = []
        for span in self.trace.spans:
            if self.kinds[span] == JUDGE:
                used.append(self.tokens.get(span, {}) | self.costs.get(span, {}))
        fields = ("input_tokens", "output_tokens", "cost_usd")
        return {f"judge_{field}": total_of(used, field) for field in fields}


def _innermost(spans: list[Span], stated: Callable[[Span], Row]) -> dict[Span, Row]:
    """What each span states, unless one inside it does too: an outer span repeats the sum."""
    found = {}
    has_inner: set[Span | None] = set()
    for span in reversed(spans):
        amounts = stated(span)
        if amounts and span not in has_inner:
            found[span] = amounts
        if amounts or span in has_inner:
            has_inner.add(span.parent)
    return found


def _summed(uses: list[Row]) -> Row:
    """The tokens of some calls, and their cost if each has one."""
    sums = {field: total_of(uses, field) for field in conventions.TOKEN_FIELDS}
    if all(use.get("cost_usd") for use in uses):
        sums["cost_usd"] = total_of(uses, "cost_usd")
    return sums


def _seconds(start_ns: int | None, end_ns: int | None) -> float | None:
    if not start_ns or not end_ns or end_ns < start_ns:
        return None
    return (end_ns - start_ns) / NANOSECONDS


def _reply(span: Span) -> str:
    return chat.last_reply(conventions.messages(span, "output"))


def _requested_calls(span: Span, responses: dict[Any, Row]) -> list[Row]:
    """The tool calls that a model's reply asks for, as turns.

    Where only the model's client is instrumented, its messages alone show the tools' calls.
    """
    exchange = []
    for reply in conventions.messages(span, "output"):
        calls = reply.get("tool_calls") or []
        exchange.append({"role": MODEL, "tool_calls": calls})
        exchange += [responses[call["id"]] for call in calls if call.get("id") in responses]
    return [turn for turn in chat.trace_of(exchange) if turn.get("tool")]
