"""promptfoo's output, versions 1 to 3 and JSON Lines: a run for each provider and prompt."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalpages.model.notices import Notice
from evalpages.parsing import values
from evalpages.readers import file_notices, item_ids
from evalpages.readers.fields import Row, branch_in, dig, generation_settings, has_keys, total
from evalpages.readers.formats.promptfoo.rows import (
    assertions_of,
    is_cached,
    is_cut_off,
    is_error,
    is_unchecked,
    row_identity,
    row_result,
)
from evalpages.readers.formats.promptfoo.scores import derived_metrics_notices, run_scores
from evalpages.readers.source import Source

# A prompt from a file is labelled "path: text". The path outlasts edits to the text.
_PROMPT_FILE = re.compile(r"([^\s:]+\.\w{1,6}(?::\w+)?): ")


class _Column(NamedTuple):
    """One provider with one prompt, as in promptfoo's own table."""

    head: Any
    """The summary's entry for the column, if it has one."""
    rows: list[Row]
    results: list[Row]


def matches(source: Source) -> bool:
    """Whether the file has promptfoo's summary, or rows like its rows."""
    summary = _summary(source)
    if has_keys(summary, "version", "stats") and isinstance(summary.get("results"), list):
        return has_keys(summary["stats"], "successes")
    if has_keys(source.first_row, "success", "promptIdx", "testIdx"):
        return True
    first = dig(summary, "results", 0)
    return "version" in summary and has_keys(first, "success", "prompt", "vars")


def _summary(source: Source) -> Row:
    """The file's summary. Output from the library lacks the command line's wrapper."""
    inner = source.mapping.get("results")
    if isinstance(inner, dict):
        return inner
    return source.mapping


def read(source: Source) -> Iterator[Row]:
    """A run for each column, or one empty run when the file has no rows."""
    summary = _summary(source)
    config = source.mapping.get("config")
    suite = item_ids.suite_name(source, dig(config, "description"))
    date = summary.get("timestamp")
    branch = branch_in(dig(config, "tags"), dig(config, "metadata"))
    rows = summary["results"] if "results" in summary else _without_retried(source.rows)
    columns = _columns(summary, rows)
    stated = total(dig(summary, "stats", key) for key in ("successes", "failures", "errors"))
    missing = file_notices.count_falls_short("results", stated, len(rows))
    if not columns:
        yield {"suite": suite, "date": date, "branch": branch, "notices": missing}
    # Where each column has a count of its own, that tells which of them lacks rows.
    if all(map(_stated_results, columns)):
        missing = []
    for column, variant in zip(columns, _variants(columns), strict=True):
        first = column.rows[0]
        yield {
            "id": item_ids.run_id(date, suite, source.mapping.get("evalId")),
            "date": date,
            "suite": suite,
            "variant": variant,
            "variant_derived": True,
            "branch": branch,
            "model": _provider_id(first.get("provider")),
            "settings": _settings(config, first),
            "judge": _judge(column.rows),
            "notices": missing + _notices(column, config),
            "scores": run_scores(column.rows, column.results),
            "results": column.results,
        }


def _without_retried(rows: list[Row]) -> list[Row]:
    """The rows without the errors that a retry replaced, which JSON Lines keeps."""
    kept = []
    later = set()
    for row in reversed(rows):
        cell = (row.get("testIdx"), row.get("promptIdx"))
        if None in cell or cell not in later or not is_error(row):
            kept.append(row)
        later.add(cell)
    return kept[::-1]


def _columns(summary: Row, rows: list[Row]) -> list[_Column]:
    rows = sorted(rows, key=lambda row: row.get("testIdx") or 0)
    # Ids are made over all rows, so that a test has the same one in every column.
    ids = item_ids.item_ids([row_identity(row) for row in rows])
    rows_by_key = defaultdict(list)
    results_by_key = defaultdict(list)
    for item_id, row in zip(ids, rows, strict=True):
        key = _column_key(row)
        rows_by_key[key].append(row)
        results_by_key[key].append(row_result(item_id, row, summary.get("version")))
    columns = []
    for key in sorted(rows_by_key):
        columns.append(_Column(_column_head(summary, *key), rows_by_key[key], results_by_key[key]))
    return columns


