"""Inspect AI logs: a `.eval` zip, or the same as one JSON file."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from evalpages.model.errors import EvalpagesError
from evalpages.model.notices import Notice
from evalpages.parsing import values
from evalpages.parsing.sheets import SHEET_SUFFIXES
from evalpages.readers import chat, file_notices, item_ids
from evalpages.readers.fields import (
    Row,
    branch_in,
    dig,
    finite,
    generation_settings,
    has_keys,
    item_labels,
    one_or_all,
    paragraphs,
    present,
    recorded,
)
from evalpages.readers.formats.inspect_ai.events import Usage, is_scorer_error, with_attachments
from evalpages.readers.formats.inspect_ai.scores import Attempt, apply_scores, scores_of
from evalpages.readers.formats.inspect_ai.traces import sample_trace
from evalpages.readers.remarks import Claim, Explanation, Output
from evalpages.readers.source import Source

# Where a zip keeps the run's facts. A killed run has only the second.
_HEADERS = ("header.json", "_journal/start.json")
# The options that change what a model can achieve, so that runs which differ in them say so.
_LIMITS = ("message_limit", "token_limit", "time_limit", "working_limit", "cost_limit", "epochs")
# R's vitals writes this commit into every log.
_VITALS_COMMIT = "9140d8a2"
# What became of a run, by its status. With any other but "success", it is running or was killed.
_ENDINGS = {"cancelled": "was cancelled", "error": "stopped on an error"}
# The workers' logs lie in `NAME.shards/<k>/`, and Inspect merges them into `NAME.eval`.
_SHARDS = ".shards"
# A variant's name is always published, so any other argument appears in it only as a hash.
_PLAIN_ARGUMENT = re.compile(r"[\w.+-]{1,30}")


def matches(source: Source) -> bool:
    """Whether the file is an Inspect log, or one of the indexes that Inspect writes beside them."""
    if source.is_zip:
        if source.suffix == ".eval":
            return True
        return source.suffix not in SHEET_SUFFIXES and _holds_header(source)
    return _is_header(source.mapping) or _is_index(source) or source.suffix == ".eval"


def _holds_header(source: Source) -> bool:
    from evalpages.parsing.archives import open_archive

    with open_archive(source.path) as archive:
        return any(name in archive.sizes for name in _HEADERS)


def _is_header(data: Any) -> bool:
    return has_keys(data, "status") and has_keys(data.get("eval"), "task", "model")


def _is_index(source: Source) -> bool:
    if has_keys(source.mapping, "eval_set_id", "tasks"):
        return True
    if not source.mapping:
        return source.data == {} and source.path.name in ("logs.json", "listing.json")
    for name, entry in source.mapping.items():
        describes_log = _is_header(entry) or has_keys(entry, "task_id", "task", "model")
        if not describes_log or not str(name).endswith((".eval", ".json")):
            return False
    return True


def read(source: Source) -> Output:
    """The log's one run, where each epoch of a sample is an attempt."""
    if source.is_zip:
        yield Claim(f"{glob.escape(source.path.stem)}{_SHARDS}/**/*")
        yield from _read_zip(source)
    elif _is_index(source):
        yield Explanation("an index of Inspect logs, not a run")
    elif "eval" in source.mapping:
        yield from _run(source, source.mapping, source.mapping.get("samples") or [])
    else:
        raise EvalpagesError("is not an Inspect log: it is neither a zip file nor a JSON log")


def _read_zip(source: Source) -> Output:
    from evalpages.parsing.archives import open_archive

    with open_archive(source.path) as archive:
        headers = [name for name in _HEADERS if name in archive.sizes]
        if not headers:
            raise EvalpagesError("is not an Inspect log: the zip file holds no header.json")
        yield from _run(source, archive.json(headers[0]), _zipped_samples(archive))


def _run(source: Source, header: Row, samples: Iterable[Row]) -> Output:
    spec = header["eval"]
    task, model = spec["task"], spec["model"]
    usage = Usage(model)
    attempts = _attempts(samples, usage)
    scores, score_notices = yield from apply_scores(source, header, attempts)
    tool_id = spec.get("eval_id") or spec.get("task_id")
    arguments = _task_arguments(spec)
    metadata = _mapping(spec.get("metadata")) | _mapping(header.get("metadata"))
    yield {
        "id": item_ids.run_id(spec.get("created"), task, tool_id, spec.get("run_id"), model),
        "date": spec.get("created"),
        "suite": task,
        "variant": _variant(model, arguments),
        # Other arguments may mean other questions, so such a run replaces no other variant.
        "variant_derived": not arguments,
        "version": _version(metadata),
        "metadata": metadata,
        "model": item_ids.without_home(model),
        "commit": _commit(spec),
        "branch": branch_in(header.get("metadata"), spec.get("metadata")),
        "dataset": item_ids.without_home(dig(spec, "dataset", "name")),
        "settings": _settings(header),
        "step_limit": dig(spec, "config", "turn_limit"),
        "judge": _judge(usage, spec),
        "notices": _shard_notices(source) + _notices(header, attempts) + score_notices,
        "scores": scores,
        "results": [attempt.result for attempt in attempts],
    }


