"""EvalPlus: the `eval_results.json` beside a file of samples."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from evalpages.model.notices import Notice
from evalpages.parsing import dates
from evalpages.readers import file_notices, score_scales, scorecards
from evalpages.readers.fields import Row, dig, has_keys, paragraphs
from evalpages.readers.source import Source, is_generic

# Each status in today's spelling, and in that of versions before 0.2.1.
_PASSES = ("pass", "success")
_FAILURES = ("fail", "failed", "timeout", "timed out")
_SHOWN_INPUTS = 3  # a solution can fail a thousand tests
# What EvalPlus and its examples add to a model's name in the name of a file.
_USUAL_WORDS = re.compile(r"[._-]?(eval_results|sanitized|samples)")


def matches(source: Source) -> bool:
    """Whether `eval` maps tasks to their results on the base tests."""
    tasks = source.mapping.get("eval")
    if not isinstance(tasks, dict):
        return False
    first = next(iter(tasks.values()), None)
    return has_keys(first, "nfiles", "base") or has_keys(dig(first, 0), "base_status")


def read(source: Source) -> Iterator[Row]:
    """The file's one run, with an attempt for each sample."""
    tasks = source.mapping["eval"]
    samples = []
    for task, entry in tasks.items():
        samples += [sample | {"task_id": task} for sample in _samples(entry)]
    has_plus = any(sample.get("plus_status") for sample in samples)
    results = [_result(sample, has_plus) for sample in samples]
    # The base tests alone are an easier benchmark, so they have a history of their own.
    benchmark = results[0]["id"].partition("/")[0].lower()
    suite = f"{benchmark}-plus" if has_plus else benchmark
    variant = _variant(source)
    yield {
        "suite": suite,
        "variant": variant,
        "variant_derived": bool(variant),
        "date": source.mapping.get("date"),
        "scores": score_scales.of_scorecards(results, lambda _: score_scales.SHARE),
        "notices": _notices(source.mapping, results, "plus" if has_plus else "base"),
        "results": results,
    }


def _notices(report: Row, results: list[Row], tests: str) -> list[Notice]:
    stated = dig(report, "pass_at_k", tests, "pass@1")
    # EvalPlus counts a sample of unknown status as a failure.
    passes = [(result["id"], float(bool(result["passed"]))) for result in results]
    return file_notices.rate_disagrees(stated, file_notices.item_means(passes))


def _variant(source: Source) -> str | None:
    stem = source.path.name.rpartition(".json")[0]
    name = dates.without_date(_USUAL_WORDS.sub("", stem))
    return None if is_generic(name) else name


def _samples(entry: Any) -> list[Row]:
    if isinstance(entry, list):
        return entry
    samples = []
    for base, plus in zip_longest(entry["base"], entry.get("plus") or ()):
        samples.append({"base_status": dig(base, 0), "plus_status": dig(plus, 0)})
    return samples


def _result(sample: Row, has_plus: bool) -> Row:
    result = {"id": sample["task_id"], "output": sample.get("solution")}
    scores = {}
    failures = []
    for tests in ("base", "plus") if has_plus else ("base",):
        status = sample.get(f"{tests}_status")
        if status in _FAILURES:
            inputs = (sample.get(f"{tests}_fail_tests") or [])[:_SHOWN_INPUTS]
            failures.append(f"The {tests} tests: {status}.")
            if inputs:
                failures.append(f"Failing inputs include {inputs}")
        elif status not in _PASSES and not failures:
            return result | scorecards.grader_error(f"The {tests} tests have no known status.")
        # As in EvalPlus, `plus` needs the base tests too.
        scores[tests] = float(not failures)
    return result | {"passed": not failures, "scores": scores, "reason": paragraphs(*failures)}
