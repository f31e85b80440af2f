"""The figures that an offline run cannot measure. All of them are made up, repeatably."""

import json
from random import Random
from typing import Any, NamedTuple

from agent import Episode
from judge import Grade

CHARS_PER_TOKEN = 4
TOOL_DEFINITION_TOKENS = 600
CALL_TOKENS = 30


class Model(NamedTuple):
    input_usd_per_million: float
    output_usd_per_million: float
    seconds_per_step: float


MODELS = {"example-small": Model(2, 10, 0.6), "example-large": Model(3, 15, 0.9)}


def usage(episode: Episode, model_name: str, chance: Random) -> dict[str, Any]:
    """Tokens from the trace's length: each step reads all that came before it."""
    model = MODELS[model_name]
    sizes = [len(json.dumps(turn)) // CHARS_PER_TOKEN for turn in episode.trace]
    read = sum(TOOL_DEFINITION_TOKENS + sum(sizes[: 2 + step]) for step in range(episode.steps))
    written = CALL_TOKENS * episode.steps + len(episode.answer or "") // CHARS_PER_TOKEN
    cost = read * model.input_usd_per_million + written * model.output_usd_per_million
    delays = sum(0.6 + 1.5 * chance.random() ** 3 for _ in range(episode.steps))
    return {
        "input_tokens": read,
        "output_tokens": written,
        "cost_usd": round(cost / 1e6, 6),
        "latency_s": round(delays * model.seconds_per_step, 2),
    }


def human_label(answer: str, judged_a_pass: bool) -> bool:
    """A pretend person, who differs from the judge on two kinds of close call."""
    if "Some exposure" in answer:
        return True
    rests_on_a_list = any(line.count(", ") > 6 for line in answer.splitlines())
    return judged_a_pass and not rests_on_a_list


def swap(grade: Grade, rival: Grade, chance: Random) -> list[str]:
    """The slot that wins when this answer is shown first, and when its rival is."""
    if grade.total != rival.total:
        return ["first", "second"] if grade.total > rival.total else ["second", "first"]
    draw = chance.random()
    slot = "first" if draw < 0.08 else "second" if draw < 0.12 else "tie"
    return [slot, slot]
