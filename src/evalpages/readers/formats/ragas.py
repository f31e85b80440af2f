"""RAGAS: `result.to_pandas()` saved as CSV or JSON, or its rows under a key of the user's."""

import re

from evalpages.model.errors import EvalpagesError
from evalpages.parsing.sheets import UNNAMED
from evalpages.readers import data_frames, file_notices, score_scales, scorecards
from evalpages.readers.data_frames import first_filled
from evalpages.readers.fields import Row, dig, item_labels
from evalpages.readers.remarks import Output
from evalpages.readers.source import Source
from evalpages.readers.table import vocabulary
from evalpages.readers.table.run_facts import run_facts

# The built-in metrics that lie from 0 to 1. A mode may follow: `factual_correctness(mode=f1)`.
_METRIC = re.compile(
    r"(faithfulness(_with_hhem)?|answer_(relevancy|correctness|similarity|accuracy)"
    r"|((non_)?llm_|id_based_)?context_(precision|recall)(_with(out)?_reference)?"
    r"|context_(entity_recall|utilization|relevancy|relevance)|factual_correctness"
    r"|semantic_similarity|noise_sensitivity\w*|response_groundedness|topic_adherence"
    r"|nv_(accuracy|context_relevance|response_groundedness)|agent_goal_accuracy"
    r"|tool_call_(accuracy|f1)|(bleu|rouge|chrf|summary)_score|string_present"
    r"|non_llm_string_similarity)(\(.*\))?"
)
# Built in too, but no sign that a file is RAGAS's. A rubric of the user's own may run either way.
_OTHER_MERITS = (
    *("multi_modal_faithfulness", "multi_modal_relevance"),
    *("rubrics_score_with_reference", "rubrics_score_without_reference", "data_compare_score"),
    *("llm_sql_equivalence_with_reference", "sql_semantic_equivalence", "quoted_spans_alignment"),
)
# Each field's column since version 0.2, and before.
_INPUT = ("user_input", "question")
_OUTPUT = ("response", "answer")
_EXPECTED = ("reference", "ground_truth", "ground_truths")
_CONTEXTS = ("retrieved_contexts", "contexts")
_IDS = ("id", "question_id")
_INDEX = ("", UNNAMED.format(1), "Unnamed: 0", "index")
_UNREAD = ("reference_contexts", "retrieved_context_ids", "reference_context_ids", "rubrics")
_NO_SCORES = {*_INPUT, *_OUTPUT, *_EXPECTED, *_CONTEXTS, *_IDS, *_INDEX, *_UNREAD, "category"}


def matches(source: Source) -> bool:
    """Whether the rows have RAGAS's metrics, and nothing that makes them a home-made table."""
    key = _key_of_rows(source)
    names = list(map(str, source.mapping[key][0])) if key else data_frames.labels(source)
    others = [name for name in names if not _METRIC.fullmatch(name)]
    if len(others) == len(names):
        return False
    has_fields = "user_input" in others or not set(others).isdisjoint(_CONTEXTS)
    if not has_fields and not set(others) <= set(_INDEX):
        return False
    # A verdict, a model or a strategy beside them is the user's, and the table reader knows those.
    for name in set(others) - _NO_SCORES:
        if vocabulary.field_of(name) or vocabulary.names_setting(name):
            return False
    return not data_frames.has_chosen_column(source, names)


def _key_of_rows(source: Source) -> str | None:
    """The key of the file's only list of rows with metrics."""
    keys = []
    for key, value in source.mapping.items():
        first = dig(value, 0)
        if isinstance(first, dict) and any(_METRIC.fullmatch(str(name)) for name in first):
            keys.append(key)
    return keys[0] if len(keys) == 1 else None


def read(source: Source) -> Output:
    """The file's one run, which has scores and no verdicts."""
    key = _key_of_rows(source)
    facts = {}
    if key:
        rows = source.mapping[key]
        facts = run_facts({name: each for name, each in source.mapping.items() if name != key})
    else:
        rows = data_frames.rows(source)
    results = [_result(row) for row in rows]
    if len(results) == 1 and results[0]["input"] is None:
        raise EvalpagesError(
            "holds one row of RAGAS scores and no question, so these seem to be averages; "
            "save `result.to_pandas()`, which has a row for each item"
        )
    yield from data_frames.name_items(results)
    names = [name for name in rows[0] if _METRIC.fullmatch(name)]
    metrics = []
    for row in rows:
        metrics.append({name: row.get(name) for name in names})
    run = {"suite": facts.get("dataset") or source.folder_suite} | facts
    yield run | {
        "scores": score_scales.of_scorecards(results, _scale),
        "notices": file_notices.empty_cells_notices(metrics),
        "results": results,
    }


def _result(row: Row) -> Row:
    card = scorecards.Scorecard()
    for name, value in row.items():
        if name not in _NO_SCORES:
            card.add(name, value)
    return card.outcome() | {
        "id": first_filled(row, *_IDS),
        "input": data_frames.unpacked(first_filled(row, *_INPUT)),
        "output": first_filled(row, *_OUTPUT),
        "expected": first_filled(row, *_EXPECTED),
        "contexts": data_frames.passages(first_filled(row, *_CONTEXTS)),
        **item_labels(row),
    }


def _scale(name: str) -> Row | None:
    if name.startswith("noise_sensitivity"):
        return score_scales.SHARE_OF_HARM
    if _METRIC.fullmatch(name):
        return score_scales.SHARE
    if name in _OTHER_MERITS:
        return score_scales.HIGHER
    return None
