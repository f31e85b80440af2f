"""lm-evaluation-harness: a summary and its samples files. A run is a task, or a group of them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalpages.model.errors import EvalpagesError
from evalpages.model.notices import Notice
from evalpages.model.scores import LONE_SCORE
from evalpages.parsing import values
from evalpages.readers import chat, file_notices, item_ids, score_scales, scorecards
from evalpages.readers.fields import (
    Row,
    branch_in,
    dig,
    finite,
    generation_settings,
    has_keys,
    one_or_all,
    paragraphs,
    present,
)
from evalpages.readers.remarks import Claim, Explanation, FileWarning, Output, Remarking
from evalpages.readers.source import Source

# As in the files' names, which have dashes for colons.
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?")
# For local files, `dataset_path` names only one of these loaders.
_LOADERS = ("json", "csv", "parquet", "text", "arrow")
# The placeholder that `--predict_only` writes.
_NO_METRIC = "bypass"
# For the metric `perplexity` a row holds this, where higher is better, and no perplexity.
_LOG_LIKELIHOOD = "log-likelihood"
# TruthfulQA's overlaps with the true answers are in percent, as are their leads over the false.
_PERCENT_METRIC = re.compile(r"(bleu|rouge[12L])_(?P<kind>max|diff)")

_Tasks = dict[str, list[str]]
"""A run's tasks, each with the subgroups that lead to it and its own name. A lone task has none."""


class _Scorer(NamedTuple):
    """A metric, on the answer as one filter extracted it."""

    metric: str
    filter: str

    def __str__(self) -> str:
        return f"{self.metric},{self.filter}"


def matches(source: Source) -> bool:
    """Whether the file is a summary, or a samples file that `read` will explain."""
    return has_keys(source.mapping, "results", "configs", "n-shot") or _is_samples(source)


def _is_samples(source: Source) -> bool:
    return has_keys(source.first_row, "doc_id", "doc", "resps", "filtered_resps")


def read(source: Source) -> Output:
    """A run for each outermost group or lone task. One without samples is incomplete."""
    if _is_samples(source):
        raise EvalpagesError(
            "holds lm-eval samples, which name neither task nor model; keep it beside the "
            "results file that has the same timestamp in its name"
        )
    summary = source.mapping
    samples = dict(summary.get("samples") or {})
    samples |= yield from _samples_files(source)
    suites = _suites(summary)
    empty = [suite for suite in suites if samples.keys().isdisjoint(suites[suite])]
    if len(empty) == len(suites):
        raise EvalpagesError(
            "is an lm-eval summary without its samples, so it has no items; run lm-eval with "
            "--log_samples, and keep the samples_<task>_<timestamp> files beside it"
        )
    for suite, tasks in suites.items():
        if suite in empty:
            yield from _run_without_samples(source, suite, tasks)
        else:
            yield from _run(source, suite, tasks, samples)


def _run_without_samples(source: Source, suite: str, tasks: _Tasks) -> Output:
    """An empty, incomplete run for a suite that has no samples file.

    Were it left out, the suite would go unchecked, or be judged by an older run.
    """
    text = (
        f"{suite} has no samples file beside its results file, so it has no items. Put the file "
        "back or, if you dropped the task, give its suite `retired: true` in the settings."
    )
    yield FileWarning(text)
    facts = _run_facts(source.mapping, suite, min(tasks))
    yield facts | {"notices": [Notice("missing_results", text)], "results": []}


def _samples_files(source: Source) -> Remarking[dict[str, Source]]:
    """The samples files by task. One folder holds many runs, whose files share only a timestamp."""
    timestamps = _TIMESTAMP.findall(source.path.name)
    if not timestamps:
        return {}
    timestamp = timestamps[-1]
    files = {}
    pattern = f"samples_*_{timestamp}.json*"
    yield Claim(pattern)
    for file in source.neighbours(pattern):
        if file.suffix in (".json", ".jsonl"):
            task, _, _ = file.path.name.removeprefix("samples_").rpartition(f"_{timestamp}")
            files[task] = file
    return files


def _suites(summary: Row) -> dict[str, _Tasks]:
    """Each outermost group or lone task, with its tasks."""
    members = summary.get("group_subtasks") or {}
    parents = {}
    for group, tasks in members.items():
        for task in tasks:
            parents[task] = group
    suites: dict[str, _Tasks] = defaultdict(dict)
    for task in sorted(summary["results"]):
        if members.get(task) or task not in summary["configs"]:
            continue
        lineage = [task]
        while lineage[0] in parents and parents[lineage[0]] not in lineage:
            lineage.insert(0, parents[lineage[0]])
        suites[lineage[0]][task] = lineage[1:]
    return suites


