"""MT-Bench: FastChat's single-answer judgments, such as `gpt-4_single.jsonl`."""

from collections import defaultdict
from collections.abc import Iterator

from evalpages.readers import data_frames, item_ids, score_scales, scorecards
from evalpages.readers.fields import Row, dig, finite, has_keys
from evalpages.readers.source import Source

_SCALE = {"min": 1, "max": 10, "better": "higher"}
_NO_RATING = -1  # the judge's call failed, or its answer held no rating
_NO_ANSWER = "$ERROR$"  # the model's call failed, and the judge rated this text all the same
# The benchmark's questions are numbered from 81, ten to a category.
_FIRST_QUESTION = 81
_PER_CATEGORY = 10
_CATEGORIES = (
    *("writing", "roleplay", "reasoning", "math"),
    *("coding", "extraction", "stem", "humanities"),
)


def matches(source: Source) -> bool:
    """Whether the rows are judgments of one answer each."""
    first = source.first_row
    if not has_keys(first, "question_id", "model", "judge", "judgment", "score", "turn"):
        return False
    return not data_frames.has_chosen_column(source, list(first))


def read(source: Source) -> Iterator[Row]:
    """A run for each model and judge."""
    by_run = defaultdict(list)
    for row in source.rows:
        by_run[row["model"], dig(row["judge"], 0) or row["judge"]].append(row)
    has_one_judge = len({judge for _, judge in by_run}) == 1
    for (model, judge), rows in by_run.items():
        results = [_result(row) for row in rows]
        run = scorecards.model_facts(model)
        if not has_one_judge:
            run["variant"] = item_ids.agent_variant(model, judge)
        yield run | {
            "suite": "mt-bench",
            "date": min(filter(None, (row.get("tstamp") for row in rows)), default=None),
            "judge": {"model": judge},
            "scores": score_scales.of_scorecards(results, lambda _: _SCALE),
            "results": results,
        }


def _result(row: Row) -> Row:
    card = scorecards.Scorecard()
    texts = _question_and_answer(row.get("user_prompt") or "")
    error = None
    if texts["output"] == _NO_ANSWER:
        error = f"The call to the model failed, and FastChat wrote {_NO_ANSWER} as its answer."
    elif finite(row["score"]) in (None, _NO_RATING):
        card.crash("of MT-Bench", f"no rating was found in its answer: {row['judgment']}")
    else:
        card.add("rating", row["score"], row["judgment"])
    question = row["question_id"]
    return {
        **card.outcome(error),
        **texts,
        "id": f"{question}-turn-{row['turn']}",
        "group": question,
        "tags": [f"turn {row['turn']}", _category(question)],
    }


def _category(question: object) -> str | None:
    if not isinstance(question, int):
        return None
    position = (question - _FIRST_QUESTION) // _PER_CATEGORY
    return _CATEGORIES[position] if 0 <= position < len(_CATEGORIES) else None


def _question_and_answer(prompt: str) -> Row:
    """The question and the answer, which only the judge's prompt has, under FastChat's headings."""
    if "<|The Start of Assistant A's Conversation with User|>" in prompt:
        talk = prompt.rpartition("<|The End of Assistant A's Conversation with User|>")[0]
        before, _, answer = talk.rpartition("### Assistant A:")
        question = before.rpartition("### User:")[2]
    else:
        talk = prompt.rpartition("[The End of Assistant's Answer]")[0]
        before, _, answer = talk.partition("[The Start of Assistant's Answer]")
        question = before.partition("[Question]")[2].partition("[The Start of Reference Answer]")[0]
    return {"input": question.strip(), "output": answer.strip()}
