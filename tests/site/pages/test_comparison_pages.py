from pathlib import Path

from histories import run, write_runs
from sites import Parsed, cli


def test_comparisons_are_stored_for_the_previous_run_the_baseline_and_the_release(here):
    runs = [run(0, "P" * 9, release=True), run(1, "P" * 9), run(2, "F" * 9)]
    write_runs(here / "runs", *runs, run(3, "F" * 9, release=True))
    cli("build")
    assert {path.stem for path in Path("site/compare").glob("*..r3.html")} == {
        "r2..r3",
        "r1..r3",
        "r0..r3",
    }
    assert "The baseline is r1" in Parsed("site/runs/r3.html").text
