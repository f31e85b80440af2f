"""Backups and links are no runs, and a file that holds results is never passed over."""

import gzip
import json
import zipfile
from pathlib import Path

import pytest
from histories import results
from sites import cli, settings

import evalpages

TABLE = "id,passed\na,true\nb,false\n"
RUN = json.dumps({"results": results("PP")})


def write(name, content=RUN):
    path = Path("runs", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)


def ids():
    return [run.id for run in evalpages.load()]


@pytest.fixture(autouse=True)
def one_run(here):
    write("r4.json")


@pytest.mark.parametrize(
    "name",
    [
        *("r4.json.bak", "r4.json.orig", "r4.json~", "r4.json.tmp", "r4.json.~2~", "r4.bak"),
        *("r4 copy.json", "r4 copy 2.json", "r4 - Copy (2).json", "r4 (copy).json"),
        *("Copy of r4.json", "r4.bak.json", "r4_backup.json", "#r4.json#", "backup/r4.json"),
    ],
)
def test_a_backup_is_no_run(name):
    write(name, json.dumps({"results": results("FF")}))
    assert ids() == ["r4"]
    assert f"as backups of other files: runs/{name}" in cli("check").stderr


def test_a_name_that_ends_in_copy_is_a_run_when_it_copies_nothing():
    write("marketing copy.json")
    assert sorted(ids()) == ["marketing copy", "r4"]


def test_links_and_their_file_are_one_run():
    write("../elsewhere.json")
    write("night/r5.json")
    Path("runs/latest.json").symlink_to("r4.json")
    Path("runs/current").symlink_to("night")
    Path("runs/newest.json").symlink_to("../elsewhere.json")
    Path("runs/r6.json").symlink_to("../elsewhere.json")
    assert ids() == ["r4", "night/r5", "r6"]


def test_a_gzipped_run_and_one_with_an_odd_ending_are_read():
    Path("runs/r5.csv.gz").write_bytes(gzip.compress(TABLE.encode()))
    Path("runs/r6.out").write_text(RUN, encoding="utf-16")
    assert ids() == ["r4", "r5", "r6"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("r5.json.tmp", RUN, "is named like a backup"),
        ("r5.txt", TABLE, "seems to hold results"),
        ("r5", TABLE.replace(",", "\t"), "seems to hold results"),
        ("r5.txt", "results:\n  - {id: a, passed: true}", "seems to hold results"),
        ("r5.csv.xz", "packed", "seems to hold results"),
        ("r5.feather", "ARROW1", "seems to hold results"),
        (".r5.csv", TABLE, "holds results, but is hidden"),
        (".out/r5.json", RUN, "holds results, but is hidden"),
    ],
)
def test_results_that_are_not_read_stop_the_check_until_ignored(name, content, cause):
    write(name, content)
    assert f"runs/{name}: {cause}" in cli("check", status=2).stderr
    settings(ignore=[name])
    assert cli("check").stderr == ""


@pytest.mark.parametrize(("member", "status"), [("r5.csv", 2), ("screen.png", 0)])
def test_a_zip_stops_the_check_if_results_are_in_it(member, status):
    with zipfile.ZipFile("runs/artifact.zip", "w") as archive:
        archive.writestr(member, TABLE)
    assert "runs/artifact.zip" in cli("check", status=status).stderr


def test_what_tools_leave_behind_stops_nothing():
    write(".ipynb_checkpoints/r4-checkpoint.json")
    write("._r4.json", "\0")
    write(".gitkeep", "")
    write(".prettierrc.json", '{"semi": false}')
    write(".pre-commit-config.yaml", "repos:\n  - repo: local\n    hooks: [{id: lint}]")
    write("r4.json.sha256", "abc")
    write("notes.txt", "Slow night, but fine")
    assert cli("check").stderr == (
        "warning: passed over, as not results: runs/notes.txt, runs/r4.json.sha256\n"
    )
