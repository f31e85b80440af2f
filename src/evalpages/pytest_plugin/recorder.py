"""What a test says about its result, through the `record_eval` fixture."""

import time
from typing import Any

import msgspec
import pytest

from evalpages.model.errors import EvalpagesError
from evalpages.model.run import Result
from evalpages.parsing import values
from evalpages.parsing.faults import Faults
from evalpages.parsing.records import convert
from evalpages.readers import chat
from evalpages.readers.fields import Row

# Each call may add names to these. Any other key is given once.
_MAPPINGS = ("scores", "score_reasons", "criteria", "metadata")


class Recorder:
    """The `record_eval` fixture: it takes the keys of a result, in one call or several."""

    def __init__(self) -> None:
        self._calls: list[tuple[float, Row]] = []
        self._given_twice: list[str] = []

    def __call__(self, **keys: Any) -> None:
        """Record the values as they are now. A bad one fails the test at this line."""
        __tracebackhide__ = True
        row = _as_data(keys)
        if isinstance(row.get("scores"), dict):
            row["scores"] = {name: _as_number(score) for name, score in row["scores"].items()}
        if _is_chat(row.get("trace")):
            row["trace"] = chat.trace_of(row["trace"])
        faults = Faults()
        try:
            convert({"id": "checked"} | row, Result, faults)
            # A file may keep text under `scores`, but here it would cost the whole run.
            faults.score_names.update(faults.not_numbers)
            faults.raise_problems()
        except EvalpagesError as error:
            raise EvalpagesError(*(f"record_eval: {each}" for each in error.problems)) from None
        self._calls.append((time.time(), row))

    def take(self, since: float = 0) -> Row:
        """Remove the calls made since a moment, and return them as one result."""
        merged: Row = {}
        for moment, row in self._calls:
            if moment >= since:
                self._merge(row, merged)
        self._calls = [(moment, row) for moment, row in self._calls if moment < since]
        return merged

    def require_agreement(self) -> None:
        """Fail if two calls for one item disagree, since one of the values would be lost."""
        merged: Row = {}
        for _, row in self._calls:
            self._merge(row, merged)
        if self._given_twice:
            pytest.fail(
                f"record_eval was given two values for {self._given_twice[0]!r}, but a test is one "
                "item. For several, parametrize the test, or record each inside a subtest.",
                pytrace=False,
            )

    def _merge(self, row: Row, merged: Row) -> None:
        for key, value in row.items():
            if key in _MAPPINGS and isinstance(value, dict):
                self._merge(value, merged.setdefault(key, {}))
            elif merged.setdefault(key, value) != value:
                self._given_twice.append(key)


RECORDER = pytest.StashKey[Recorder]()


def _as_data(keys: Row) -> Row:
    """A copy that JSON can hold, without the keys whose value is None."""
    given = {key: value for key, value in keys.items() if value is not None}
    data: Row = values.plain(msgspec.to_builtins(given, enc_hook=_as_builtin))
    return data


def _as_builtin(value: Any) -> Any:
    if hasattr(value, "model_dump"):  # Pydantic, in which most model clients answer
        return value.model_dump()
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        return value.tolist()
    return str(value)


def _as_number(score: Any) -> Any:
    return int(score) if isinstance(score, bool) else score


def _is_chat(trace: Any) -> bool:
    """Whether a trace is chat messages, which hold a tool's call and its response apart."""
    if not isinstance(trace, list) or not all(isinstance(turn, dict) for turn in trace):
        return False
    return any(turn.get("tool_calls") for turn in trace)
