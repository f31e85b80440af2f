"""The table of targets for speed and size: what a night, a cache and a cold build may cost."""

import shutil
import subprocess
from pathlib import Path
from statistics import median

from measuring import HERE, baseline_ms, cold_build, evalpages, history, row, table

from evalpages.site.output_folder import folder_size

PAIRS = 5  # taken in turn, since a shared machine's speed drifts from one minute to the next
RELEASE = "1c04946"


def print_table(top: Path) -> None:
    """`top` is a folder for the histories."""
    each_ms = baseline_ms(top)
    table("Workload", "Wanted", "Measured")
    one_more_run(top, 365, 500)
    year = one_more_run(top, 365, 2000)
    cache_mb, runs_mb = megabytes(year / ".cache"), megabytes(year / "runs")
    share = f"{cache_mb / runs_mb:.0%}: {cache_mb:.0f} MB for {runs_mb:.0f} MB"
    row("The cache on 365 x 2,000", "at most half the size of the runs", share)
    shutil.rmtree(year)
    against_the_release(top)
    repeating_answers(top, each_ms)


def one_more_run(top: Path, runs: int, items: int) -> Path:
    """Time a night's build, with the last site in place and, as in CI, with only the cache."""
    folder = history(top, runs, items, "--extra", 2)
    two_nights = sorted((folder / "runs").iterdir())[-2:]
    colds, with_site, with_cache = [], [], []
    for _ in range(PAIRS):
        held_back = [path.rename(folder / path.name) for path in two_nights]
        colds.append(cold_build(folder).seconds)
        held_back[0].rename(two_nights[0])
        with_site.append(evalpages(folder, "build").seconds)
        held_back[1].rename(two_nights[1])
        shutil.rmtree(folder / "site")
        with_cache.append(evalpages(folder, "build").seconds)
    name = f"One more run on {runs} x {items:,}"
    row(name, "at most 8% of a cold build", share_of_cold(with_site, colds))
    row("The same with the cache alone, as in CI", "", share_of_cold(with_cache, colds))
    return folder


def share_of_cold(nights: list[float], colds: list[float]) -> str:
    shares = [100 * night / cold for night, cold in zip(nights, colds, strict=True)]
    spread = f"{min(shares):.1f} to {max(shares):.1f}"
    return f"{median(shares):.1f}% ({spread}): {median(nights):.1f} s of {median(colds):.1f} s"


def against_the_release(top: Path) -> None:
    """The release's source comes from this repository's history."""
    release = top / RELEASE
    subprocess.run(["git", "clone", "--quiet", HERE.parent, release], check=True)
    subprocess.run(["git", "checkout", "--quiet", RELEASE], cwd=release, check=True)
    folder = history(top, 100, 500)
    cold_build(folder, source=release / "src")  # compiles its modules
    ratios, own = [], []
    for _ in range(PAIRS):
        released = cold_build(folder, source=release / "src").seconds
        own.append(cold_build(folder).seconds)
        ratios.append(own[-1] / released)
    time = f"{median(ratios):.2f} times ({min(ratios):.2f} to {max(ratios):.2f})"
    found = f"{time}: {median(own):.1f} s; {megabytes(folder / 'site'):.1f} MB"
    row("Cold 100 x 500", f"within 10% of the time of {RELEASE}, and 48 MB", found)


def repeating_answers(top: Path, each_ms: float) -> None:
    folder = history(top, 100, 500, "--same-answers", 0.9)
    seconds = cold_build(folder, PAIRS).seconds
    faster = each_ms / 1000 * 100 * 500 / seconds
    found = f"{faster:.0f} times: {seconds:.1f} s; {megabytes(folder / 'site'):.1f} MB"
    row("The same with repeating answers", "45 times plain MkDocs, and 30 MB", found)


def megabytes(folder: Path) -> float:
    return folder_size(folder) / 1e6