def _run(source: Source, suite: str, tasks: _Tasks, samples: Row) -> Output:
    summary = source.mapping
    wanted = source.suite_settings(suite).scorer
    sampled = [task for task in tasks if task in samples]
    results: list[Row] = []
    scorers: list[str] = []
    by_tool: dict[str, Row] = {}
    headline_notices: list[Notice] = []
    left_out: dict[str, None] = {}
    for task in sampled:
        rows = samples.pop(task)  # so that one file's rows are in memory at a time
        if isinstance(rows, Source):
            rows = rows.rows
        scorer = _chosen_scorer(summary, task, rows, wanted)
        by_tool |= _stated_scores(summary, task, scorer)
        if str(scorer) not in scorers:
            scorers.append(str(scorer))
        task_results = list(_results(summary, task, rows, scorer))
        headline_notices += _headline_notices(summary, task, scorer, task_results)
        left_out |= dict.fromkeys(_whole_task_metrics(summary, task, rows))
        for result in task_results:
            if tasks[task]:
                result |= {"id": f"{task}/{result['id']}", "tags": tasks[task]}
            results.append(result)
    yield Explanation(f"the verdict of {suite} is the metric {' and '.join(scorers)}")

    notices = _coverage_notices(summary, tasks, len(sampled), len(results))
    scores = [result["score"] for result in results if result["score"] is not None]
    has_named_scores = any(present(result["scores"]) for result in results)
    if results and not scores and not has_named_scores:
        text = "The metric is no verdict on single documents; `scorer` picks another."
        notices.append(Notice("note", text))
    elif set(scores) <= {0, 1}:
        _mark_right_and_wrong(results)
    if left_out and (scores or has_named_scores):
        text = f"Left out, for want of a number for each document: {', '.join(left_out)}."
        notices.append(Notice("note", text))
    # One task is example enough, and one that contradicts the reading comes first.
    headline_notices.sort(key=lambda notice: notice.kind != "contradicts_totals")
    notices += headline_notices[:1]

    yield _run_facts(summary, suite, sampled[0]) | {
        "notices": notices,
        "scores": score_scales.of_graded_results(results, by_tool, lone_name=scorer.metric),
        "results": results,
    }


def _headline_notices(summary: Row, task: str, chosen: _Scorer, results: list[Row]) -> list[Notice]:
    """A notice where a task's stated figure is not its rows' mean.

    Each task is checked alone, since a group may weigh its tasks in any way.
    """
    scores = [result["score"] for result in results if result["score"] is not None]
    if not all(0 <= score <= 1 for score in scores):
        return []
    aggregation = _metric_entry(summary, task, chosen.metric).get("aggregation")
    other_method = None
    if aggregation != "mean" and (aggregation or not set(scores) <= {0, 1}):
        other_method = "lm-eval merged the documents by a rule other than their mean."
    stated = dig(summary, "results", task, str(chosen))
    notices = file_notices.rate_disagrees(stated, scores, other_method)
    if notices and len(summary["configs"]) > 1:
        notices[0].text += f" These are the figures of the task {task}."
    return notices


def _whole_task_metrics(summary: Row, task: str, rows: list[Row]) -> list[str]:
    """The metrics, such as a corpus's BLEU, for which a row holds only the raw material."""
    metrics = []
    for scorer in _scorers(summary, task):
        value = dig(rows, 0, scorer.metric)
        if isinstance(value, list | dict) and _number(value) is None:
            metrics.append(scorer.metric)
    return metrics


def _number(value: Any) -> float | None:
    """A document's score. A list of checks, as IFEval has, gives the share that held."""
    if isinstance(value, list) and value and all(isinstance(each, bool) for each in value):
        return sum(value) / len(value)
    return finite(value)


def _run_facts(summary: Row, suite: str, first_task: str) -> Row:
    config = summary["configs"][first_task]
    few_shot = present({"num_fewshot": dig(summary, "n-shot", first_task)})
    model = _model(summary)
    return {
        "date": summary.get("date"),
        "suite": suite,
        "variant": model,
        "variant_derived": bool(model),
        "branch": branch_in(dig(config, "metadata")),
        "model": model,
        "dataset": _dataset(config),
        "settings": generation_settings(dig(config, "generation_kwargs")) | few_shot,
    }


def _mark_right_and_wrong(results: list[Row]) -> None:
    """Turn a metric of 0 or 1, such as `acc`, into the verdict that lm-eval means by it."""
    for result in results:
        if result["score"] is not None:
            result["passed"] = result["score"] == 1


def _model(summary: Row) -> Any:
    arguments = dig(summary, "config", "model_args")
    if isinstance(arguments, str):
        arguments = dict(re.findall(r"(\w+)=([^,]*)", arguments))
    from_arguments = dig(arguments, "pretrained") or dig(arguments, "model")
    name = summary.get("model_name") or from_arguments or dig(summary, "config", "model")
    return item_ids.without_home(name)


