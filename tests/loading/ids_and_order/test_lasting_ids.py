from pathlib import Path

import pytest
from sites import cli, reports

from evalpages.model import addresses


def log(header, *runs, name="runs/log.csv"):
    """Each run is its own cells. The nth run passes n of five items."""
    rows = [f"{header},id,passed"]
    for number, cells in enumerate(runs, 1):
        rows += [f"{cells},q{item},{item < number}" for item in range(5)]
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join(rows) + "\n")
    return name


def ids_by_passes():
    return {each["success"]["passed"]: each["id"] for each in reports("--all")}


GROWTHS = [
    ("run", ["r1", "r2", "r3"]),
    ("date", ["2026-03-01", "2026-03-02", "2026-03-04"]),
    ("date", ["2026-03-01T09:00", "2026-03-02T09:00", "2026-03-02T15:00"]),
    ("version", ["1.9", "1.10", "1.11"]),
    ("version,date", ["1.0,2026-03-01", "1.1,2026-03-02", "1.1,2026-03-03"]),
    ("model,date", ["a,2026-03-01", "b,2026-03-02", "a,2026-03-03", "b,2026-03-04"]),
    ("run,model,date", ["r1,a,2026-03-01", "r2,a,2026-03-02", "r2,b,2026-03-03"]),
]


@pytest.mark.parametrize(("header", "runs"), GROWTHS)
def test_earlier_runs_keep_their_ids_as_a_table_grows(here, header, runs):
    before = {}
    for size in range(1, len(runs) + 1):
        log(header, *runs[:size])
        now = ids_by_passes()
        assert len(now) == size
        assert before.items() <= now.items()
        before = now


@pytest.mark.parametrize(("header", "runs"), GROWTHS)
def test_add_stores_only_what_a_table_has_gained(here, monkeypatch, header, runs):
    for size in range(1, len(runs) + 1):
        monkeypatch.setenv("GITHUB_RUN_ID", str(size))
        said = cli("add", log(header, *runs[:size], name="log.csv"), "--commit", "abc").stdout
        assert (said.count("Added"), said.count("Already stored")) == (1, size - 1)
    assert sorted(ids_by_passes()) == list(range(1, len(runs) + 1))


def test_a_later_run_with_equal_results_is_still_new(here):
    rows = "run,id,passed\nr1,a,true\nr1,b,false\n"
    for text in (rows, rows + "r2,a,true\nr2,b,false\n"):
        Path("log.csv").write_text(text)
        assert cli("add", "log.csv").stdout.count("Added") == 1


def test_rows_added_at_the_top_do_not_take_the_first_runs_id(here):
    log("date", "2026-03-02", "2026-03-01")
    assert ids_by_passes() == {2: "log", 1: "log/2026-03-02"}


@pytest.mark.parametrize("name", ["log", "log/r1", addresses.slug("log/r1")])
def test_a_review_opens_under_either_id(here, name):
    log("run", "r1", "r2")
    review = Path(f"runs/{name}.review.yml")
    review.parent.mkdir(exist_ok=True)
    review.write_text("items: {q4: {what_went_wrong: It guessed}}")
    [first] = reports("--run", "log/r1")
    assert first["id"] == "log"
    assert "It guessed" in [failure["what"] for failure in first["failures"]]


@pytest.mark.slow
def test_a_former_address_leads_to_its_run_or_lists_those_it_may_mean(here):
    log("run", "r1", "r2")
    log("model", "a", "b", name="runs/pair.csv")
    cli("build")
    moved = Path("site", addresses.run("log/r1")).read_text()
    assert 'location.replace("../runs/log.html"' in moved
    listing = Path("site/runs/pair.html").read_text()
    assert "location.replace" not in listing
    assert addresses.run("pair/a") in listing and addresses.run("pair/b") in listing


def test_a_second_file_with_the_same_stem_leaves_the_first_its_id(here):
    log("date", "2026-03-01")
    Path("runs/log.json").write_text('[{"id": "q1", "passed": false, "date": "2026-03-02"}]')
    Path("runs/log.csv.review.yml").write_text("by: the team")
    assert ids_by_passes() == {1: "log", 0: "log.json"}


def test_merging_names_the_items_that_shards_share(here):
    Path("a.csv").write_text("id,passed\nx,true\ny,true\n")
    Path("b.csv").write_text("id,passed\ny,false\nz,true\n")
    said = cli("add", "--merge", "a.csv", "b.csv").stderr
    assert "a.csv and b.csv overlap in 1 item, whose results are all kept as attempts: y" in said
    assert reports()[0]["success"]["items"] == 3


def test_a_huge_companion_is_not_hashed(here, monkeypatch):
    from evalpages.loading import file_reading

    with Path("huge.bin").open("wb") as file:
        file.truncate(file_reading.limits.FILE_BYTES + 1)
    Path("small.bin").write_text("x")
    hashed = []
    monkeypatch.setattr(file_reading, "file_hash", lambda path: hashed.append(path.name))
    file_reading._hash_files(here / "run.json", "*.bin")
    assert hashed == ["small.bin"]
