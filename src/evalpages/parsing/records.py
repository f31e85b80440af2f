"""Parsed data into the model's records, forgiving spelling and collecting every problem.

`convert` is the way in. It builds a `Reader` for each field from the field's type, so a new field
of the model needs nothing here.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any, TypeVar

from msgspec import Struct
from msgspec import inspect as types

from evalpages.model.errors import suggestion
from evalpages.model.run import Result, Run, ScoreSettings
from evalpages.parsing import dates, values
from evalpages.parsing.faults import Faults
from evalpages.parsing.record_keys import ALIASES, SHAPES, as_calls, check_parents
from evalpages.parsing.scores import are_clean_scores, check_score_settings, result_scores

_Reader = Callable[[Any, str, Faults], Any]
"""Takes a value and its place. Returns None for "not given", or after adding a problem."""

R = TypeVar("R", bound=Struct)

# How like one of our keys an unknown one must be for a warning. Most are meant as metadata.
NEAR_MISS = 0.8


def convert(data: object, kind: type[R], faults: Faults | None = None, where: str = "") -> R:
    """The record that `data` describes. Raises EvalpagesError with all that is wrong with it."""
    faults = faults or Faults()
    record: R = record_reader(kind)(data, where, faults)
    if isinstance(record, Run) and not faults.problems:
        faults.settle_mixed_scores(record)
    faults.raise_problems()
    return record


@cache
def record_reader(kind: type[Struct]) -> _Reader:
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


def _reader(info: types.Type) -> _Reader:
    """The reader for one type. A `kind` in its metadata names a function of `values`."""
    match info:
        case types.Metadata(extra={"kind": "name" | "names" | "case_type" as kind}):
            return _remembering(_scalar(getattr(values, kind), is_text=True))
        case types.Metadata(extra={"kind": kind}):
            return _scalar(getattr(values, kind), is_text=kind == "pattern")
        case types.UnionType(types=members):
            given = [each for each in members if not isinstance(each, types.NoneType)]
            return _reader(given[0])
        case types.StructType():
            return _RecordReader(info).read
        case types.ListType(item_type=item):
            return _list_of(_reader(item))
        case types.TupleType(item_types=items):
            return _tuple_of(_list_of(_reader(items[0])), len(items))
        case types.DictType(key_type=types.StrType(), value_type=types.AnyType()):
            # The mapping is a level of nesting too, wherever it is later walked as a whole.
            read_entry = _scalar(partial(values.plain, depth=1), is_text=True)
            return _mapping_of(_scalar(values.name, is_text=True), read_entry)
        case types.DictType(key_type=types.StrType(), value_type=value):
            return _mapping_of(_scalar(values.name, is_text=True), _reader(value))
        case types.DictType(key_type=key, value_type=value):
            return _mapping_of(_reader(key), _reader(value))
        case types.LiteralType(values=options):
            is_text = "none" in options  # which would else read as not given
            return _scalar(lambda value: values.choice(value, map(str, options)), is_text)
        case types.StrType():
            return _scalar(values.text, is_text=True)
        case types.AnyType():
            return _scalar(values.plain, is_text=True)
    return _scalar(_SCALARS[type(info)], is_text=False)


class _RecordReader:
    """Reads a mapping into one kind of record. Every result and turn passes through it."""

    def __init__(self, info: types.StructType) -> None:
        self.kind = info.cls
        self.aliases = ALIASES.get(info.cls.__name__, {})
        self.shapes = SHAPES.get(info.cls.__name__, {})
        self.readers: dict[str, _Reader] = {}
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

    def read(self, value: Any, where: str, faults: Faults) -> Struct | None:
        if not isinstance(value, dict):
            faults.add(where, f"must be a mapping of keys to values, not {values.shown(value)}")
            return None
        problems_before = len(faults.problems)
        fields = self._fields(value, where, faults)
        for key, name in self.renamed.items():
            if key in fields:
                fields[name] = fields.pop(key)
        missing = [key for key in self.required if key not in fields]
        if not missing:
            record = self.kind(**fields)
            if isinstance(record, ScoreSettings):
                check_score_settings(record, where, faults)
            elif isinstance(record, Result) and record.trace:
                check_parents(record.trace, where, faults)
            return record
        # A key whose value was refused is missing too, and has been reported already.
        if len(faults.problems) == problems_before:
            faults.add(where, f"has no {' and no '.join(missing)}")
        return None

    def _fields(self, mapping: dict[Any, Any], where: str, faults: Faults) -> dict[str, Any]:
        """The record's fields, read from a mapping. Unknown keys become metadata, or problems."""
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
                faults.add(prefix + key, "is given twice, under different spellings")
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
                    faults.warnings[label] = (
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
                    if are_clean_scores(written):
                        faults.score_names.update(written)
                        fields[key] = {name: float(score) for name, score in written.items()}
                        continue
                    written, reasons, others = result_scores(written, prefix + key, faults)
                    if others:
                        unknown[label] = others
            value = readers[key](written, prefix + key, faults)
            if value is not None:
                fields[key] = value
        if reasons:
            given = readers["score_reasons"](reasons, where, faults)
            fields["score_reasons"] = given | fields.get("score_reasons", {})
        if unknown:
            _report_unknown(unknown, readers, prefix, faults)
            if "metadata" in readers:
                extra = readers["metadata"](unknown, where, faults)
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
    labels: Iterable[Any], known: Mapping[str, _Reader], prefix: str, faults: Faults
) -> None:
    for label in map(str, labels):
        if "metadata" not in known:
            hint = suggestion(values.key_of(label), known) or f"; use one of {', '.join(known)}"
            faults.add(prefix + label, f"is not a known key{hint}")
        elif label not in faults.warnings and values.key_of(label) not in known:
            hint = suggestion(values.key_of(label), known, NEAR_MISS)
            faults.warnings[label] = ""  # so that the search is not repeated for each row
            if hint:
                faults.warnings[label] = f"{prefix}{label} is kept as metadata{hint}"