def _dataset(config: Any) -> Any:
    path = dig(config, "dataset_path")
    if path in _LOADERS:
        return None
    return item_ids.without_home(path)


def _coverage_notices(summary: Row, tasks: _Tasks, sampled: int, found: int) -> list[Notice]:
    stated = 0.0
    for task in tasks:
        # Unlike `original`, this count allows for --limit.
        stated += finite(dig(summary, "n-samples", task, "effective")) or 0
    notices = file_notices.count_disagrees("documents", stated or None, found)
    if sampled < len(tasks):
        text = f"Only {sampled} of the group's {len(tasks)} tasks have a samples file."
        notices.append(Notice("missing_results", text))
    return notices


def _scorers(summary: Row, task: str) -> list[_Scorer]:
    scorers = []
    for key in summary["results"][task]:
        metric, comma, filter_name = key.partition(",")
        if comma and "_stderr," not in key:
            scorers.append(_Scorer(metric, filter_name))
    return scorers


def _is_grade(summary: Row, task: str, metric: str) -> bool:
    """Whether a higher number is a better answer, so that it can give a verdict."""
    return _higher_is_better(summary, task, metric) is not False and metric != _NO_METRIC


def _score_name(summary: Row, task: str, scorer: _Scorer, chosen: _Scorer) -> str:
    if scorer == chosen and _is_grade(summary, task, scorer.metric):
        return LONE_SCORE
    name = scorer.metric
    if _is_log_likelihood(summary, task, scorer.metric):
        name = _LOG_LIKELIHOOD
    if len({each.filter for each in _scorers(summary, task)}) > 1:
        return f"{name},{scorer.filter}"
    return name


def _metric_entry(summary: Row, task: str, metric: str) -> Row:
    """What the task's configuration says of a metric."""
    entries: list[Row] = dig(summary, "configs", task, "metric_list") or []
    return next((entry for entry in entries if entry.get("metric") == metric), {})


def _higher_is_better(summary: Row, task: str, metric: str) -> Any:
    """Whether higher is better for a metric, or None where the file does not say.

    Older summaries say it only in the configuration.
    """
    stated = dig(summary, "higher_is_better", task, metric)
    if stated is None:
        return _metric_entry(summary, task, metric).get("higher_is_better")
    return stated


def _is_log_likelihood(summary: Row, task: str, metric: str) -> bool:
    aggregation = _metric_entry(summary, task, metric).get("aggregation") or metric
    return bool(aggregation == "perplexity")


def _stated_scores(summary: Row, task: str, chosen: _Scorer) -> dict[str, Row]:
    """Each score's direction and, where lm-eval fixes one, its scale."""
    by_name = {}
    for scorer in _scorers(summary, task):
        known: Row = {}
        higher_is_better = _higher_is_better(summary, task, scorer.metric)
        if higher_is_better or _is_log_likelihood(summary, task, scorer.metric):
            known["better"] = "higher"
        elif higher_is_better is False:
            known["better"] = "lower"
        in_percent = _PERCENT_METRIC.fullmatch(scorer.metric)
        if in_percent:
            known |= {"min": -100 if in_percent["kind"] == "diff" else 0, "max": 100}
        by_name[_score_name(summary, task, scorer, chosen)] = known
    return by_name


def _chosen_scorer(summary: Row, task: str, rows: list[Row], wanted: str | None) -> _Scorer:
    scorers = _scorers(summary, task)
    if not scorers:
        raise ValueError("a task has no metrics")
    if wanted:
        for scorer in scorers:
            if wanted.replace(", ", ",") in (str(scorer), scorer.metric):
                return scorer
        raise scorecards.unknown_scorer(wanted, [repr(str(scorer)) for scorer in scorers])
    for scorer in scorers:
        is_per_document = _number(dig(rows, 0, scorer.metric)) is not None
        if is_per_document and _is_grade(summary, task, scorer.metric):
            return scorer
    return scorers[0]


