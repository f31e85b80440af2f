"""Print the tables of docs/performance.md.

    python run.py [PART ...]

The parts are targets, builds, everyday, scores, classes, tables, growth, spans and pages. A
workload of builds, such as 100x500, can be named too. All take under an hour on two cores, and
10 GB of disk.
"""

import argparse
import json
import os
import platform
import shutil
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest.mock import patch

import in_browser
import targets
from measuring import REPEATS, baseline_ms, cold_build, evalpages, history, row, script, table

from evalpages.site.output_folder import folder_size


class Workload(NamedTuple):
    """A simulated history, and the `publish.keep` that it is built with."""

    runs: int
    items: int
    keep: int | None = None


WORKLOADS = {
    "100x500": Workload(100, 500),
    "365x2000": Workload(365, 2000),
    "3x14000": Workload(3, 14_000),
    "3650x500": Workload(3650, 500, keep=100),
}
FIRST_RUN = "nightly-2025-01-01"
ADDING = "Adding one run to 100 x 500"
ROUNDS = 5  # of the short commands, whose times vary most
PAIRS = 7  # of builds that are compared: a ratio of two times is twice as noisy as one
REPEATED_UP_TO = 100_000  # results; a longer build evens out disturbances by itself


def largest_kb(folder: Path, pattern: str) -> str:
    return f"{max(page.stat().st_size for page in folder.glob(pattern)) / 1000:.0f} kB"


def builds(top: Path, workloads: list[Workload]) -> None:
    each_ms = baseline_ms(top)
    table(
        "Workload",
        "Cold build",
        "Times faster than the baseline",
        "Site",
        "Peak memory",
        "Largest home, suite and item page",
    )
    for runs, items, keep in workloads:
        folder = history(top, runs, items)
        name = f"{runs:,} x {items:,}"
        if keep:
            (folder / "evalpages.yml").write_text(f"publish:\n  keep: {keep}\n")
            name += f", `publish.keep: {keep}`"
        built = cold_build(folder, REPEATS if runs * items <= REPEATED_UP_TO else 1)
        site = folder / "site"
        patterns = ("index.html", "suites/*.html", "items/*/*.html")
        row(
            name,
            f"{built.seconds:.1f} s",
            f"{each_ms * runs * items / 1000 / built.seconds:.0f}",
            f"{folder_size(site) / 1e6:.1f} MB",
            f"{built.peak_mb:.0f} MB",
            ", ".join(largest_kb(site, pattern) for pattern in patterns),
        )
        shutil.rmtree(folder if keep else folder / ".cache")  # gigabytes that no other part needs


def everyday_round(folder: Path, newest: Path) -> tuple[float, dict[str, float]]:
    """A cold build's time, and the times to compare with it, taken just before and after."""

    def judging(cache: str) -> dict[str, float]:
        commands = ("check", "report")
        return {f"`{name}` {cache} a cache": evalpages(folder, name).seconds for name in commands}

    held_back = newest.rename(folder / newest.name)
    shutil.rmtree(folder / ".cache", ignore_errors=True)
    uncached = judging("without")
    cold = cold_build(folder).seconds
    cached = judging("with")
    held_back.rename(newest)
    return cold, {ADDING: evalpages(folder, "build").seconds, **cached, **uncached}


def everyday_work(top: Path) -> None:
    """In rounds, since a shared machine's speed drifts from one minute to the next."""
    folder = history(top, 100, 500, "--extra", 1)
    rounds = [everyday_round(folder, max((folder / "runs").iterdir())) for _ in range(ROUNDS)]
    for name in rounds[0][1]:
        seconds = median(took[name] for _, took in rounds)
        shares = [took[name] / cold for cold, took in rounds]
        spread = f"{min(shares) * 100:.0f} to {max(shares):.0%}"
        row(name, f"{seconds:.1f} s, {median(shares):.0%} of cold ({spread})")
    row("`evalpages --help`", f"{evalpages(folder, '--help').seconds:.2f} s")


def with_scores(top: Path) -> None:
    """Built in turn with the workload that has none, since the machine's speed drifts."""
    plain = history(top, 100, 500)
    scored = history(top, 100, 500, "--scores", 5)
    times = [cold_build(scored).seconds / cold_build(plain).seconds for _ in range(PAIRS)]
    size = folder_size(scored / "site") / folder_size(plain / "site")
    spread = f"{min(times):.2f} to {max(times):.2f}"
    found = f"{median(times):.2f} times the time ({spread}), {size:.2f} times the size"
    row("100 x 500 with five scores an item", found)


def with_classes(top: Path) -> None:
    """Against the same answers, with `classifier: false`."""
    classed = history(top, 1, 20_000, "--classes", 200)
    plain = history(top, 1, 20_000, "--classes", 200, "--unclassed")
    times = [cold_build_cpu(classed) / cold_build_cpu(plain) for _ in range(REPEATS)]
    spread = f"{min(times):.2f} to {max(times):.2f}"
    row("20,000 items in 200 classes", f"{median(times):.2f} times the CPU time ({spread})")


def cold_build_cpu(folder: Path) -> float:
    """In one process, since the time of a worker that nothing waits for is not counted."""
    before = os.times()
    with patch.dict(os.environ, LOKY_MAX_CPU_COUNT="1"):
        cold_build(folder)
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system


