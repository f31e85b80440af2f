"""Filled-in review sheets, checked against their runs and stored in those runs' reviews."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from evalpages.loading import reviews
from evalpages.loading.project import Project
from evalpages.loading.reviews import id_in_run
from evalpages.masking.masker import Masker
from evalpages.model.digest import RunDigest
from evalpages.model.errors import EvalpagesError, Problem, suggestion
from evalpages.model.number_formats import count
from evalpages.model.review import (
    ItemReview,
    Opinion,
    Review,
    answer_code,
    answer_name,
    sample_label,
)
from evalpages.model.withheld import hidden_id
from evalpages.parsing import values
from evalpages.parsing.documents import parse_data
from evalpages.parsing.records import convert
from evalpages.parsing.review_sheets import Row, read_rows
from evalpages.parsing.values import shown
from evalpages.store import review_files
from evalpages.store.adding.storing import locked
from evalpages.store.review_files import ReviewFile, key_in, value_in

_PROBLEMS_LISTED = 50

Marks = list[tuple[str, Row]]
"""Rows of one run, each with the id that its item has there."""


class MarkedReview:
    """One run's review file while verdicts are added to it, with nobody's verdict lost."""

    def __init__(self, file: ReviewFile, run: RunDigest, masker: Masker) -> None:
        self.file = file
        self.run = run
        self.is_changed = False
        self._masker = masker
        self._keys: dict[str, Any] = {}
        self._held: dict[str, ItemReview] = {}
        # The editing library reads a key such as 007 as a number, and our own parser does not.
        written = parse_data(file.text, file.path.suffix.lower()) if file.data else {}
        review = convert(written, Review)
        self._sample = review.sample
        names = value_in(written, "items") or {}
        for name, key in zip(names, value_in(file.data, "items") or {}, strict=True):
            item = id_in_run(masker.identity(values.name(name)), run)
            self._keys[item] = key
            held = review.items.get(values.name(name))
            if held and held.answer in (None, answer_name(run.answer(item))):
                self._held[item] = held

    def verdicts(self, item: str) -> list[Opinion]:
        """Everyone's verdicts on the answer that the item has now."""
        held = self._held.get(item, ItemReview())
        verdicts = list(held.opinions)
        if held.passed is not None:
            deciding = Opinion(passed=held.passed, by=held.by, note=held.note)
            if deciding not in verdicts:
                verdicts.append(deciding)
        return verdicts

    def is_disputed(self, item: str) -> bool:
        """Whether people disagree, and have not settled it."""
        return self._held[item].passed is None

    def add(self, item: str, opinion: Opinion, settle: bool) -> bool:
        """Add a verdict, and return whether it was new. It replaces only the same person's."""
        opinion = self._masker.data(opinion)
        held = self._held.get(item, ItemReview())
        earlier = self.verdicts(item)
        is_known = any(_repeats(opinion, each) for each in earlier)
        if is_known and (held.passed == opinion.passed or not settle):
            return False
        verdicts = [each for each in earlier if not _is_replaced(each, opinion)]
        verdicts.append(opinion)
        decides = settle or held.passed == opinion.passed
        decides = decides or all(each.passed == opinion.passed for each in verdicts)
        entry = ItemReview(answer=answer_name(self.run.answer(item)))
        if decides:
            entry.passed, entry.by, entry.note = opinion.passed, opinion.by, opinion.note
        if held.passed is None and (held.by or held.note):  # written by hand, with no verdict
            entry.by = entry.by or held.by
            entry.note = "\n".join(filter(None, (held.note, entry.note))) or None
        if len(verdicts) > 1:
            entry.opinions = verdicts
        self._held[item] = entry
        self._write(item, entry)
        return True

    def add_to_sample(self, items: list[str]) -> None:
        """Record that these were drawn at random."""
        sample = list(dict.fromkeys(self._sample + items))
        if sample != self._sample:
            self._sample = self.file.data[key_in(self.file.data, "sample")] = sample
            self.is_changed = True

    def _write(self, item: str, entry: ItemReview) -> None:
        data = self.file.data
        items = data[key_in(data, "items")] = value_in(data, "items") or {}
        key = self._keys.get(item, item)
        written = items.get(key) or {}
        if hasattr(written, "anchor") and written.anchor.value:
            written = dict(written)  # other items share it
        items[key] = written
        changes = {name: getattr(entry, name) for name in ("passed", "answer", "by", "note")}
        changes["opinions"] = list(map(_as_mapping, entry.opinions)) or None
        for name, value in changes.items():
            if value is not None:
                written[key_in(written, name)] = value
            else:
                written.pop(key_in(written, name), None)
        self.is_changed = True


def _repeats(new: Opinion, old: Opinion) -> bool:
    """Whether a verdict says nothing that the earlier one does not."""
    is_same_person = new.by is None or _is_same_name(new, old)
    return is_same_person and new.passed == old.passed and new.note in (None, old.note)


def _is_replaced(old: Opinion, new: Opinion) -> bool:
    """Whether a new verdict takes the place of an old one.

    Verdicts with no name may be of different people, so one goes only if nothing is lost.
    """
    return _is_same_name(new, old) or (old.by is None and _repeats(old, new))


def _is_same_name(one: Opinion, other: Opinion) -> bool:
    return bool(one.by and other.by and one.by.casefold() == other.by.casefold())


def _as_mapping(opinion: Opinion) -> dict[str, object]:
    return {name: value for name, value in structs.asdict(opinion).items() if value is not None}


class StoredVerdicts(Struct):
    """What the sheets gave one run's review."""

    run: str
    path: Path
    new: int
    known: int
    """How many of the verdicts the review held already."""
    disputed: list[str]
    warnings: list[str]


