"""A run completed from the settings: its suite, dataset, rubric, judge, step limit and costs.

`evalpages add` stores a run once it is completed and masked. Grading comes after that.
"""

from copy import deepcopy

from msgspec import structs

from evalpages.loading.grades.classifying import compare_classes
from evalpages.loading.grades.extraction import score_fields
from evalpages.loading.grades.pricing import estimate_costs
from evalpages.model.run import DEFAULT_SUITE, Item, Judge, Rubric, Run
from evalpages.model.settings import Dataset, Settings, SuiteSettings
from evalpages.parsing.faults import Faults
from evalpages.parsing.rubrics import check_rubric
from evalpages.parsing.values import key_of, with_plain_keys

# What a result takes from its item in the dataset, where it has none of its own.
_DATASET_FIELDS = [name for name in Item.__struct_fields__ if name not in ("id", "metadata")]
_BLANK_ITEM = Item(id="")  # an empty `expected_calls` is stated, and empty `tags` are not


def stated_suite(run: Run) -> str:
    """The suite that a run names, which may be a former name."""
    return run.suite or run.dataset or DEFAULT_SUITE


def complete(run: Run, settings: Settings) -> SuiteSettings:
    """Fill in what the run leaves to the settings, and return those of its suite.

    The run's own fields win.
    """
    run.suite = settings.current_name(stated_suite(run))
    definitions = settings.definitions(run.suite)
    suite = settings.suite(run.suite)
    if run.rubric:
        _check_own_rubric(run.rubric)
    else:
        run.rubric = deepcopy(definitions.rubric)
    _spell_criteria_as_the_rubric(run)
    run.judge = _merged_judge(run.judge, definitions.judge)
    if run.step_limit is None:
        run.step_limit = suite.step_limit
    _mark_step_limit(run)
    # A run stored by `add` was frozen with the dataset of its day.
    if definitions.dataset and not run.fingerprint:
        _apply_dataset(run, definitions.dataset)
    if definitions.dataset and suite.slices:
        _apply_slices(run, definitions.dataset, suite.slices)
    compare_classes(run)
    if not run.fingerprint:  # a stored run's answers are masked, and may no longer differ
        score_fields(run, suite)
    estimate_costs(run, settings.site.prices)
    return suite


def _check_own_rubric(rubric: Rubric) -> None:
    faults = Faults()
    for problem in check_rubric(rubric):
        faults.add("rubric", str(problem))
    faults.raise_problems()


def _spell_criteria_as_the_rubric(run: Run) -> None:
    if run.rubric is None:
        return
    spellings = {criterion.name.casefold(): criterion.name for criterion in run.rubric.criteria}
    for result in run.results:
        respelled = {}
        for name, points in result.criteria.items():
            respelled[spellings.get(name.casefold(), name)] = points
        result.criteria = respelled


def _merged_judge(own: Judge | None, default: Judge | None) -> Judge | None:
    """The judge of the settings, with whatever the run states of its own on top."""
    if default is None:
        return own
    merged = deepcopy(default)
    if own is not None:
        for name, value in structs.asdict(own).items():
            # A temperature of 0 is stated, though it equals False.
            is_stated = value is not None and value is not False and value != {}
            if is_stated:
                setattr(merged, name, value)
    return merged


def _mark_step_limit(run: Run) -> None:
    if not run.step_limit:
        return
    for result in run.results:
        if result.hit_limit is None and (result.steps or 0) >= run.step_limit:
            result.hit_limit = True


def _apply_slices(run: Run, dataset: Dataset, slices: list[str]) -> None:
    """Copy into each result the keys of its item's metadata that `slices` names.

    The rest of a dataset's metadata stays unpublished.
    """
    for result in run.results:
        item = dataset.items.get(result.id)
        if item is None:
            continue
        wanted = set(map(key_of, slices)) - with_plain_keys(result.metadata).keys()
        for label, value in item.metadata.items():
            if key_of(label) in wanted:
                result.metadata[label] = value


def _apply_dataset(run: Run, dataset: Dataset) -> None:
    """Fill in what results leave to their items in the dataset, and note the items not run."""
    ran = {result.id for result in run.results}
    if ran and ran.isdisjoint(dataset.items):
        return  # a default dataset that belongs to another suite
    run.dataset = run.dataset or dataset.name
    if not run.not_run:
        run.not_run = [item for item in dataset.items if item not in ran]
    for result in run.results:
        item = dataset.items.get(result.id)
        if item is None:
            continue
        for name in _DATASET_FIELDS:
            if getattr(result, name) == getattr(_BLANK_ITEM, name):
                setattr(result, name, getattr(item, name))
