"""The Berkeley Function Calling Leaderboard: a `_score.json` of totals, then only the failures."""

import re
from collections.abc import Iterator

from evalpages.model.errors import EvalpagesError
from evalpages.model.notices import Notice
from evalpages.parsing import values
from evalpages.readers import chat, file_notices, item_ids, scorecards
from evalpages.readers.fields import Row, dig, has_keys, paragraphs
from evalpages.readers.source import Source, is_generic

_FILE_NAME = re.compile(r"(?:BFCL_v\d+|gorilla_openfunctions_v1_test)_(\w+)_score")
# An entry's id holds its position in its category: `simple_12`, `live_simple_12-5-3`.
_ID = re.compile(r"([a-z_]+)_(\d{1,6})(-[\w-]+)?")
# The folders between a model's and its score files.
_GROUPS = ("live", "non_live", "multi_turn", "agentic", "memory", "kv", "vector", "rec_sum")
# Each pass is made from a count, so the count needs a limit. The largest category has 5,200.
_MOST_ENTRIES = 100_000


def matches(source: Source) -> bool:
    """Whether the first line is BFCL's totals, and failures or the file's name bear that out."""
    if not has_keys(source.first_row, "accuracy", "correct_count", "total_count"):
        return False
    return has_keys(dig(source.rows, 1), "id", "valid") or bool(_FILE_NAME.search(source.path.name))


def read(source: Source) -> Iterator[Row]:
    """One category's run."""
    totals, *failures = source.rows
    count = values.count(totals["total_count"])
    correct = values.count(totals["correct_count"])
    if not correct <= count <= _MOST_ENTRIES:
        raise EvalpagesError(f"states {correct:,} correct of {count:,}, which BFCL cannot have run")
    named = _FILE_NAME.search(source.path.name)
    category = dig(failures, 0, "test_category") or (named[1] if named else "")
    results = [_failure(row) for row in failures]
    notices = file_notices.count_disagrees("failures", count - correct, len(failures))
    notices += file_notices.errors_scored_zero(results, "BFCL")
    positions = [_position(row["id"], category) for row in failures]
    passing = set(range(count)).difference(positions)
    if len(passing) == correct == count - len(failures):
        for result, position in zip(results, positions, strict=True):
            result["id"] = f"{category}_{position}"
        passed_ids = [f"{category}_{position}" for position in sorted(passing)]
    else:
        # Named apart from any other run's, since to pair them would hide what changed.
        mark = item_ids.text_id("", sorted(str(row["id"]) for row in failures))
        passed_ids = [f"unnamed pass {number + 1} {mark}" for number in range(correct)]
        text = "The file does not say which entries passed, so they pair with no other run's."
        notices.append(Notice("note", text))
    results += [{"id": name, "passed": True} for name in passed_ids]
    yield scorecards.model_facts(dig(failures, 0, "model_name") or _model_folder(source)) | {
        "suite": f"bfcl-{category}".rstrip("-"),
        "notices": notices,
        "results": results,
    }


def _position(entry_id: str, category: str) -> int | None:
    parts = _ID.fullmatch(str(entry_id))
    if parts and parts[1] == category:
        return int(parts[2])
    return None


def _model_folder(source: Source) -> str | None:
    """The model's name from its folder, since a file without failures names none."""
    for folder in reversed(source.relative.parts[:-1]):
        if folder not in _GROUPS:
            return None if is_generic(folder) else folder
    return None


def _failure(row: Row) -> Row:
    answer = row.get("model_result_raw", row.get("model_result"))
    question = dig(row, "prompt", "question")
    if isinstance(dig(question, 0), list):
        messages = []
        for turn in question:
            messages += turn
        question = chat.input_text(messages)
    result = {"id": row["id"], "input": question, "expected": row.get("possible_answer")}
    if isinstance(answer, str) and answer.startswith("Error during inference"):
        return result | {"error": answer}
    errors = row.get("error")
    if not isinstance(errors, list):
        errors = [errors]
    reason = paragraphs(row.get("error_type"), *errors)
    return result | {"passed": False, "output": answer, "reason": reason}