def add_sheets(
    project: Project, files: list[Path], by: str | None, settle: bool
) -> list[StoredVerdicts]:
    """Store the verdicts of all the sheets, or of none. `by` signs the rows that name nobody."""
    project.require_variables()
    encoding = project.settings.site.encoding
    rows = []
    for file in files:
        rows += read_rows(file, encoding)
    if not any(row.verdict for row in rows):
        cause = "no row has a verdict; put pass or fail under your_verdict, and save the sheet"
        raise EvalpagesError(Problem(cause, ", ".join(map(str, files))))
    if not project.runs.exists():
        raise EvalpagesError(Problem("no such folder, so no run to review", str(project.runs)))
    with locked(project.runs.parent if project.runs.is_file() else project.runs):
        history = project.read()
        history.raise_problems()
        stored, changed = [], []
        for run, marks in _marks_by_run(rows, history.runs).items():
            path = review_files.review_path(run, project.runs, history.review_files)
            review = MarkedReview(review_files.ReviewFile(path, encoding), run, project.masker)
            stored.append(_add_marks(review, marks, by, settle))
            if review.is_changed:
                changed.append(review.file)
        review_files.save(*changed)
    return stored


def _marks_by_run(rows: list[Row], runs: list[RunDigest]) -> dict[RunDigest, Marks]:
    """The rows of each run that has a verdict. Raises with every row that cannot be stored."""
    by_name = reviews.runs_by_review_name(runs)
    ids: dict[RunDigest, dict[str, str]] = {}
    marks: dict[RunDigest, Marks] = defaultdict(list)
    problems: list[Problem] = []
    for row in rows:
        run = _run_of_row(row, by_name)
        item = None
        if run:
            if run not in ids:
                ids[run] = _ids_by_name(run)
            item = _item_of_row(row, ids[run])
        if row.verdict and len(problems) < _PROBLEMS_LISTED:
            problems += map(row.problem, _faults(row, run, item, by_name))
        if run and item:
            marks[run].append((item, row))
    if problems:
        raise EvalpagesError(*problems, "nothing was stored")
    return {run: each for run, each in marks.items() if any(row.verdict for _, row in each)}


def _run_of_row(row: Row, by_name: dict[str, RunDigest]) -> RunDigest | None:
    for name in (row.run, row.run.removeprefix("'")):
        if name in by_name:
            return by_name[name]
    dated = [by_name[day] for day in row.run_as_days() if day in by_name]
    return dated[0] if len(dated) == 1 else None


def _ids_by_name(run: RunDigest) -> dict[str, str]:
    """The run's item ids by every name that a sheet may use: its own, hidden or former."""
    hidden = {hidden_id(item): item for item in run.ids}
    return run.facts.former_ids | hidden | {item: item for item in run.ids}


def _item_of_row(row: Row, ids: dict[str, str]) -> str | None:
    # In a CSV file, an apostrophe keeps an id from being taken for a formula or a number.
    for name in (row.item, row.item.removeprefix("'")):
        item = ids.get(name) or ids.get(hidden_id(name))
        if item:
            return item
    return None


def _faults(
    row: Row, run: RunDigest | None, item: str | None, by_name: dict[str, RunDigest]
) -> list[str]:
    faults = []
    if row.passed is None:
        faults.append(f"your_verdict is {shown(row.verdict)}; write pass or fail, or nothing")
    if run is None and row.run_as_days():
        faults.append(f"run {shown(row.run)} names no single stored run; write its id, as text")
    elif run is None:
        faults.append(f"no stored run has the id {shown(row.run)}{suggestion(row.run, by_name)}")
    elif item is None:
        faults.append(f"{run.id} has no item {shown(row.item)}{suggestion(row.item, run.ids)}")
    elif not row.answer_code:
        faults.append("has no answer_code, so nothing says which answer the verdict is about")
    elif row.answer_code != answer_code(run.answer(item)):
        faults.append(
            f"the answer to {shown(item)} has changed since the sheet was made; "
            "clear this verdict, or mark the new answer in a new sheet"
        )
    return faults


def _add_marks(review: MarkedReview, marks: Marks, by: str | None, settle: bool) -> StoredVerdicts:
    stored = StoredVerdicts(
        review.run.id, review.file.path, new=0, known=0, disputed=[], warnings=[]
    )
    marked: dict[str, bool] = {}
    for item, row in marks:
        if row.passed is None:
            if row.note:
                stored.warnings.append(str(row.problem("has no verdict, so its note is left out")))
            continue
        opinion = Opinion(passed=row.passed, by=row.reviewer or by, note=row.note or None)
        if marked.setdefault(item, row.passed) != row.passed and settle:
            raise EvalpagesError(row.problem("contradicts an earlier row, so it settles nothing"))
        if review.add(item, opinion, settle):
            stored.new += 1
        else:
            stored.known += 1
    stored.disputed = [item for item in marked if review.is_disputed(item)]
    stored.warnings += _record_samples(review, marks)
    return stored


def _record_samples(review: MarkedReview, marks: Marks) -> list[str]:
    """Record each fully marked sample as random, and return a warning for each other one.

    People who skip rows tend to skip those that they agree with.
    """
    samples: dict[tuple[str, str], set[str]] = defaultdict(set)
    for item, row in marks:
        if row.sample:
            samples[row.file, row.sample].add(item)
    warnings = []
    for (file, label), drawn in samples.items():
        marked = [item for item in sorted(drawn) if review.verdicts(item)]
        if sample_label(len(marked)) == label.lower():
            review.add_to_sample(marked)
        else:
            warnings.append(
                f"{file}: has {count(len(marked), 'verdict')} for the {label}; "
                "it counts as a random sample once every row has one"
            )
    return warnings
