"""Optional fields of other tools' files, where missing, null and 0 all mean "not known"."""

import re
from collections.abc import Iterable
from typing import Any

from evalpages.parsing import dates, values

Row = dict[str, Any]

# A longer text is prose that happens to stand under `tags` or `category`.
_TAG_CHARS = 80
# Listed by name, because the rest of a tool's config may hold keys, headers and paths.
_GENERATION_KEYS = {
    "do_sample",
    "effort",
    "frequency_penalty",
    "max_completion_tokens",
    "max_gen_toks",
    "max_new_tokens",
    "max_output_tokens",
    "max_tokens",
    "num_choices",
    "parallel_tool_calls",
    "presence_penalty",
    "reasoning_effort",
    "reasoning_tokens",
    "seed",
    "temperature",
    "top_k",
    "top_p",
    "verbosity",
}


def dig(data: Any, *keys: str | int) -> Any:
    """The value at the end of a path of keys and list positions, or None."""
    for key in keys:
        if isinstance(key, int):
            if not (isinstance(data, list) and -len(data) <= key < len(data)):
                return None
            data = data[key]
        elif isinstance(data, dict):
            data = data.get(key)
        else:
            return None
    return data


def has_keys(data: Any, *keys: str) -> bool:
    """Whether the data is a mapping with all of these keys."""
    return isinstance(data, dict) and all(key in data for key in keys)


def finite(value: Any) -> float | None:
    """A number or a boolean as a number; None for NaN, infinity and any other type."""
    if isinstance(value, int | float) and abs(value) <= values.LARGEST_NUMBER:
        return float(value)
    return None


def verdict(value: Any) -> bool | None:
    """A tool's own pass or fail, where null means that it gave none."""
    if value is None:
        return None
    return values.boolean(value)


def known(value: Any) -> Any:
    """A version or a commit, unless the tool wrote "unknown" for it."""
    if value == "unknown":
        return None
    return value


def recorded(value: Any) -> float | None:
    """A cost, time or token count. Tools write 0 when they do not know."""
    if values.is_blank(value):
        return None
    amount = values.number(value)
    if amount <= 0:
        return None
    return amount


def total(amounts: Iterable[Any]) -> float | None:
    """The sum of the amounts that were recorded, or None when none was."""
    return sum(recorded(amount) or 0 for amount in amounts) or None


def total_of(rows: Iterable[Any], *keys: str) -> float | None:
    """The total of what each row has at the end of a path of keys."""
    return total(dig(row, *keys) for row in rows)


def token_totals(replies: list[Row], prefix: str = "") -> Row:
    """Token fields from the `usage` of OpenAI-style replies."""
    return {
        f"{prefix}input_tokens": total_of(replies, "usage", "prompt_tokens"),
        f"{prefix}output_tokens": total_of(replies, "usage", "completion_tokens"),
    }


def seconds_between(start: Any, end: Any) -> float | None:
    """The time from one timestamp to another, or None when either is missing."""
    if not (start and end):
        return None
    elapsed = dates.moment(end) - dates.moment(start)
    return recorded(elapsed.total_seconds())


def present(data: Row) -> Row:
    """The entries that hold something."""
    return {key: value for key, value in data.items() if value not in (None, "", [], {})}


def paragraphs(*texts: Any) -> str:
    """The texts that are not empty, with a blank line between them."""
    return "\n\n".join(map(values.text, filter(None, texts)))


def one_or_all(value: Any) -> Any:
    """A list of one as its only member."""
    if isinstance(value, list) and len(value) == 1:
        return value[0]
    return value or None


def item_labels(metadata: Any) -> Row:
    """The case type and tags that a test's author put in its free-form metadata."""
    case_type = dig(metadata, "case_type")
    if not _is_label(case_type):
        case_type = None
    tags = dig(metadata, "tags")
    if not isinstance(tags, list):
        tags = [tags]
    candidates = [*tags, dig(metadata, "category")]
    return {"case_type": case_type, "tags": list(filter(_is_label, candidates))}


def _is_label(value: Any) -> bool:
    return isinstance(value, str) and len(value) <= _TAG_CHARS


def generation_settings(config: Any) -> Row:
    """The sampling options in a tool's config, and nothing else of it."""
    if not isinstance(config, dict):
        return {}
    settings = {}
    for name, value in config.items():
        key = values.key_of(str(name))
        if key in _GENERATION_KEYS and isinstance(value, str | int | float):
            settings[key] = value
    return settings


# The git branch that a run's metadata names


# No tool asks git for the branch itself, so these are the names that users log it under.
_BRANCH_KEYS = ("git_branch", "branch")
# What git and CI services give in place of a branch: a detached head, a tag or a commit.
_NO_BRANCH = re.compile(
    r"HEAD|\(.*\)|(?i:detached|unknown)|(refs/)?tags/.+|v?\d+\.\d+\.\d+|[0-9a-f]{40}"
)


def branch_name(value: Any) -> str | None:
    """The branch that the value names, or None where it names none."""
    if not isinstance(value, str) or values.is_blank(value):
        return None
    name = value.strip()
    if _NO_BRANCH.fullmatch(name):
        return None
    return name.removeprefix("refs/heads/")


def branch_in(*mappings: Any) -> str | None:
    """The branch in the first of a tool's free-form mappings that has one."""
    for mapping in mappings:
        if not isinstance(mapping, dict):
            continue
        entries = values.with_plain_keys(mapping)
        for key in _BRANCH_KEYS:
            if key in entries:
                return branch_name(entries[key])
    return None