def _documents(rows: list[Row], filters: list[str]) -> dict[int, dict[str, Row]]:
    """Each document's rows, by filter."""
    documents: dict[int, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        by_filter = documents[values.count(row["doc_id"])]
        # Older rows do not name their filter, but come in order.
        position = min(len(by_filter), len(filters) - 1)
        by_filter[row.get("filter") or filters[position]] = row
    return documents


def _results(summary: Row, task: str, rows: list[Row], chosen: _Scorer) -> Iterator[Row]:
    scorers = _scorers(summary, task)
    filters = list(dict.fromkeys(scorer.filter for scorer in scorers))
    names = {scorer: _score_name(summary, task, scorer, chosen) for scorer in scorers}
    for doc_id, by_filter in sorted(_documents(rows, filters).items()):
        row = by_filter.get(chosen.filter) or next(iter(by_filter.values()))
        result: Row = {"id": doc_id, "score": None, "scores": {}}
        result |= _sample_texts(row, summary["configs"][task], chosen.metric)
        for scorer in scorers:
            number = _number(dig(by_filter, scorer.filter, scorer.metric))
            if scorer == chosen and names[scorer] == LONE_SCORE:
                result["score"] = number
            elif scorer.metric != _NO_METRIC:
                result["scores"][names[scorer]] = number
        if result["score"] == 0:
            result["reason"] = f"The answer scored 0 on {str(chosen).removesuffix(',none')}."
        yield result


# What one row of a samples file asked and answered


# What datasets usually call the question, for tasks whose prompt is code and not a template.
_QUESTION_KEYS = ("question", "query", "problem", "prompt", "input")
# Other metrics weigh the choices in ways that the row does not show.
_METRICS_WITH_A_CHOICE = ("acc", "acc_norm")


def _sample_texts(row: Row, config: Any, metric: str) -> Row:
    """The input, expected answer, output and trace of a generated or a chosen answer."""
    requests = _requests(row)
    prompt = one_or_all(dig(requests, 0, 0))
    question = _question(row.get("doc"), dig(config, "doc_to_text"))
    if isinstance(dig(requests, 0, 1), str):  # a continuation to weigh
        result = _choice_texts(row, requests, question, metric)
        return result | {"trace": chat.exchange(prompt, None)}
    answer = chat.text_of(one_or_all(dig(row, "resps", 0)))
    result = {
        "input": question,
        "expected": row.get("target"),
        "output": answer,
        "trace": chat.exchange(prompt, answer),
    }
    extracted = chat.text_of(one_or_all(dig(row, "filtered_resps", 0)))
    if extracted != answer:
        result["metadata"] = present({"extracted answer": extracted})
    return result


def _requests(row: Row) -> list[Any]:
    """A row's requests as lists.

    Files have numbered mappings, and a dump from the API has lists.
    """
    arguments = row.get("arguments") or []
    if isinstance(arguments, dict):
        return [list(request.values()) for request in arguments.values()]
    return list(arguments)


def _question(doc: Any, template: Any) -> str:
    """The document's fields that the prompt uses. The whole document holds the answer too."""
    if not isinstance(doc, dict):
        return chat.text_of(doc)
    keys = _question_keys(doc, str(template))
    if len(keys) == 1:
        return paragraphs(chat.text_of(doc[keys[0]]), dig(doc, "options"))
    lines = []
    for key in keys or doc:
        lines.append(f"{key}: {chat.text_of(doc[key])}")
    return "\n".join(lines)


def _question_keys(doc: Row, template: str) -> list[str]:
    names = [template]  # a template may be just a field's name
    for expression in re.findall(r"\{\{([^{}]*)\}\}", template):
        names += re.findall(r"\w+", expression)
    used = [name for name in dict.fromkeys(names) if name in doc]
    if used:
        return used
    for key in doc:
        if str(key).lower() in _QUESTION_KEYS:
            return [key]
    return []


def _choice_texts(row: Row, requests: list[Any], question: str, metric: str) -> Row:
    # Winogrande and its like vary the context, and keep the continuation.
    continuation_varies = len({request[1] for request in requests}) > 1
    choices = []
    for context, continuation, *_ in requests:
        if continuation_varies:
            choices.append(values.text(continuation).strip())
        else:
            choices.append(values.text(context).strip())
    target = values.text(row.get("target")).strip()
    if len(choices) == 1:
        return {"input": question, "expected": target}

    lines = []
    for position, choice in enumerate(choices):
        lines.append(f"{position}: {choice}")
    result = {"input": paragraphs(question, "\n".join(lines)), "expected": target}
    is_position = target.isdecimal() and int(target) < len(lines) and target not in choices
    if is_position and continuation_varies:
        result["expected"] = lines[int(target)]
    if metric in _METRICS_WITH_A_CHOICE and len(row["filtered_resps"]) == len(choices):
        per_character = metric == "acc_norm" and continuation_varies
        result["output"] = lines[_likeliest(row["filtered_resps"], choices, per_character)]
    return result


def _likeliest(responses: list[Any], choices: list[str], per_character: bool) -> int:
    """The position of the choice with the highest log-likelihood."""
    likelihoods = []
    for response, choice in zip(responses, choices, strict=True):
        likelihood = float(response[0])
        if per_character:
            likelihood /= max(len(choice), 1)
        likelihoods.append(likelihood)
    return likelihoods.index(max(likelihoods))