def _mapping(metadata: Any) -> Row:
    """Metadata as a mapping. Programs other than Inspect write an empty list, or nothing."""
    return dict(metadata) if isinstance(metadata, dict) else {}


def _version(metadata: Row) -> Any:
    version = metadata.get("version")
    return version if isinstance(version, str | int | float) else None


def _task_arguments(spec: Row) -> Row:
    """The task's arguments as passed, since it may gain defaults. Sampling options are left out."""
    passed = _mapping(spec.get("task_args_passed", spec.get("task_args")))
    arguments = {}
    for name in sorted(passed):
        if passed[name] is not None and name not in (*_LIMITS, *generation_settings(passed)):
            arguments[name] = passed[name]
    return arguments


def _variant(model: str, arguments: Row) -> Any:
    """The variant's name, such as `openai/gpt-4o (level=hard)`."""
    parts = []
    for name, value in item_ids.masked(arguments).items():
        shown = values.text(value)
        if not _PLAIN_ARGUMENT.fullmatch(shown) or item_ids.short_label(shown) != shown:
            shown = item_ids.text_id("", item_ids.without_home(value))
        parts.append(f"{name}={shown}")
    if not parts:
        return item_ids.without_home(model)
    return f"{item_ids.without_home(model)} ({', '.join(parts)})"


def _shard_notices(source: Source) -> list[Notice]:
    """A notice for a shard's log. It is read only where no merged log claims it."""
    if not source.relative.parent.parent.name.endswith(_SHARDS):
        return []
    text = "This log is one shard of a run. Merge them with `inspect log merge-shards`."
    return [Notice("missing_results", text)]


def _attempts(samples: Iterable[Row], usage: Usage) -> list[Attempt]:
    """The samples as attempts, by id and epoch, since they are stored as they finish."""
    placed = []
    # Events are most of a sample, and are let go before the next one is read.
    for sample in samples:
        place = (isinstance(sample["id"], str), sample["id"], int(sample.get("epoch") or 1))
        scores = scores_of(sample)
        is_invalidated = bool(sample.get("invalidation"))
        placed.append((place, Attempt(_result(sample, usage), scores, is_invalidated)))
    placed.sort(key=itemgetter(0))
    return [attempt for _, attempt in placed]


def _commit(spec: Row) -> str | None:
    commit = str(dig(spec, "revision", "commit"))
    if commit == _VITALS_COMMIT or not re.fullmatch(r"[0-9a-f]{7,64}", commit):
        return None
    return commit


def _settings(header: Row) -> Row:
    settings = generation_settings(dig(header, "eval", "task_args"))
    settings |= generation_settings(dig(header, "eval", "model_generate_config"))
    settings |= generation_settings(dig(header, "plan", "config"))
    limits = {key: dig(header, "eval", "config", key) for key in _LIMITS}
    return settings | present(limits)


def _judge(usage: Usage, spec: Row) -> Row | None:
    # With several graders, their tokens could not be priced as one model's.
    if len(usage.judges) != 1:
        return None
    [(model, temperature)] = usage.judges.items()
    return {"model": model, "temperature": temperature, "instructions": _instructions(spec)}


def _instructions(spec: Row) -> str | None:
    """What the model-graded scorers were told. A default is named, so that leaving it shows."""
    texts = []
    for scorer in spec.get("scorers") or []:
        name = str(scorer.get("name"))
        own = [dig(scorer, "options", key) for key in ("template", "instructions")]
        own = [text for text in own if text and isinstance(text, str)]
        if not own and name.startswith("model_graded_"):
            own = [f"The default of Inspect's {name}."]
        texts += own
    return "\n\n".join(texts) or None


