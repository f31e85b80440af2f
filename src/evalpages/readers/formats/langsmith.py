"""LangSmith: an experiment's CSV download, or the SDK's table of it saved with pandas."""

from collections import defaultdict

from evalpages.parsing.sheets import UNNAMED
from evalpages.readers import data_frames, file_notices, score_scales, scorecards
from evalpages.readers.data_frames import filled, sole_value, under, unpacked
from evalpages.readers.fields import Row, present, recorded
from evalpages.readers.remarks import Output
from evalpages.readers.source import Source

# The download's own columns. Each of the others is a feedback key.
_DOWNLOAD_COLUMNS = {
    UNNAMED.format(1),
    *("id", "inputs", "reference_outputs", "outputs", "run", "status", "error", "latency"),
    *("tokens", "total_cost", "session_name", "session_id", "repetition", "metadata"),
}
# The keys of openevals whose names do not say that higher is better.
_MERITS = (
    *("trajectory_strict_match", "trajectory_unordered_match", "trajectory_subset"),
    *("trajectory_superset", "pyright_succeeded", "mypy_succeeded", "execution_succeeded"),
)
# In openevals 1 is the best of these, and in LangChain's evaluators and many people's own it is 0.
_TWO_WAYS = ("levenshtein_distance", "hallucination")
_SCALES: dict[str, Row] = {
    **dict.fromkeys(_MERITS, score_scales.SHARE),
    **dict.fromkeys(_TWO_WAYS, score_scales.UNKNOWN_DIRECTION),
}


def matches(source: Source) -> bool:
    """Whether the columns are those of the download or of the SDK's table."""
    names = data_frames.labels(source)
    is_download = {"id", "inputs", "reference_outputs", "outputs"} <= set(names)
    is_table = "execution_time" in names and any(name.startswith("feedback.") for name in names)
    return (is_download or is_table) and not data_frames.has_chosen_column(source, names)


def read(source: Source) -> Output:
    """A run for each experiment, with feedback as scores."""
    by_experiment = defaultdict(list)
    for row in data_frames.rows(source):
        by_experiment[filled(row.get("session_name"))].append(row)
    for experiment, rows in by_experiment.items():
        results = [_result(row) for row in rows]
        yield from data_frames.name_items(results)
        notices = file_notices.empty_cells_notices(map(_feedback, rows))
        if any(row.get("status") == "pending" for row in rows):
            notices += file_notices.unfinished("was exported before it ended")
        yield {
            "suite": source.folder_suite,
            "title": experiment,
            # Every experiment has a new name, so as a variant it would never have a baseline.
            "variant": experiment if len(by_experiment) > 1 else None,
            "scores": score_scales.of_scorecards(results, _SCALES.get),
            "notices": notices,
            "results": results,
        }


def _feedback(row: Row) -> Row:
    is_download = "reference_outputs" in row
    found = {}
    for name, value in row.items():
        if name.startswith("feedback.") or (is_download and name not in _DOWNLOAD_COLUMNS):
            found[name.removeprefix("feedback.")] = value
    return found


def _result(row: Row) -> Row:
    card = scorecards.Scorecard()
    for name, value in _feedback(row).items():
        card.add(name, value)
    error = filled(row.get("error"))
    if row.get("status") == "error":
        error = error or "The run ended in an error."
    card.labels |= present({"tokens": recorded(row.get("tokens"))})
    return card.outcome(error) | {
        "input": sole_value(unpacked(row.get("inputs")) or under(row, "inputs.", "input.")),
        "output": sole_value(unpacked(row.get("outputs")) or under(row, "outputs.")),
        "expected": sole_value(unpacked(row.get("reference_outputs")) or under(row, "reference.")),
        "latency_s": recorded(row.get("latency") or row.get("execution_time")),
        "cost_usd": recorded(row.get("total_cost")),
    }
