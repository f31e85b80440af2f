"""What the parts of the benchmark share: simulated histories, timed commands, and tables."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median

import psutil

HERE = Path(__file__).parent
BASELINE_PAGES = 3000  # enough that MkDocs' start hardly counts
REPEATS = 3  # a median of three leaves out one disturbed measurement
SAMPLE_EVERY_S = 0.2  # more often would take a noticeable share of a core from the build


@dataclass
class Measured:
    seconds: float
    peak_mb: float


def evalpages(folder: Path, *arguments: str, source: Path | None = None) -> Measured:
    """The time and peak memory of one command, run from another version's `source` if given.

    Memory is the sum of all processes' resident sizes, so pages that they share count twice.
    """
    env = os.environ | ({"PYTHONPATH": str(source)} if source else {})
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "evalpages", *arguments]
    process = subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL)
    parent, waiter = psutil.Process(process.pid), threading.Thread(target=process.wait)
    waiter.start()
    while waiter.is_alive():
        with suppress(psutil.NoSuchProcess):
            family = [parent, *parent.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        waiter.join(SAMPLE_EVERY_S)
    status = process.returncode
    if status not in (0, 1):  # 1 is a failed check
        sys.exit(f"{' '.join(arguments)} ended with status {status}")
    return Measured(time.perf_counter() - start, peak / 1e6)


def script(name: str, *arguments: object) -> str:
    """What another script of this folder prints."""
    command = [sys.executable, HERE / name, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def history(top: Path, runs: int, items: int, *options: object) -> Path:
    """A project's folder with simulated runs. One that an earlier part left is used again."""
    folder = top / "".join(map(str, [runs, "x", items, *options]))
    if not folder.exists():
        script("make_history.py", runs, items, folder / "runs", *options)
    return folder


def cold_build(folder: Path, repeats: int = 1, source: Path | None = None) -> Measured:
    """The median time, and the highest peak, of builds that have no cache and no last site."""
    builds = []
    for _ in range(repeats):
        for made in (".cache", "site"):
            shutil.rmtree(folder / made, ignore_errors=True)
        builds.append(evalpages(folder, "build", source=source))
    return Measured(median(b.seconds for b in builds), max(b.peak_mb for b in builds))


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    row(*["---"] * len(headings))


@cache
def baseline_ms(top: Path) -> float:
    """The CPU time that plain MkDocs Material takes for each result."""
    each_ms = []
    for number in range(REPEATS):
        printed = script("naive_mkdocs.py", BASELINE_PAGES, top / f"naive-{number}")
        each_ms.append(json.loads(printed)["ms_per_page"])
    print(f"\nBaseline: {median(each_ms)} ms a result, the median of {each_ms}", flush=True)
    return float(median(each_ms))
