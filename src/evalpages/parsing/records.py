"""Parsed data into the model's records, forgiving spelling and collecting every problem."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any, TypeVar

from msgspec import Struct
from msgspec import inspect as types

from evalpages.model.errors import suggestion
from evalpages.model.run import Result, Run, ScoreSettings
from evalpages.parsing import dates, score_keys, values
from evalpages.parsing.expected_calls import as_calls
from evalpages.parsing.field_readers import (
    Reader,
    list_of,
    mapping_of,
    remembering,
    scalar,
    tuple_of,
)
from evalpages.parsing.findings import Findings
from evalpages.parsing.key_aliases import ALIASES

R = TypeVar("R", bound=Struct)

# How like one of our keys an unknown one must be for a warning. Most are meant as metadata.
NEAR_MISS = 0.8


def convert(data: object, kind: type[R], findings: Findings | None = None, where: str = "") -> R:
    """The record that `data` describes. Raises EvalpagesError with all that is wrong with it."""
    findings = findings or Findings()
    record: R = record_reader(kind)(data, where, findings)
    if isinstance(record, Run) and not findings.problems:
        findings.settle_mixed_scores(record)
    findings.raise_problems()
    return record


@cache
def record_reader(kind: type[Struct]) -> Reader:
    """The reader of a kind of record, built once from its fields' types."""
    return _reader(types.type_info(kind))


# How a field is read when its type names no kind.
_SCALARS: dict[type, Callable[[Any], Any]] = {
    types.BoolType: values.boolean,
    types.IntType: values.count,
    types.FloatType: values.number,
    types.DateTimeType: dates.moment,
}
# A value that already has its field's type needs no reading.
_CLEAN_TYPES = {
    types.StrType: str,
    types.BoolType: bool,
    types.IntType: int,
    types.FloatType: float,
}


def _reader(info: types.Type) -> Reader:
    match info:
        case types.Metadata(extra={"kind": "name" | "names" | "case_type" as kind}):
            return remembering(scalar(getattr(values, kind), is_text=True))
        case types.Metadata(extra={"kind": kind}):
            return scalar(getattr(values, kind), is_text=kind == "pattern")
        case types.UnionType(types=members):
            given = [each for each in members if not isinstance(each, types.NoneType)]
            return _reader(given[0])
        case types.StructType():
            return _RecordReader(info).read
        case types.ListType(item_type=item):
            return list_of(_reader(item))
        case types.TupleType(item_types=items):
            return tuple_of(list_of(_reader(items[0])), len(items))
        case types.DictType(key_type=types.StrType(), value_type=types.AnyType()):
            # The mapping is a level of nesting too, wherever it is later walked as a whole.
            read_entry = scalar(partial(values.plain, depth=1), is_text=True)
            return mapping_of(scalar(values.name, is_text=True), read_entry)
        case types.DictType(key_type=types.StrType(), value_type=value):
            return mapping_of(scalar(values.name, is_text=True), _reader(value))
        case types.DictType(key_type=key, value_type=value):
            return mapping_of(_reader(key), _reader(value))
        case types.LiteralType(values=options):
            is_text = "none" in options  # which would else read as not given
            return scalar(lambda value: values.choice(value, map(str, options)), is_text)
        case types.StrType():
            return scalar(values.text, is_text=True)
        case types.AnyType():
            return scalar(values.plain, is_text=True)
    return scalar(_SCALARS[type(info)], is_text=False)


