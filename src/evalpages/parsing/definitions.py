"""The `dataset`, `rubric` and `judge` settings, each a file's name or its content."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.run import Judge, Rubric
from evalpages.model.settings import Dataset
from evalpages.parsing import datasets, rubrics, values
from evalpages.parsing.documents import DATA_SUFFIXES, content_suffix, parse_data, read_text
from evalpages.parsing.faults import Faults
from evalpages.parsing.forms import Field, label_of, read_form
from evalpages.parsing.record_keys import ALIASES
from evalpages.parsing.records import convert
from evalpages.parsing.sheets import SHEET_SUFFIXES

# A file with no data's ending is a plain-text form, unless it starts as JSON does.
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
# The labels of a judge's form.
_JUDGE_LABELS = (*ALIASES["Judge"], "model", "temperature", "random_sample")
_REPEATABLE_LABELS = ("judge_instructions",)  # long enough to be written in several parts
# The texts that people also write as a list of lines.
_JUDGE_TEXTS = ("instructions", "criteria", "material", "output_format")


def named_file(value: object, folder: Path) -> Path | None:
    """The file that a setting names, or None when it holds the content itself."""
    if isinstance(value, str) and "\n" not in value.strip():
        return folder / value.strip().replace("\\", "/")
    return None


def load_dataset(
    value: object, folder: Path, warnings: list[str], encoding: str | None = None
) -> Dataset:
    """The dataset that a setting names or holds. `folder` is that of the settings file."""
    path = named_file(value, folder)
    with _reported("dataset", path, warnings) as (faults, notes):
        entries = _dataset_entries(value, path, notes, encoding)
        items = datasets.read_items(entries, faults)
    if path is None:
        return Dataset(entries.name or None, str(folder), items)
    return Dataset(entries.name or path.stem, str(path.parent), items)


def _dataset_entries(
    value: object, path: Path | None, warnings: list[str], encoding: str | None
) -> datasets.Entries:
    if path and content_suffix(path) in SHEET_SUFFIXES and path.is_file():
        return datasets.sheet_entries(path, encoding)
    content = _content(value, path, encoding)
    if isinstance(content, _Form):
        return datasets.form_entries(content, warnings)
    return datasets.data_entries(content)


def load_rubric(
    value: object, folder: Path, warnings: list[str], encoding: str | None = None
) -> Rubric:
    """The rubric that a setting names or holds, with its sums checked."""
    path = named_file(value, folder)
    with _reported("rubric", path, warnings) as (faults, notes):
        content = _content(value, path, encoding)
        if isinstance(content, _Form):
            content = _by_label(rubrics.form_fields(content, notes), faults)
        return rubrics.read_rubric(_unwrapped(content, "rubric"), faults)


def load_judge(
    value: object, folder: Path, warnings: list[str], encoding: str | None = None
) -> Judge:
    """The description of the judge that a setting names or holds."""
    path = named_file(value, folder)
    with _reported("judge", path, warnings) as (faults, notes):
        content = _content(value, path, encoding)
        if isinstance(content, _Form):
            content = _by_label(read_form(content, _JUDGE_LABELS, notes), faults)
        judge = _with_lists_as_lines(_unwrapped(content, "judge"))
        return convert(judge, Judge, faults)


class _Form(str):
    """The text of a plain-text form, as opposed to data that happens to be a text."""


def _content(value: object, path: Path | None, encoding: str | None) -> Any:
    if path is None:
        if isinstance(value, str):
            return _Form(value)
        return value
    if not path.is_file():
        raise EvalpagesError("is not a file; its name is taken from the settings file's folder")
    text = read_text(path, encoding)
    suffix = content_suffix(path)
    if suffix in DATA_SUFFIXES or _JSON_START.match(text):
        return parse_data(text, suffix)
    return _Form(text)


@contextmanager
def _reported(
    setting: str, path: Path | None, warnings: list[str]
) -> Iterator[tuple[Faults, list[str]]]:
    """Collects problems and warnings, and puts the file's or the setting's name on each."""
    faults = Faults()
    notes: list[str] = []
    try:
        yield faults, notes
        faults.raise_problems()
    except EvalpagesError as error:
        if path:
            raise error.in_file(path) from None
        problems = []
        for problem in error.problems:
            where = f"{setting}.{problem.where}".strip(".")
            problems.append(Problem(problem.cause, where=where))
        raise EvalpagesError(*problems) from None
    finally:
        notes += filter(None, faults.warnings.values())
        for note in notes:
            warnings.append(f"{path or setting}: {note}")


def _by_label(fields: list[Field], faults: Faults) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for key, value, line in fields:
        if key in mapping and key not in _REPEATABLE_LABELS:
            faults.add(f"line {line}", f"'{label_of(key)}:' is given twice")
        else:
            mapping[key] = f"{mapping.get(key, '')}\n{value}".strip("\n")
    return mapping


def _unwrapped(content: Any, key: str) -> Any:
    """The content, without the setting's name where a file repeats that as its only key."""
    if isinstance(content, dict) and list(content) == [key]:
        return content[key]
    return content


def _with_lists_as_lines(judge: Any) -> Any:
    if not isinstance(judge, dict):
        return judge
    fields = dict(judge)
    for label, value in judge.items():
        key = values.key_of(str(label))
        is_text = ALIASES["Judge"].get(key, key) in _JUDGE_TEXTS
        if is_text and isinstance(value, list) and all(isinstance(each, str) for each in value):
            fields[label] = "\n".join(value)
    return fields
