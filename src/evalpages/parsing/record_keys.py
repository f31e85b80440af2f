"""What a file's keys mean: other names for ours, and our names used for something else.

`ALIASES` has the other names. A key in `SHAPES`, such as `group` or `attachments`, is ours only
where its value has our shape, and else is kept as metadata.
"""

import re
from collections.abc import Callable
from typing import Any

from evalpages.model import file_kinds, limits
from evalpages.model.run import Preference, Turn
from evalpages.model.traces import TurnTree
from evalpages.parsing import values
from evalpages.parsing.documents import embedded_json
from evalpages.parsing.faults import Faults
from evalpages.parsing.scores import is_score_settings

_ITEM_ALIASES = {
    "item_identifier": "id",
    "identifier": "id",
    "item_id": "id",
    "test_input": "input",
    "golden_reference_answer": "expected",
    "golden_answer": "expected",
    "what_this_tests": "tests",
}
ALIASES = {
    "Item": _ITEM_ALIASES,
    "Result": _ITEM_ALIASES,
    "Rubric": {
        "rubric_title": "title",
        "task_being_graded": "task",
        "total_points_possible": "total_points",
        "total": "total_points",
    },
    "Judge": {
        "judge_instructions": "instructions",
        "judge_model": "model",
        "judge_temperature": "temperature",
        "criterion_list": "criteria",
        "material_supplied_to_the_judge": "material",
        "output_format_requested": "output_format",
    },
    "KnownIssue": {
        "item": "items",
        "tag": "tags",
        "suites": "suite",
        "variants": "variant",
        "link": "url",
    },
    "Owners": {"layer": "layers", "tag": "tags", "case_type": "case_types"},
    "SiteSettings": {"colours": "colors"},
}
"""By the name of a record's class: each other name, and the key that it stands for."""


# Keys that a file may use for something of its own


_CYCLE_SHOWN = 10  # turns, to keep a message to a line or two


def _is_group(written: object) -> bool:
    return not isinstance(written, dict | list | bool) and len(str(written)) <= limits.NAME_CHARS


def _is_name(written: object) -> bool:
    return isinstance(written, str) and len(written) <= limits.NAME_CHARS


def _is_amount(written: Any) -> bool:
    return type(written) in (int, float) and 0 <= written <= values.LARGEST_NUMBER


def _is_list_of_texts(written: object) -> bool:
    return isinstance(written, list) and all(isinstance(each, str) for each in written)


def _is_preference(written: object) -> bool:
    if not isinstance(written, dict) or not written.keys() <= set(Preference.__struct_fields__):
        return False
    return written.get("winner") in (None, "a", "b", "tie", "A", "B")


def check_parents(trace: list[Turn], where: str, faults: Faults) -> None:
    """Keep a trace's `parent` numbers as metadata where they cannot be those of its turns.

    Turns count from 1 and none runs inside itself, so a 0 or a cycle means something else.
    """
    parents = {turn.parent for turn in trace}
    if parents == {None}:
        return
    if 0 not in parents:
        cycle = TurnTree(trace).cycle()
        if not cycle:
            return
        numbers = " inside ".join(f"turn {index + 1}" for index in cycle[:_CYCLE_SHOWN])
        warning = (
            f"{where} has a trace whose parents form a cycle: {numbers}. Turns count from 1. "
            "Such a trace is not nested, and its parent numbers are kept as metadata"
        )
        faults.warnings.setdefault("trace.parent", warning)
    for turn in trace:
        if turn.parent is not None:
            turn.metadata = {"parent": turn.parent} | turn.metadata
            turn.parent = None


def _lists_attachments(written: Any) -> bool:
    """Whether `attachments` lists attached files, and not, say, the file names in an email."""
    if isinstance(written, list):
        return all(map(_is_attachment, written))
    return _is_attachment(written)


def _is_attachment(entry: Any) -> bool:
    if not isinstance(entry, dict):
        return False
    data = entry.get("data")
    if isinstance(data, str):
        return data.startswith("data:") or any(file_kinds.embedded_files(data))
    return any(isinstance(entry.get(key), str) for key in ("path", "url", "left_out"))


_ITEM_SHAPES: dict[str, Callable[[Any], bool]] = {"group": _is_group}
SHAPES: dict[str, dict[str, Callable[[Any], bool]]] = {
    "Item": _ITEM_SHAPES,
    "Result": {
        **_ITEM_SHAPES,
        "scores": lambda written: isinstance(written, dict),
        "score_reasons": lambda written: isinstance(written, dict),
        "contexts": lambda written: isinstance(written, list | tuple | str),
        "attachments": _lists_attachments,
        "preference": _is_preference,
    },
    "Turn": {
        "attachments": _lists_attachments,
        "parent": lambda written: type(written) is int and _is_amount(written),
        "agent": _is_name,
        "model": _is_name,
        "start_s": _is_amount,
    },
    "Run": {
        "scores": is_score_settings,
        "classifier": lambda written: isinstance(written, bool),
        "truth_column": _is_name,
        "answer_fields": _is_list_of_texts,
    },
}
"""By the name of a record's class: keys that are metadata unless their value has our shape."""


# An item's `expected_calls`, in the shapes that people and tools write them


# Ours first, then those of OpenAI, Anthropic, LangChain, tau-bench and DeepEval.
_TOOL_KEYS = ("tool", "name", "tool_name")
_ARGUMENT_KEYS = ("arguments", "args", "kwargs", "input", "input_parameters", "inputparameters")
_TOOL_NAME = re.compile(r"[^\W\d][\w.:/-]{0,127}")


def as_calls(written: Any) -> list[dict[str, Any]] | None:
    """The calls under our keys, or None when the value is something else, such as a count."""
    written = embedded_json(written)
    if isinstance(written, str):
        if values.is_blank(written):
            return None
        written = re.split(r"\s*[,;\n]\s*", written.strip())
    if isinstance(written, dict):
        written = [written]
    if not isinstance(written, list):
        return None
    calls = []
    for entry in written:
        call = _call(entry)
        if call is None:
            return None
        calls.append(call)
    return calls


def _call(entry: Any) -> dict[str, Any] | None:
    if isinstance(entry, str):
        return {"tool": entry} if _TOOL_NAME.fullmatch(entry) else None
    if not isinstance(entry, dict):
        return None
    if isinstance(entry.get("function"), dict):
        entry = entry["function"]
    fields = values.with_plain_keys(entry)
    tool = _first_given(fields, _TOOL_KEYS)
    if not isinstance(tool, str) or not tool.strip():
        return None
    return {"tool": tool, "arguments": embedded_json(_first_given(fields, _ARGUMENT_KEYS))}


def _first_given(fields: dict[str, Any], keys: tuple[str, ...]) -> Any:
    for key in keys:
        if fields.get(key) is not None:
            return fields[key]
    return None
