"""Write a simulated eval history in the native format, for benchmarks.

    python make_history.py RUNS ITEMS OUT_DIR [--seed N]

Each result holds about 1 KB of text that compresses like prose. About 85% pass,
6% of items flip between runs, and 8% of items break for good two thirds of the
way through, with a tool timeout. `--extra 1` gives the same runs plus one more.
`--trace-kb 200` adds an agent's trace of that size to each result.
`--scores 5` adds that many scores, the first of which falls when the items break.
`--classes 200` makes each answer one of that many classes; `--unclassed` says that they are none.
`--same-answers 0.9` repeats nine answers in ten from the night before, as at temperature 0.
Standard library only.
"""

import argparse
import json
import random
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from pydoc_data.topics import topics

WORDS = re.findall(r"[A-Za-z]{2,}", " ".join(topics.values()))
FRAGMENTS = [" ".join(WORDS[i : i + 3]) for i in range(len(WORDS) - 3)]
START = datetime(2025, 1, 1, 3, tzinfo=UTC)
DAYS_AFTER_START = 365  # a longer history begins earlier, so that no run is dated in the future
STEP_LIMIT = 12
BREAK_REASON = "Tool read_file timed out after {n} s"
REASONS = [
    "Expected a strong match but the report says a weak one",
    "Context length exceeded: {n}000 tokens",
    "The report names a skill that is not in the resume",
]


def prose(rng: random.Random, words: int) -> str:
    return " ".join(rng.choices(FRAGMENTS, k=words // 3)).capitalize() + "."


def answer(rng: random.Random) -> str:
    points = "".join(f"{n}. **{prose(rng, 3)}** {prose(rng, 15)}\n" for n in (1, 2, 3))
    code = f"```python\ndef solve(x):\n    return x * {rng.randrange(9999)}\n```"
    return f"{prose(rng, 36)}\n\n{points}\n{code}\n\n{prose(rng, 24)}\n"


def make_item(rng: random.Random, number: int) -> tuple[dict, float, bool]:
    """The item's fixed fields, its chance of passing, and whether it breaks later."""
    kind = rng.random()
    chance = 0.995 if kind < 0.75 else 0.02 if kind < 0.85 else rng.betavariate(2, 1)
    fields = {
        "id": f"item_{number:05}",
        "case_type": rng.choices(["normal", "edge", "adversarial"], [80, 15, 5])[0],
        "tags": [f"topic-{rng.randrange(8)}"],
        "input": prose(rng, 45),
        "expected": prose(rng, 9),
    }
    return fields, chance, rng.random() < 0.08


def make_result(rng: random.Random, fields: dict, chance: float, broken: bool) -> dict:
    passed = rng.random() < chance and not broken
    steps = rng.randint(1, 9) if passed else rng.randint(3, STEP_LIMIT)
    result = fields | {
        "passed": passed,
        "output": answer(rng),
        "cost_usd": round(steps * rng.lognormvariate(-5.5, 0.5), 6),
        "latency_s": round(steps * rng.lognormvariate(-0.2, 0.4), 3),
        "steps": steps,
    }
    if not passed:
        reason = BREAK_REASON if broken else rng.choice(REASONS)
        result["reason"] = reason.format(n=rng.randint(30, 200))
    return result


def repeat_answers(
    rng: random.Random, results: list[dict], before: list[dict], share: float
) -> None:
    """Give that share of the results the last run's answer. Only cost and latency stay new."""
    for result, earlier in zip(results, before, strict=True):
        if rng.random() < share:
            timed = {"cost_usd": result["cost_usd"], "latency_s": result["latency_s"]}
            result.clear()
            result.update(earlier | timed)


def make_trace(rng: random.Random, kilobytes: int) -> list[dict]:
    """A message and a tool call for every 5 kB."""
    trace = []
    for step in range(kilobytes // 5):
        arguments = {"path": f"src/package/module_{rng.randrange(999)}/part_{step}.py"}
        trace.append({"role": "assistant", "content": prose(rng, 150)})
        trace.append({"tool": "read_file", "arguments": arguments, "content": prose(rng, 690)})
    return trace


def add_scores(rng: random.Random, results: list[dict], scores: int, has_fallen: bool) -> None:
    """Fractions and 1 to 5 ratings in turn. Each item has a level of its own."""
    for number, result in enumerate(results):
        result["scores"] = {}
        for index in range(scores):
            level = 0.6 + 0.03 * ((number + index) % 11) - 0.1 * (has_fallen and index == 0)
            share = min(1, max(0, rng.gauss(level, 0.08)))
            value = 1 + round(4 * share) if index % 2 else round(share, 3)
            result["scores"][f"quality_{index}"] = value


def make_classes(rng: random.Random, results: list[dict], classes: int) -> None:
    """Half of the wrong answers name the next class, and the others any class."""
    for number, result in enumerate(results):
        truth = said = number % classes
        if not result.get("passed"):
            said = (truth + rng.choice([1, rng.randrange(1, classes)])) % classes
        result["expected"] = f"request_kind_{truth}"
        result["output"] = f"request_kind_{said}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("runs", type=int)
    parser.add_argument("items", type=int)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--extra", type=int, default=0, help="runs to add at the end")
    parser.add_argument("--trace-kb", type=int, default=0)
    parser.add_argument("--scores", type=int, default=0)
    parser.add_argument("--classes", type=int, default=0)
    parser.add_argument("--unclassed", action="store_true")
    parser.add_argument("--same-answers", type=float, default=0, metavar="SHARE")
    args = parser.parse_args()

    args.out.mkdir(parents=True, exist_ok=True)
    item_rng = random.Random(args.seed)
    items = [make_item(item_rng, number) for number in range(args.items)]
    first_broken = args.runs * 2 // 3
    before: list[dict] = []
    for index in range(args.runs + args.extra):
        rng = random.Random(f"{args.seed}/{index}")
        after_break = index >= first_broken
        date = START + timedelta(days=index - max(0, args.runs - DAYS_AFTER_START))
        run = {
            "format": "evalpages/1",
            "id": f"nightly-{date:%Y-%m-%d}",
            "date": date.isoformat(),
            "suite": "synthetic",
            "version": f"1.{index // 7}.{index % 7}",
            "model": "synthetic-model",
            "step_limit": STEP_LIMIT,
            "results": [
                make_result(rng, fields, chance, breaks and after_break)
                for fields, chance, breaks in items
            ],
        }
        if args.scores:
            add_scores(rng, run["results"], args.scores, after_break)
        if args.classes:
            make_classes(rng, run["results"], args.classes)
            run["classifier"] = not args.unclassed
        for result in run["results"] if args.trace_kb else ():
            result["trace"] = make_trace(rng, args.trace_kb)
        if before and index != first_broken:  # what breaks the system changes its answers
            repeat_answers(rng, run["results"], before, args.same_answers)
        before = run["results"]
        (args.out / f"{run['id']}.json").write_text(json.dumps(run), encoding="utf-8")


if __name__ == "__main__":
    main()