def reading_tables(top: Path) -> None:
    for name, times in json.loads(script("table_reading.py", top / "tables")).items():
        spread = f"{min(times):.2f} to {max(times):.2f}"
        row(f"Loading {name}", f"{median(times):.2f} times a run file's CPU time ({spread})")


def growth(top: Path) -> None:
    cold = cold_build(history(top, 100, 500), REPEATS).seconds
    for what, runs, items in (
        ("runs, 100 to 1,000", 1000, 500),
        ("items, 500 to 5,000", 100, 5000),
    ):
        folder = history(top, runs, items)
        row(f"Ten times the {what}", f"{cold_build(folder).seconds / cold:.1f} times the time")
        shutil.rmtree(folder)


def spans(top: Path) -> None:
    """One simulated attempt, whose sub-agents each make nine calls, three at a time."""
    folders = {count: top / f"spans-{count}" for count in (2000, 20_000)}
    for count, folder in folders.items():
        trace: list[dict[str, object]] = []
        for index in range(count):
            task, call = divmod(index, 10)
            turn = {
                "role": "agent",
                "agent": f"agent {task % 5}",
                "start_s": task * 4,
                "latency_s": 4,
            }
            if call:
                turn = {"parent": task * 10 + 1, "start_s": task * 4 + call // 3, "latency_s": 0.9}
                turn |= {"tool": "search"} if call % 2 else {"model": "small", "cost_usd": 0.001}
            trace.append(turn | {"content": f"Text {index}. " * 20})
        results = [{"id": "long", "passed": False, "trace": trace}]
        run = {"format": "evalpages/1", "id": "spans", "date": "2025-01-01", "results": results}
        (folder / "runs").mkdir(parents=True)
        (folder / "runs/spans.json").write_text(json.dumps(run))
    few, many = map(cold_build_cpu, folders.values())
    row("Ten times the spans, 2,000 to 20,000", f"{many / few:.1f} times the CPU time")
    with in_browser.chromium() as page:
        times = [in_browser.last_turn_ms(page, folders[2000] / "site") for _ in range(ROUNDS)]
    clock_ms, cpu_ms = map(median, zip(*times, strict=True))
    row("Opening a trace of 2,000 spans", f"{clock_ms:.0f} ms, {cpu_ms:.0f} ms of CPU time")


def pages(top: Path) -> None:
    traces = history(top, 1, 500, "--trace-kb", 200, "--extra", 1)
    built = cold_build(traces)
    took = f"{built.seconds:.1f} s, {built.peak_mb:.0f} MB"
    row("Two runs of 500 items with 200 kB of trace each", took)
    year = history(top, 365, 2000)
    site = year / "site"
    if not site.exists():
        cold_build(year)
    largest = max((site / "runs").glob("*.html"), key=lambda page: page.stat().st_size)
    with in_browser.chromium() as page:
        fetched = in_browser.result_kb(page, traces / "site", FIRST_RUN)
        row("Opening one of those results", f"{fetched:.0f} kB")
        readable = in_browser.is_readable_before_plotly(page, largest)
        size = f"{largest.stat().st_size / 1000:.0f} kB, {'' if readable else 'NOT '}readable"
        row("365 x 2,000: largest run page", f"{size} before Plotly loads")
        fetched = in_browser.result_kb(page, site, FIRST_RUN)
        row("365 x 2,000: opening a result", f"{fetched:.0f} kB")
    failure_browser(site)


def failure_browser(site: Path) -> None:
    """Each try has a new browser, since one that has searched before is quicker."""
    first_rows, slowest = [], []
    for _ in range(ROUNDS):
        with in_browser.chromium() as page:
            first, query_ms = in_browser.failure_browser(page, site)
        first_rows.append(first)
        slowest.append(query_ms)
    files = max(first["files"] for first in first_rows)
    first_ms = median(first["ms"] for first in first_rows)
    row(
        "365 x 2,000: first failure rows", f"{first_ms:.0f} ms, with {files} of 365 files asked for"
    )
    spread = f"{median(slowest):.0f} ms ({min(slowest):.0f} to {max(slowest):.0f})"
    row(f"365 x 2,000: slowest of {len(in_browser.QUERIES)} queries", spread)


MEASURES = {
    "everyday": everyday_work,
    "scores": with_scores,
    "classes": with_classes,
    "tables": reading_tables,
    "growth": growth,
    "spans": spans,
    "pages": pages,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    known = ["targets", "builds", *WORKLOADS, *MEASURES]
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(known))
    parts = parser.parse_args().parts or known
    for part in parts:
        if part not in known:
            parser.error(f"there is no part {part!r}; choose from {', '.join(known)}")
    workloads = [each for name, each in WORKLOADS.items() if name in parts or "builds" in parts]
    measures = [measure for name, measure in MEASURES.items() if name in parts]

    os.environ.pop("EVALPAGES_CACHE", None)
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory(prefix="evalpages-bench-") as temporary:
        top = Path(temporary)
        if "targets" in parts:
            targets.print_table(top)
        if workloads:
            builds(top, workloads)
        if measures:
            table("Measure", "Result")
        for measure in measures:
            measure(top)


if __name__ == "__main__":
    main()