def _notices(header: Row, attempts: list[Attempt]) -> list[Notice]:
    notices = []
    status = header.get("status", "started")
    if status != "success":
        notices += file_notices.unfinished(_ENDINGS.get(status, "never finished"))
    # The total allows for --limit, but not for the samples that early stopping spared on purpose.
    stated = finite(dig(header, "results", "total_samples"))
    spared = len(dig(header, "results", "early_stopping", "early_stops") or [])
    if stated and spared:
        notices += file_notices.count_falls_short("samples", stated - spared, len(attempts))
    else:
        notices += file_notices.count_disagrees("samples", stated, len(attempts))
    invalidated = sum(attempt.is_invalidated for attempt in attempts)
    return notices + file_notices.attempts_note(
        invalidated, "got no grade, being invalidated in the log."
    )


def _result(sample: Row, usage: Usage) -> Row:
    replies = chat.replies(sample.get("messages"))
    generated = [reply for reply in replies if reply.get("source") != "input"]
    answer = dig(sample, "output", "choices", 0, "message", "content")
    result = {
        "id": item_ids.own_id(sample["id"]),
        "input": _input(sample),
        "expected": one_or_all(sample.get("target")),
        "output": chat.text_of(answer or dig(sample, "output", "completion")),
        "error": dig(sample, "error", "message") or sample.get("error"),
        "latency_s": recorded(sample.get("working_time")) or recorded(sample.get("total_time")),
        "steps": sample.get("turn_count") or len(generated) or None,
        "trace": sample_trace(sample),
        "metadata": _mapping(sample.get("metadata")),
        **item_labels(sample.get("metadata")),
        **usage.of_sample(sample),
    }
    if is_scorer_error(sample):
        result["layer"] = "verification"
    limit = dig(sample, "limit", "type")
    if limit:
        result["reason"] = f"Stopped at the {limit} limit."
        result["hit_limit"] = True
    return result


def _input(sample: Row) -> str:
    asked = sample.get("input")
    if isinstance(asked, list):
        asked = chat.input_text(asked)
    lines = []
    for index, choice in enumerate(sample.get("choices") or []):
        lines.append(f"{_choice_label(index)}) {choice}")
    return paragraphs(asked, "\n".join(lines))


def _choice_label(index: int) -> str:
    """A choice's label as Inspect gives it: A to Z, and then numbers from 1."""
    if index < len(ascii_uppercase):
        return ascii_uppercase[index]
    return str(index - len(ascii_uppercase) + 1)


# The samples of a zip. Each is one member, or a folder of chunks.


if TYPE_CHECKING:
    from evalpages.parsing.archives import Archive

# An id may hold slashes, so only the ending tells a whole sample from a part of one.
_PART = re.compile(
    r"(?P<folder>samples/.+_epoch_\d+)/"
    r"(?:(?P<sequence>messages|events|calls|attachments)/(?P<start>\d+)"
    r"|sample|metadata|skeleton|events/stats|events/uuids)\.json",
    re.DOTALL,
)
_WHOLE_SAMPLE = re.compile(r"samples/.+\.json", re.DOTALL)

_Chunks = dict[tuple[str, str], list[tuple[int, str]]]
"""By folder and sequence, each chunk's first position and its member."""


def _zipped_samples(archive: "Archive") -> Iterator[Row]:
    """Each sample as a whole, one at a time. A log may mix the two layouts."""
    chunks: _Chunks = defaultdict(list)
    folders = []
    for name in archive.sizes:
        part = _PART.fullmatch(name)
        if part is None:
            if _WHOLE_SAMPLE.fullmatch(name):
                yield archive.json(name)
        elif part["sequence"]:
            chunks[part["folder"], part["sequence"]].append((int(part["start"]), name))
        elif name.endswith("/sample.json"):
            folders.append(part["folder"])
    for folder in folders:
        yield _assembled(archive, folder, chunks)


def _assembled(archive: "Archive", folder: str, chunks: _Chunks) -> Row:
    def sequence(kind: str) -> list[Any]:
        entries: list[Any] = []
        for _, name in sorted(chunks[folder, kind]):
            entries += archive.json(name)
        return entries

    sample: Row = archive.json(f"{folder}/sample.json")
    sample["attachments"] = {str(index): text for index, text in enumerate(sequence("attachments"))}
    sample["events"] = sequence("events")
    # The messages of all model calls are pooled, and the conversation is ranges of them.
    pool = sequence("messages")
    messages = []
    for start, end in sample.get("message_refs") or []:
        messages += pool[start:end]
    sample["messages"] = with_attachments(messages, sample)
    sample["input"] = with_attachments(sample.get("input"), sample)
    if f"{folder}/metadata.json" in archive.sizes:
        sample["metadata"] = archive.json(f"{folder}/metadata.json")
    return sample
