"""Print how much CPU time home-made tables take to load, against a run file of the same results.

python table_reading.py FOLDER
"""

import csv
import gc
import json
import random
import sys
import time
from pathlib import Path

import evalpages

ROWS = 20_000
PAIRS = 9  # a ratio of two times is twice as noisy as one
PASS_RATE = 0.8


def write_files(folder: Path) -> None:
    """The same simulated results as a run file, as CSV and as nested JSON."""
    chance = random.Random(0)
    results, flat, nested = [], [], []
    for number in range(ROWS):
        item, question, answer = f"q{number}", f"Question {number}?", f"Answer {number}"
        passed = chance.random() < PASS_RATE
        scores = {"f1": round(chance.random(), 3), "recall": round(chance.random(), 3)}
        results.append(
            {"id": item, "input": question, "output": answer, "passed": passed, "scores": scores}
        )
        row = {"case_id": item, "question": question, "answer": answer, "correct": passed}
        flat.append(row | scores)
        nested.append(row | {"metrics": scores})
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "run.json").write_text(json.dumps({"format": "evalpages/1", "results": results}))
    (folder / "nested.json").write_text(json.dumps({"per_case": nested}))
    with (folder / "flat.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(flat[0]))
        writer.writeheader()
        writer.writerows(flat)


def cpu_seconds(path: Path) -> float:
    gc.collect()
    start = time.process_time()
    evalpages.load(path)
    return time.process_time() - start


def main() -> None:
    folder = Path(sys.argv[1])
    write_files(folder)
    ratios = {}
    for shape, name in (("CSV", "flat.csv"), ("nested JSON", "nested.json")):
        table, run_file = folder / name, folder / "run.json"
        cpu_seconds(table)  # the first load also imports the readers
        ratios[f"{ROWS:,} rows of {shape}"] = [
            round(cpu_seconds(table) / cpu_seconds(run_file), 2) for _ in range(PAIRS)
        ]
    print(json.dumps(ratios))


if __name__ == "__main__":
    main()
