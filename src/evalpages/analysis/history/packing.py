"""Suites as bytes and back, so that a later build can go on from them.

A cache may come from elsewhere, so unpacking must run no code that the bytes choose. `pickle` is
therefore given Python's own values and containers alone, and may look up no class or function. All
other objects are numbered, and are made again here: as bare instances of the analysis's classes,
or by taking them from `outside`, which holds what is never packed, such as runs and settings.
"""

import pickle
import sys
from collections.abc import Sequence
from io import BytesIO
from typing import Any, NoReturn

from msgspec import Struct, structs
from packaging.version import Version

from evalpages.analysis.history.suite import Suite
from evalpages.model.measures import MEASURES, UNITLESS_LATENCY, Scale
from evalpages.model.run import ScoreSettings
from evalpages.model.scores import ScoreMeasure, score_measure

_BUILT_IN = frozenset({type(None), bool, int, float, str, bytes, tuple, list, dict, set, frozenset})
_OWN_MODULES = "evalpages.analysis."
_CONSTANTS = (*MEASURES, UNITLESS_LATENCY)  # code tells these apart by identity
_VERSION, _SCORE = "version", "score"
_DERIVED_SCORE_FIELDS = ("value_of", "unit", "scale")  # the first two hold functions


class UnpackingError(Exception):
    """The bytes are not suites that `pack` wrote."""


def pack(suites: list[Suite], outside: Sequence[object]) -> bytes:
    """The suites with all that they hold, but for what is in `outside`."""
    file = BytesIO()
    _Packer(file, outside).write(suites)
    return file.getvalue()


def unpack(packed: bytes, outside: Sequence[object]) -> list[Suite]:
    """The packed suites, which hold each of `outside` where the originals held its counterpart."""
    try:
        suites = list(_Unpacker(BytesIO(packed), outside).read())
    except Exception as error:  # pickle has no one exception for bad input
        raise UnpackingError(str(error)) from error
    if not all(type(suite) is Suite for suite in suites):
        raise UnpackingError("holds something other than suites")
    return suites


class _Packer(pickle.Pickler):
    """Writes an object as its number, kind and fields at first sight, and then as its number.

    The attributes of ordinary instances follow in later rounds, so that a chain of thousands of
    runs needs no deep recursion.
    """

    def __init__(self, file: BytesIO, outside: Sequence[object]) -> None:
        super().__init__(file, protocol=5)
        self._objects = [*_CONSTANTS, *outside]
        self._numbers = {id(each): number for number, each in enumerate(self._objects)}
        self._unwritten: list[object] = []

    def write(self, root: object) -> None:
        self.dump(root)
        while self._unwritten:
            instances, self._unwritten = self._unwritten, []
            self.dump([vars(instance) for instance in instances])

    def persistent_id(self, value: Any) -> object:
        if type(value) in _BUILT_IN:
            return None
        number = self._numbers.get(id(value))
        if number is not None:
            return number
        number = self._numbers[id(value)] = len(self._objects)
        self._objects.append(value)
        return number, *self._kind_and_fields(value)

    def _kind_and_fields(self, value: Any) -> tuple[str, object]:
        if isinstance(value, Version):
            return _VERSION, str(value)
        if isinstance(value, ScoreMeasure):
            fields = structs.asdict(value)
            for name in _DERIVED_SCORE_FIELDS:
                del fields[name]
            return _SCORE, fields
        kind = sys.intern(f"{type(value).__module__}:{type(value).__name__}")  # so written once
        if not kind.startswith(_OWN_MODULES):
            raise TypeError(f"a suite holds a {kind}, which cannot be packed")
        if isinstance(value, Struct):
            return kind, structs.astuple(value)
        if isinstance(value, tuple):
            return kind, tuple(value)
        self._unwritten.append(value)
        return kind, None


class _Unpacker(pickle.Unpickler):
    """Reads what `_Packer` wrote. It never hands `pickle` anything that can be called."""

    def __init__(self, file: BytesIO, outside: Sequence[object]) -> None:
        super().__init__(file)
        self._objects = dict(enumerate([*_CONSTANTS, *outside]))
        self._classes: dict[str, Any] = {}
        self._unread: list[object] = []

    def read(self) -> Any:
        root = self.load()
        while self._unread:
            instances, self._unread = self._unread, []
            for instance, attributes in zip(instances, self.load(), strict=True):
                vars(instance).update(attributes)
        return root

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"names {module}.{name}")

    def persistent_load(self, reference: Any) -> object:
        if type(reference) is int:
            return self._objects[reference]
        number, kind, fields = reference
        value = self._objects[number] = self._make(kind, fields)
        return value

    def _make(self, kind: str, fields: Any) -> object:
        if kind == _VERSION:
            return Version(fields)
        if kind == _SCORE:
            return _score_with(fields)
        if kind not in self._classes:
            self._classes[kind] = _own_class(kind)
        cls = self._classes[kind]
        if issubclass(cls, tuple):
            return cls(*fields)
        if issubclass(cls, Struct):
            return cls(**dict(zip(cls.__struct_fields__, fields, strict=True)))
        instance = object.__new__(cls)
        self._unread.append(instance)
        return instance


def _own_class(kind: str) -> type:
    """A class that a module of the analysis defines. Nothing is imported to find it."""
    module, _, name = kind.partition(":")
    if module.startswith(_OWN_MODULES) and module != __name__:
        found = vars(sys.modules[module])[name]
        if isinstance(found, type) and found.__module__ == module:
            return found
    raise pickle.UnpicklingError(f"names {kind}")


def _score_with(fields: dict[str, Any]) -> ScoreMeasure:
    """The score with these fields, and with the functions that its name and scale give it."""
    lowest, highest = fields["lowest"], fields["highest"]
    alike = score_measure(
        fields["label"], ScoreSettings(min=lowest, max=highest), (lowest, highest)
    )
    return structs.replace(alike, scale=Scale(lowest, highest), **fields)
