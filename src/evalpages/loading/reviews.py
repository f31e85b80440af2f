"""Review files, matched to their runs and laid over what the run itself says."""

from pathlib import Path, PurePosixPath

from evalpages.loading.diagnosis.attribution import HUMAN_DISAGREES, WHAT_CHARS
from evalpages.loading.discovery import REVIEW_NAME
from evalpages.loading.ids_and_order.run_ids import runs_by_other_id, without_ending
from evalpages.masking.masker import Masker
from evalpages.model import addresses
from evalpages.model.attempts import FAILED, PASSED
from evalpages.model.digest import LENGTH_COLUMN, Judged, RunDigest
from evalpages.model.errors import EvalpagesError, Problem, suggestion
from evalpages.model.failure import Failure
from evalpages.model.review import ItemReview, Review
from evalpages.model.run_names import with_suite
from evalpages.model.settings import SiteSettings
from evalpages.model.text import shorten
from evalpages.model.withheld import hidden_id, text_hash
from evalpages.parsing.documents import parse_data, read_text
from evalpages.parsing.records import convert
from evalpages.store.review_files import lapse_if_overwritten
from evalpages.store.withholding import withhold_review

OUTDATED = "is about another answer than the run now has, so its verdict does not count"
LAPSED = "accepted other results than its run now has, so the acceptance has lapsed"


def reviewed_name(path: Path, root: Path) -> str:
    """A review file's path under the runs folder, without its ending."""
    return REVIEW_NAME.sub(r"\1", path.relative_to(root).as_posix())


def reviewed_run(name: str, by_name: dict[str, RunDigest]) -> RunDigest | None:
    """The run that a review of that name is about, if exactly one is.

    A review lies at the top of the runs folder under its run's id, or beside the run's file.
    """
    if name in by_name:
        return by_name[name]
    path = PurePosixPath(name)
    run = by_name.get(path.name)
    if run and PurePosixPath(run.file).parent == path.parent:
        return run
    # Where suites share an id, a review finds its run whichever of them has kept that id.
    found = set()
    for run in by_name.values():
        is_beside = PurePosixPath(run.file).parent == path.parent
        full_id = with_suite(run.own_id, run.suite)
        if name == full_id or (is_beside and path.name in (run.own_id, full_id)):
            found.add(run)
    return found.pop() if len(found) == 1 else None


def run_of_hidden_name(
    name: str, by_name: dict[str, RunDigest], masker: Masker
) -> RunDigest | None:
    """As `reviewed_run`, for a name of which masking or `publish` hides a part."""
    path = PurePosixPath(name)
    folder = PurePosixPath(masker.text(str(path.parent), "file name"))
    whole_hash, last_hash = text_hash(name), text_hash(path.name)
    names = {str(folder / path.name)}
    found = set()
    for run in by_name.values():
        if whole_hash in run.shown_names:
            names.add(run.shown_names[whole_hash])
        elif last_hash in run.shown_names and PurePosixPath(run.file).parent == folder:
            names.add(str(folder / addresses.run_slug(run.shown_names[last_hash])))
    for shown in names:
        found.add(reviewed_run(shown, by_name))
    found.discard(None)
    return found.pop() if len(found) == 1 else None


def runs_by_review_name(runs: list[RunDigest]) -> dict[str, RunDigest]:
    """The runs by every name that a review may use: an id, an earlier id or a page's name."""
    by_page_name = {}
    by_id = {}
    for run in runs:
        by_page_name[addresses.run_slug(run.id)] = run
        by_id[run.id] = run
    by_other_id = {}
    for name, run in runs_by_other_id(runs).items():
        by_other_id[name] = by_other_id[addresses.run_slug(name)] = run
    return by_other_id | by_page_name | by_id


def names_that_work(name: str, runs: list[RunDigest]) -> str:
    """For a review that is named after a file whose runs have other ids, a hint of their names."""
    names = []
    for run in runs:
        file = PurePosixPath(run.file)
        if name in (str(file), str(without_ending(file)), file.name, without_ending(file).name):
            own_name = f"{addresses.run_slug(run.id)}.review.yml"
            names.append(f"{own_name} for {run.facts.variant}" if run.facts.variant else own_name)
    if not names:
        return ""
    return f"; a review is named after a run and not its file, so call it {' or '.join(names)}"


def read_review(path: Path, run: RunDigest, masker: Masker, site: SiteSettings) -> None:
    """Give a run the review in that file."""
    review = masker.data(_parse_review(path, site.encoding))
    review.items = {id_in_run(item, run): note for item, note in review.items.items()}
    review.sample = [id_in_run(item, run) for item in review.sample]
    _check_items(review, run)
    withhold_review(review, run.failures, site.publish.text)
    run.review = review


def apply_review(run: RunDigest) -> None:
    """Lay the review's labels and explanations over a run that has had its corrections."""
    lapse_if_overwritten(run)
    lengths = run.values(LENGTH_COLUMN)
    for item, note in run.review.items.items():
        judge_passed = _first_grade(run.graded_at(item))
        if note.human_passed is not None and judge_passed is not None:
            length = lengths[run.positions[item]]
            run.judged[item] = Judged(note.human_passed, judge_passed, length)
        if item in run.failures:
            _lay_over(run.failures[item], note, run.judged.get(item))


def id_in_run(item: str, run: RunDigest) -> str:
    """The id that a reviewed item has in the run. A review may use a withheld or a former id."""
    names = (item, hidden_id(item))
    for name in names:
        if name in run.positions:
            return name
    for name in names:
        if name in run.facts.former_ids:
            return run.facts.former_ids[name]
    if item.startswith("item-"):  # written while `publish` hid the ids
        return next((own for own in run.ids if hidden_id(own) == item), item)
    return item


def _parse_review(path: Path, encoding: str | None) -> Review:
    text = read_text(path, encoding)
    if not text.strip():
        return Review()
    data = parse_data(text, path.suffix.lower())
    return convert(data or {}, Review)


def _check_items(review: Review, run: RunDigest) -> None:
    problems = []
    for item in review.items:
        if item not in run.positions:
            message = f"is not an item of this run{suggestion(item, run.ids)}"
            problems.append(Problem(message, where=f"items.{item}"))
    if problems:
        raise EvalpagesError(*problems)


def _first_grade(attempts: str) -> bool | None:
    """Whether the first graded attempt passed: that is the answer which a review labels."""
    for letter in attempts:
        if letter in (PASSED, FAILED):
            return letter == PASSED
    return None


def _lay_over(failure: Failure, note: ItemReview, judged: Judged | None) -> None:
    if note.explains:
        failure.note = note
    if note.what_went_wrong:
        failure.own_what = failure.what
        failure.what = shorten(note.what_went_wrong, WHAT_CHARS)
    was_failed_wrongly = judged is not None and judged.human and not judged.judge
    if note.layer:
        failure.layer, failure.layer_source, failure.evidence = note.layer, "stated", None
        failure.other_layers = ()
    elif was_failed_wrongly and failure.layer_source != "stated":
        failure.layer, failure.layer_source = "verification", "suggested"
        failure.evidence = HUMAN_DISAGREES