class _RecordReader:
    """Reads a mapping into one kind of record. Every result and turn passes through it."""

    def __init__(self, info: types.StructType) -> None:
        self.kind = info.cls
        self.aliases = ALIASES.get(info.cls.__name__, {})
        self.shapes = score_keys.SHAPES.get(info.cls.__name__, {})
        self.readers: dict[str, Reader] = {}
        self.clean_types: dict[str, type | None] = {}
        self.required: list[str] = []
        self.renamed: dict[str, str] = {}  # a key such as `pass` cannot be an attribute
        for field in info.fields:
            self.readers[field.encode_name] = _reader(field.type)
            self.clean_types[field.encode_name] = _clean_type(field.type)
            if field.encode_name != field.name:
                self.renamed[field.encode_name] = field.name
            if field.required:
                self.required.append(field.name)

    def read(self, value: Any, where: str, findings: Findings) -> Struct | None:
        if not isinstance(value, dict):
            findings.add(where, f"must be a mapping of keys to values, not {values.shown(value)}")
            return None
        problems_before = len(findings.problems)
        fields = self._fields(value, where, findings)
        for key, name in self.renamed.items():
            if key in fields:
                fields[name] = fields.pop(key)
        missing = [key for key in self.required if key not in fields]
        if not missing:
            record = self.kind(**fields)
            if isinstance(record, ScoreSettings):
                score_keys.check_score_settings(record, where, findings)
            elif isinstance(record, Result) and record.trace:
                score_keys.check_parents(record.trace, where, findings)
            return record
        # A key whose value was refused is missing too, and has been reported already.
        if len(findings.problems) == problems_before:
            findings.add(where, f"has no {' and no '.join(missing)}")
        return None

    def _fields(self, mapping: dict[Any, Any], where: str, findings: Findings) -> dict[str, Any]:
        readers = self.readers
        fields: dict[str, Any] = {}
        unknown: dict[str, Any] = {}
        reasons: dict[str, Any] = {}
        prefix = f"{where}." if where else ""
        for label, written in mapping.items():
            key = label
            if key not in readers:
                key = values.key_of(str(label))
                key = self.aliases.get(key, key)
                if key not in readers:
                    unknown[label] = written
                    continue
            if written is None or written == "":
                continue
            if key in fields:
                findings.add(prefix + key, "is given twice, under different spellings")
                continue
            kind = type(written)
            has_clean_type = kind is self.clean_types[key]
            if has_clean_type and (kind is str or 0 <= written <= values.LARGEST_NUMBER):
                fields[key] = written
                continue
            if key == "expected_calls":
                calls = as_calls(written)
                if calls is None:  # the file means something else by it
                    unknown[label] = written
                    findings.warnings[label] = (
                        f"{prefix}{label} is kept as metadata; to have calls compared, "
                        "write a list such as [{tool: refund, arguments: {order: 17}}]"
                    )
                    continue
                written = calls
            if key in self.shapes:
                if not self.shapes[key](written):
                    unknown[label] = written
                    continue
                if key == "scores" and "score_reasons" in readers:
                    if score_keys.are_clean_scores(written):
                        findings.score_names.update(written)
                        fields[key] = {name: float(score) for name, score in written.items()}
                        continue
                    written, reasons, others = score_keys.result_scores(
                        written, prefix + key, findings
                    )
                    if others:
                        unknown[label] = others
            value = readers[key](written, prefix + key, findings)
            if value is not None:
                fields[key] = value
        if reasons:
            given = readers["score_reasons"](reasons, where, findings)
            fields["score_reasons"] = given | fields.get("score_reasons", {})
        if unknown:
            _report_unknown(unknown, readers, prefix, findings)
            if "metadata" in readers:
                extra = readers["metadata"](unknown, where, findings)
                fields["metadata"] = extra | fields.get("metadata", {})
        return fields


def _clean_type(info: types.Type) -> type | None:
    """The type of the values that a field takes as they are, which spares most of the work."""
    match info:
        case types.UnionType(types=(first, _)):
            return _clean_type(first)
        case types.Metadata(extra={"kind": "dollars" | "seconds"}):
            return float
    return _CLEAN_TYPES.get(type(info))


def _report_unknown(
    labels: Iterable[Any], known: Mapping[str, Reader], prefix: str, findings: Findings
) -> None:
    for label in map(str, labels):
        if "metadata" not in known:
            hint = suggestion(values.key_of(label), known) or f"; use one of {', '.join(known)}"
            findings.add(prefix + label, f"is not a known key{hint}")
        elif label not in findings.warnings and values.key_of(label) not in known:
            hint = suggestion(values.key_of(label), known, NEAR_MISS)
            findings.warnings[label] = ""  # so that the search is not repeated for each row
            if hint:
                findings.warnings[label] = f"{prefix}{label} is kept as metadata{hint}"
