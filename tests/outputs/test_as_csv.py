import csv
import io

import pytest
from histories import run, write_runs
from sites import cli

pytestmark = pytest.mark.slow


def test_the_csv_cannot_run_as_a_formula(here):
    rows = [{"id": "=1+1", "passed": True, "cost_usd": 0.5}, {"id": '-a,"b"', "error": "x"}]
    write_runs(here / "runs", run(0, rows))
    cli("build")
    text = (here / "site/runs/r0.csv").read_text(encoding="utf-8-sig")
    assert list(csv.reader(io.StringIO(text)))[1:] == [
        ['\'-a,"b"', "errored", "0", "0", "1", "0", "", "", ""],
        ["'=1+1", "passed", "1", "0", "0", "0", "0.5", "", ""],
    ]


def test_an_id_stays_one_cell_where_semicolons_split(here):
    write_runs(here / "runs", run(0, [{"id": "a;=1+1", "passed": True}]))
    cli("build")
    row = (here / "site/runs/r0.csv").read_text(encoding="utf-8-sig").splitlines()[1]
    assert next(csv.reader([row]))[:3] == ["a;=1+1", "passed", "1"]
    assert len(next(csv.reader([row], delimiter=";"))) == 1