# The readers of single fields, which `_reader` puts together by a field's type


_REMEMBERED = 50_000  # values for each field: enough for a large dataset, in a few megabytes


def _scalar(read: Callable[[Any], Any], is_text: bool) -> _Reader:
    """The reader of a single value. What `read` raises as a ValueError becomes a problem."""

    def read_scalar(value: Any, where: str, faults: Faults) -> Any:
        # "None" is a fine answer or id, but no number. NaN is how pandas writes any gap.
        is_literal = is_text and isinstance(value, str)
        if not is_literal and values.is_blank(value):
            return None
        try:
            result = read(value)
        except ValueError as error:
            faults.add(where, str(error))
            return None
        if result == "":
            return None
        return result

    return read_scalar


def _remembering(read: _Reader) -> _Reader:
    """A reader that skips the values which it has seen before and left unchanged.

    It is for ids, case types and tags, which every run repeats.
    """
    unchanged: set[object] = set()

    def read_once(value: Any, where: str, faults: Faults) -> Any:
        key: object
        if type(value) is str:
            key = value
        elif type(value) is list:
            # Its text stands for it: what is in it may be unhashable, or equal but not the same.
            key = (repr(value),)
        else:
            return read(value, where, faults)
        if key in unchanged:
            return value
        result = read(value, where, faults)
        if key and result == value and len(unchanged) < _REMEMBERED:
            unchanged.add(key)
        return result

    return read_once


def _list_of(read_item: _Reader) -> _Reader:
    """The reader of a list, which may be written as its only item."""

    def read(value: Any, where: str, faults: Faults) -> list[Any]:
        if not isinstance(value, list | tuple):
            value = [value]
        items = []
        for index, written in enumerate(value):
            if written is None:
                continue
            item = read_item(written, f"{where}[{index}]", faults)
            if item is not None:
                items.append(item)
        return items

    return read


def _tuple_of(read_list: _Reader, size: int) -> _Reader:
    """The reader of a list of a fixed size, which may be written as text with commas."""

    def read(value: Any, where: str, faults: Faults) -> tuple[Any, ...] | None:
        if isinstance(value, str):
            value = value.strip("[]").split(",")
        items = read_list(value, where, faults)
        if len(items) != size:
            faults.add(where, f"must be a list of {size} values")
            return None
        return tuple(items)

    return read


def _mapping_of(read_key: _Reader, read_value: _Reader) -> _Reader:
    """The reader of a mapping whose keys the file chooses. Empty entries are left out."""

    def read(value: Any, where: str, faults: Faults) -> dict[str, Any] | None:
        if not isinstance(value, Mapping):
            faults.add(where, f"must be a mapping of names to values, not {values.shown(value)}")
            return None
        mapping = {}
        for label, written in value.items():
            if written is None:
                continue
            key = read_key(label, where, faults)
            entry = read_value(written, f"{where}.{label}", faults)
            if key is not None and entry is not None:
                mapping[key] = entry
        return mapping

    return read
