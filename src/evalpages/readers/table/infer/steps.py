"""Works out a table's plan. `infer` lists the steps in order, and is the place to start.

Every role that a column has is given in one of these steps, once. The names that they look for are
in `vocabulary`. A guess that can change a number is confirmed by the cells, or becomes one of the
`questions`.
"""

from evalpages.model.errors import EvalpagesError
from evalpages.model.run import Rubric
from evalpages.model.settings import SuiteSettings
from evalpages.readers.source import Source
from evalpages.readers.table.infer.classes import (
    compare_classes,
    take_classes,
    take_classified_text,
)
from evalpages.readers.table.infer.draft import PlanDraft
from evalpages.readers.table.infer.items import require_items, take_id, tell_items_apart
from evalpages.readers.table.infer.named_fields import (
    follow_settings,
    keep_the_rest_as_metadata,
    take_named_fields,
    take_reasons,
)
from evalpages.readers.table.infer.preferences import count_questions_once, take_preferences
from evalpages.readers.table.infer.runs import take_runs
from evalpages.readers.table.infer.scores import (
    require_grades,
    take_criteria,
    take_json_answers,
    take_named_scores,
)
from evalpages.readers.table.infer.units import take_units
from evalpages.readers.table.infer.verdict import (
    take_errors,
    take_outcome_words,
    take_verdict_and_score,
)
from evalpages.readers.table.plan import Plan
from evalpages.readers.table.table import Table


def infer(
    table: Table, source: Source, suite: str, settings: SuiteSettings, rubric: Rubric | None
) -> Plan:
    """The plan for one suite's table. Raises EvalpagesError where the user must choose."""
    draft = PlanDraft(table, settings)
    follow_settings(draft, source, suite)
    take_preferences(draft)
    if not draft.plan.preferences:
        take_classes(draft)
    take_outcome_words(draft, settings.outcomes | source.rule.outcomes)
    take_named_fields(draft)
    take_reasons(draft)
    take_verdict_and_score(draft)
    compare_classes(draft)
    take_errors(draft)
    take_id(draft)
    if draft.plan.preferences:
        count_questions_once(draft)
    take_classified_text(draft)
    if draft.problems:
        raise EvalpagesError(*draft.problems)
    take_criteria(draft, rubric)
    take_named_scores(draft)
    take_json_answers(draft)
    require_grades(draft)
    take_runs(draft)
    # A dataset finds its results by their ids as they are.
    if source.settings.definitions(source.rule.suite or suite).dataset is None:
        tell_items_apart(draft)
    require_items(draft)
    take_units(draft)
    keep_the_rest_as_metadata(draft)
    return draft.plan
