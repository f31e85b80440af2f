"""Set the last version of the assistant against the first, and write the judgments as a run.

python docs/examples/help_search/run_head_to_head.py [FOLDER]
"""

import csv
import sys
from pathlib import Path

from assistant import FOLDER, Config, answer
from metrics import score_answer
from run_history import MORE_SYNONYMS, NOTICE

import evalpages

SUITE = "help-head-to-head"
SIDES = {"v1.0": Config(), "v1.8": Config(synonyms=MORE_SYNONYMS, guesses=False)}
# The judge asks about these in turn, until one answer is ahead.
CRITERIA = {
    "answer_correctness": "has more of the expected answer",
    "faithfulness": "says less that no passage supports",
}


def judge(row: dict[str, str], first: str, second: str) -> dict[str, object]:
    """One judgment of a question's two answers, shown in that order."""
    answers = {"a": answer(row["question"], SIDES[first])}
    answers["b"] = answer(row["question"], SIDES[second])
    scores = {slot: score_answer(*answers[slot], row["expected"]) for slot in answers}
    winner, reason = "tie", "Neither is more correct, or better supported."
    for name, merit in CRITERIA.items():
        lead = scores["a"][name].value - scores["b"][name].value
        if lead:
            winner = "a" if lead > 0 else "b"
            reason = f"The {'first' if lead > 0 else 'second'} answer {merit}."
            break
    texts = {"answer_a": answers["a"][0], "answer_b": answers["b"][0]}
    return {
        "id": row["id"],
        "tags": [row["wording"]],
        "input": row["question"],
        "expected": row["expected"],
        "reason": reason,
        "preference": {"a": first, "b": second, "winner": winner, "first": "a", **texts},
    }


def main(folder: Path) -> None:
    """Write the run into the folder, in place of the one that is there."""
    old, new = SIDES
    results = []
    with (FOLDER / "questions.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            results += [judge(row, old, new), judge(row, new, old)]
    run = {
        "id": "help-v1.0-against-v1.8",
        "title": "The first version against the latest",
        "date": "2026-10-19T08:00:00Z",
        "suite": SUITE,
        "version": "1.8.0",
        "notices": [NOTICE],
        "results": results,
    }
    path = folder / f"{run['id']}.json"
    path.unlink(missing_ok=True)  # write_run never overwrites
    print(evalpages.write_run(run, path))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else FOLDER.parents[2] / "runs" / SUITE)
