"""OpenTelemetry spans, from OTLP JSON or a dump of the SDK's own objects, sorted into traces."""

import base64
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from evalpages.model.errors import EvalpagesError
from evalpages.parsing import dates, values
from evalpages.readers.fields import Row, dig, has_keys
from evalpages.readers.nesting import outermost_first
from evalpages.readers.source import Source

NANOSECONDS = 1e9
_HEX_ID = re.compile(r"(?:0x)?([0-9a-f]{1,32})")
_BASE64_ID = re.compile(r"[A-Za-z0-9+/]{11}=|[A-Za-z0-9+/]{22}==")
_ID_DIGITS = 32
# A collector writes all three to one file.
_SIGNALS = ("spans", "logs", "metrics")


@dataclass(eq=False)
class Span:
    """One operation, or a log record, which has the id of the span that it was written in."""

    trace_id: str
    id: str
    parent_id: str
    name: str
    start_ns: int | None
    end_ns: int | None
    attributes: Row
    events: list[Row]
    """The attributes of each."""
    error: str | None
    linked_traces: list[str]
    parent: "Span | None" = field(default=None, repr=False)

    def get(self, *names: str) -> Any:
        """The first of these attributes that the span has."""
        for name in names:
            if self.attributes.get(name) not in (None, ""):
                return self.attributes[name]
        return None


@dataclass
class Trace:
    """The spans of one attempt, each before its children."""

    id: str
    spans: list[Span]
    lacks_parents: bool

    @property
    def start_ns(self) -> int:
        """When the first span began, or 0 if none says."""
        return min((span.start_ns for span in self.spans if span.start_ns), default=0)


def holds_spans(source: Source) -> bool:
    """Whether the file is OTLP JSON with spans, or the SDK's spans."""
    if _is_dumped(dig(source.first_row, "spans", 0)) or _is_dumped(source.first_row):
        return True
    if has_keys(dig(source.first_row, "batches", 0), "resource"):
        return True
    if not any(_listed(source.first_row, f"resource_{kind}") for kind in _SIGNALS):
        return False
    return any(_listed(row, "resource_spans") for row in source.rows)


def _is_dumped(span: Any) -> bool:
    return has_keys(dig(span, "context"), "trace_id", "span_id") and "attributes" in span


def _field(record: Any, name: str) -> Any:
    """A record's field in either spelling: Protobuf's JSON allows `trace_id` for `traceId`."""
    first, *others = name.split("_")
    found = dig(record, first + "".join(map(str.title, others)))
    return dig(record, name) if found is None else found


def _listed(record: Any, *names: str) -> list[Any]:
    for name in names:
        if isinstance(_field(record, name), list):
            return list(_field(record, name))
    return []


def plain_id(written: Any) -> str:
    """An id as 32 hex digits, from hex, base64, a UUID or a number. Empty where there is none."""
    if type(written) is int:
        written = f"{written:x}"
    text = str(written or "").strip()
    digits = _HEX_ID.fullmatch(text.lower().replace("-", ""))
    if _BASE64_ID.fullmatch(text):
        text = base64.b64decode(text).hex()
    elif digits:
        text = digits[1]
    elif text:  # notices print ids, so none may be free text
        text = hashlib.sha256(text.encode()).hexdigest()[:_ID_DIGITS]
    return text.zfill(_ID_DIGITS) if text.strip("0") else ""


def _value(wrapped: Any) -> Any:
    if not isinstance(wrapped, dict) or not wrapped:
        return wrapped or None
    kind, value = next(iter(wrapped.items()))
    if kind.startswith("array"):
        return list(map(_value, _listed(value, "values")))
    if kind.startswith("kvlist"):
        return _attributes(_listed(value, "values"))
    if kind.startswith("int"):
        return int(value)
    return value


def _attributes(written: Any) -> Row:
    if isinstance(written, dict):
        return written
    return {str(pair["key"]): _value(pair.get("value")) for pair in written or ()}


def _time(record: Row, name: str) -> int | None:
    written = _field(record, f"{name}_unix_nano") or record.get(name)
    if not written:
        return None
    if isinstance(written, str) and not written.isdecimal():
        return round(dates.moment(written).timestamp() * NANOSECONDS)
    return int(written) or None


def _error(record: Row, attributes: Row, events: list[Row]) -> str | None:
    status = record.get("status")
    code = str(dig(status, "code") or dig(status, "status_code")).lower()
    if code != "2" and not code.endswith("error"):
        return None
    accounts = [dig(status, "message"), dig(status, "description")]
    accounts += [event.get("exception.message") for event in reversed(events)]
    accounts += [attributes.get("error.type"), "It ended in an error."]
    return values.text(next(filter(None, accounts)))


def _span(record: Row) -> Span:
    context = record.get("context") or record
    attributes = _attributes(record.get("attributes"))
    events = [_attributes(event.get("attributes")) for event in _listed(record, "events")]
    parent = _field(record, "parent_span_id") or record.get("parent_id")
    links = [link.get("context") or link for link in _listed(record, "links")]
    return Span(
        trace_id=plain_id(_field(context, "trace_id")),
        id=plain_id(_field(context, "span_id")),
        parent_id=plain_id(parent or dig(record, "parent", "span_id")),
        name=values.text(record.get("name") or ""),
        start_ns=_time(record, "start_time"),
        end_ns=_time(record, "end_time"),
        attributes=attributes,
        events=events,
        error=_error(record, attributes, events),
        linked_traces=[plain_id(_field(link, "trace_id")) for link in links],
    )


def spans_in(source: Source) -> Iterator[Span]:
    """Every span of the file, in its order."""
    for row in source.rows:
        records = [row] if _is_dumped(row) else _listed(row, "spans")
        for resource in _listed(row, "resource_spans", "batches"):
            for scope in _listed(resource, "scope_spans", "instrumentation_library_spans"):
                records += _listed(scope, "spans")
        for span in map(_span, records):
            if not span.trace_id or not span.id:
                raise EvalpagesError("has a span without a trace id or a span id")
            yield span


def logs_in(source: Source) -> Iterator[Span]:
    """Every log record of the file."""
    for row in source.rows:
        for resource in _listed(row, "resource_logs"):
            for scope in _listed(resource, "scope_logs"):
                yield from map(_span, _listed(scope, "log_records"))


def traces_of(spans: list[Span]) -> list[Trace]:
    """The traces, the earliest first. A span that was exported twice counts once."""
    by_trace: dict[str, dict[str, Span]] = defaultdict(dict)
    for span in spans:
        by_trace[span.trace_id][span.id] = span
    traces = [_trace(trace_id, by_id) for trace_id, by_id in by_trace.items()]
    return sorted(traces, key=lambda trace: trace.start_ns)


def _trace(trace_id: str, by_id: dict[str, Span]) -> Trace:
    spans = sorted(by_id.values(), key=lambda span: span.start_ns or 0)
    root_id = next((span.id for span in spans if not span.parent_id), "")
    orphans = [span for span in spans if span.parent_id and span.parent_id not in by_id]
    for span in orphans:
        span.parent_id = root_id
    try:
        order = outermost_first([(span.id, span.parent_id) for span in spans])
    except EvalpagesError as error:
        raise EvalpagesError(f"trace {trace_id} {error.problems[0].cause}") from None
    for span in spans:
        span.parent = by_id.get(span.parent_id)
    return Trace(trace_id, [spans[index] for index, _ in order], bool(orphans))
