"""Files that a result's texts embed as base64 become attachments, and leave a word behind."""

import base64
from collections.abc import Callable
from copy import copy
from typing import Any

import msgspec

from evalpages.masking.masker import Masker
from evalpages.masking.named_secrets import is_secret_setting
from evalpages.model import file_kinds
from evalpages.model.file_kinds import Embedded
from evalpages.model.run import Attachment, ExpectedCall, Result, Run, Turn
from evalpages.store.attachments import stored_files
from evalpages.store.attachments.named_files import RefusedError

# The fields that are searched, and what a file found in each is said to be from.
_RESULT_FIELDS = {
    "input": "the input",
    "expected": "the golden answer",
    "output": "the answer",
    "reason": "the grader's reason",
    "score_reasons": "a score's reason",
    "error": "the error",
    "contexts": "a retrieved passage",
    "metadata": "the metadata",
}
_TURN_FIELDS = ("content", "arguments", "error", "metadata")
_IMAGE_WORD = "[image]"


def may_have_files(result: Result) -> bool:
    """Whether a result may attach or embed a file. This scan spares most the walk over fields."""
    if result.trace or result.expected_calls or result.metadata or result.attachments:
        data = msgspec.json.encode(result)
        return b'"attachments":' in data or file_kinds.may_embed(data)
    texts = (result.input, result.expected, result.output, result.reason, result.error)
    joined = " ".join([*filter(None, texts), *result.contexts, *result.score_reasons.values()])
    return file_kinds.may_embed(joined.encode("ascii", "replace"))


def take_out_files(result: Result, masker: Masker) -> None:
    """Move each embedded file to the attachments of its result or turn."""
    if not result.attachments:
        _repeat_images_of_the_input(result)
    for field, place in _RESULT_FIELDS.items():
        for file in _take_from(result, field, masker):
            name = f"{file.kind.capitalize()} in {place}"
            result.attachments.append(Attachment(name=name, data=file.payload))
    for call in result.expected_calls or []:  # or it would differ from the same call in the trace
        for file in _take_from(call, "arguments", masker):
            name = f"{file.kind.capitalize()} in an expected call"
            result.attachments.append(Attachment(name=name, data=file.payload))
    for turn in result.trace:
        for field in _TURN_FIELDS:
            for file in _take_from(turn, field, masker):
                turn.attachments.append(Attachment(data=file.payload))


def clean_images_of_facts(run: Run, masker: Masker) -> None:
    """Strip the metadata of images in a run's facts. They stay there: a run has no attachments."""

    def cleaned(file: Embedded, written: str) -> str:
        if not file.is_image:
            return written
        try:
            _, content = stored_files.to_store(file_kinds.decoded(file.payload), masker)
        except RefusedError:
            return _IMAGE_WORD
        return written.partition(file.payload)[0] + base64.b64encode(content).decode()

    for field in Run.__struct_fields__:
        if field != "results":
            setattr(run, field, _replace_files(getattr(run, field), cleaned, masker))


def _repeat_images_of_the_input(result: Result) -> None:
    """Copy the images of a chat's first turns to the result, where people look for them."""
    if _IMAGE_WORD not in (result.input or ""):
        return
    for turn in result.trace:
        if turn.role not in ("system", "user"):
            return
        for attachment in map(copy, turn.attachments):
            attachment.name = attachment.name or "Image in the input"
            result.attachments.append(attachment)


def _take_from(record: Result | Turn | ExpectedCall, field: str, masker: Masker) -> list[Embedded]:
    """Take the embedded files out of a field, leave a word for each, and return them."""
    found: list[Embedded] = []

    def take(file: Embedded, _written: str) -> str:
        found.append(file)
        return f"[{file.kind}]"

    rest = _replace_files(getattr(record, field), take, masker)
    if found:
        setattr(record, field, rest)
    return found


def _replace_files(value: Any, replace: Callable[[Embedded, str], str], masker: Masker) -> Any:
    """The value with each embedded file replaced, at any depth.

    A secret that happens to be a file, such as a key store, stays to be masked.
    """
    if isinstance(value, dict):
        rest = dict(value)
        for key, member in value.items():
            if not is_secret_setting(key, member):
                rest[key] = _replace_files(member, replace, masker)
        return rest
    if isinstance(value, list):
        return [_replace_files(member, replace, masker) for member in value]
    if not isinstance(value, str):
        return value
    parts = []
    done = 0
    for file in file_kinds.embedded_files(value):
        written = value[file.start : file.end]
        if not masker.is_listed_secret(written):
            parts += [value[done : file.start], replace(file, written)]
            done = file.end
    return "".join([*parts, value[done:]])
