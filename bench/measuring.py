"""The time and peak memory of one evalpages command, with all of its processes."""

import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SAMPLE_EVERY_S = 0.05


@dataclass
class Measured:
    seconds: float
    peak_mb: float


def evalpages(folder: Path, *arguments: str) -> Measured:
    """Memory is the sum of resident sizes, so pages that workers share count more than once."""
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "evalpages", *arguments]
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    while True:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        with suppress(psutil.TimeoutExpired):
            status = process.wait(SAMPLE_EVERY_S)
            break
    if status not in (0, 1):  # 1 is a failed check
        sys.exit(f"{' '.join(arguments)} ended with status {status}")
    return Measured(time.perf_counter() - start, peak / 1e6)