def _column_key(row: Row) -> tuple[int, str, str]:
    """The column's position or, for old rows that give none, -1, its provider and its prompt."""
    if row.get("promptIdx") is not None:
        return values.count(row["promptIdx"]), "", ""
    return -1, _provider_name(row.get("provider")), _prompt_label(row.get("prompt"))


def _column_head(summary: Row, position: int, provider: str, prompt: str) -> Any:
    heads = summary.get("prompts") or dig(summary, "table", "head", "prompts") or []
    if position >= 0:
        return dig(heads, position)
    for head in heads:
        if dig(head, "provider") == provider and _prompt_label(head) == prompt:
            return head
    return None


def _prompt_label(prompt: Any) -> str:
    return str(dig(prompt, "label") or dig(prompt, "display") or "")


def _provider_id(provider: Any) -> str:
    if not isinstance(provider, str):
        provider = dig(provider, "id") or ""
    return str(item_ids.without_home(provider))


def _provider_name(provider: Any) -> str:
    return str(dig(provider, "label") or _provider_id(provider))


def _variants(columns: list[_Column]) -> list[str]:
    """Each column's provider, and its prompt where there are several."""
    labels = [_prompt_label(column.rows[0].get("prompt")) for column in columns]
    prompt_names = _prompt_names(set(labels))
    variants = []
    for column, label in zip(columns, labels, strict=True):
        provider = item_ids.without_home(dig(column.head, "provider"))
        provider = provider or _provider_name(column.rows[0].get("provider"))
        variants.append(item_ids.agent_variant(provider, prompt_names.get(label)))
    return item_ids.numbered(variants)


def _prompt_names(labels: set[str]) -> dict[str, str]:
    """Short names that tell prompts apart, by label. A lone prompt needs none."""
    if len(labels) == 1:
        return {}
    names = {}
    for label in labels:
        from_file = _PROMPT_FILE.match(label)
        if from_file:
            names[label] = item_ids.short_label(from_file[1])
        else:
            names[label] = item_ids.short_label(label)
    uses = Counter(names.values())
    for label in labels:
        if uses[names[label]] > 1:
            names[label] = item_ids.text_id(label)
    return names


def _settings(config: Any, row: Row) -> Row:
    """The provider's sampling options, and over them the prompt's."""
    providers = dig(config, "providers")
    name = _provider_name(row.get("provider"))
    settings: Row = {}
    if isinstance(providers, list):
        namesakes = [provider for provider in providers if _provider_name(provider) == name]
        if len(namesakes) == 1:
            settings = generation_settings(dig(namesakes[0], "config"))
    return settings | generation_settings(dig(row, "prompt", "config"))


def _judge(rows: list[Row]) -> Row | None:
    """The grader, if all assertions that name one name the same."""
    graders = set()
    for row in rows:
        default = dig(row, "testCase", "options", "provider")
        for assertion in assertions_of(row):
            graders.add(_provider_id(dig(assertion, "provider") or default))
    graders.discard("")
    if len(graders) != 1:
        return None
    return {"model": graders.pop()}


def _stated_results(column: _Column) -> float | None:
    keys = ("testPassCount", "testFailCount", "testErrorCount")
    return total(dig(column.head, "metrics", key) for key in keys)


def _notices(column: _Column, config: Any) -> list[Notice]:
    counts = dig(column.head, "metrics")
    found = len(column.rows)
    passes = sum(values.boolean(row["success"]) for row in column.rows)
    notices = []
    if any(map(is_cut_off, column.rows)):
        notices += file_notices.unfinished("was stopped early")
    notices += file_notices.count_disagrees("results", _stated_results(column), found)
    notices += file_notices.count_falls_short(
        "failures", dig(counts, "testFailCount"), found - passes
    )
    notices += file_notices.passes_disagree(dig(counts, "testPassCount"), passes)
    cached = sum(map(is_cached, column.rows))
    notices += file_notices.attempts_note(
        cached, "came from promptfoo's cache. Any cost shown is that of the first call."
    )
    unchecked = sum(map(is_unchecked, column.rows))
    notices += file_notices.attempts_note(
        unchecked, "had no assertions. promptfoo passes such a test; here it has no grade."
    )
    notices += derived_metrics_notices(config, counts)
    return notices + file_notices.errors_scored_zero(column.results, "promptfoo's pass rate")
