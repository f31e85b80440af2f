"""`add` is safe to rely on when the original then expires."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import msgspec
import pytest
from histories import ROOT, results, run, write_runs
from sites import COMMAND, cli, everything_in, files_of, reports, settings

import evalpages
from evalpages.store.adding import journal

FORMAT_FOLDERS = sorted(path for path in (ROOT / "tests/fixtures").iterdir() if path.is_dir())
PROMISED = ROOT / "tests/promises/4c56716"


def table(name, passes, end="\n"):
    rows = [f'q{n},{n < passes},"two{end}lines"' for n in range(100)]
    Path(name).write_bytes(end.join(["id,passed,output", *rows, ""]).encode())
    return name


def shard(name, passes=50, at=None):
    cases = ""
    for number in range(50):
        failure = "<failure/>" if number >= passes else ""
        cases += f'<testcase classname="{name[0]}" name="t{number}">{failure}</testcase>'
    timestamp = f'timestamp="{at}"' if at else ""
    Path(name).write_text(f'<testsuite name="pytest" {timestamp}>{cases}</testsuite>')
    return name


def passes():
    return [report["success"]["passed"] for report in reports("--all")]


def git(*arguments):
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments])


def evidence(runs):
    """All of each run but what `add` fills in."""
    filled_in = ("format", "id", "date", "added", "fingerprint", "origin", "graded_on_reading")
    found = []
    for each in map(msgspec.to_builtins, runs):
        found.append({key: value for key, value in each.items() if key not in filled_in})
    return found


def shown(site):
    """The data behind each run's results, failures and comparisons, whatever the run's id."""
    found = []
    for name, content in everything_in(Path(site, "data")):
        _, _, *unpacked = content.split(b"\n")
        assert unpacked[-1], name
        if name.startswith(("runs/", "given/")) and not name.endswith("failures.js"):
            without_run = re.sub(rb"#[^/\"]+/turn-", b"#/turn-", unpacked[-1])
            found.append((Path(name).name, without_run))
    assert found
    return sorted(found)


@pytest.mark.slow
@pytest.mark.parametrize("folder", FORMAT_FOLDERS, ids=lambda folder: folder.name)
def test_the_original_and_the_stored_runs_show_the_same(here, folder):
    cli("add", folder)
    original, stored = evalpages.load(folder), evalpages.load()
    assert sorted(evidence(stored), key=str) == sorted(evidence(original), key=str)
    cli("build", folder, "-o", "original")
    cli("build", "-o", "stored")
    assert shown("stored") == shown("original")


@pytest.mark.parametrize("name", ["r.csv", "2026-03-07.csv"])
def test_a_return_to_earlier_results_is_a_new_run_and_keeps_its_place(here, name):
    for number in (95, 40, 96, 40):
        assert cli("add", table(name, number)).stdout.startswith("Added")
    assert cli("add", table(name, 40)).stdout.startswith("Already stored")
    assert passes() == [95, 40, 96, 40]
    cli("check", status=1)


def test_earlier_files_that_are_added_again_stay_where_they_were(here):
    cli("add", table("r1.csv", 95), table("r2.csv", 40))
    cli("add", "r1.csv")
    cli("add", table("r1.csv", 95), table("r2.csv", 40), table("r3.csv", 40))
    assert passes() == [95, 40, 40]


@pytest.mark.parametrize("name", ["r.csv", "2026-03-07.csv", "2026-03-07T09-30-00.csv"])
@pytest.mark.parametrize("flags", [(), ("--id", "mine")])
def test_changed_line_ends_make_no_new_run(here, name, flags):
    cli("add", table(name, 95), *flags)
    assert cli("add", table(name, 95, "\r\n"), *flags).stdout.startswith("Already stored")


def test_equal_verdicts_with_other_answers_are_a_new_run(here):
    path = Path(table("2026-03-07T09-30-00.csv", 95))
    cli("add", path)
    path.write_text(path.read_text().replace("lines", "words"))
    cli("add", path)
    assert passes() == [95, 95]


def test_a_file_that_an_earlier_release_stored_is_known_with_other_line_ends(here):
    Path("runs").mkdir()
    shutil.copy(PROMISED / "project/history/2026-03-07-sums-53cae323.json", "runs")
    original = (PROMISED / "originals/2026-03-07.csv").read_bytes()
    Path("2026-03-07.csv").write_bytes(original.replace(b"\n", b"\r\n"))
    assert cli("add", "2026-03-07.csv", "--suite", "sums").stdout.startswith("Already stored")


@pytest.mark.slow
def test_several_adds_of_one_file_at_once_store_it_once(here):
    command = [*COMMAND, "add", table("r.csv", 95)]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    verbs = sorted(process.communicate()[0].split()[0] for process in processes)
    assert verbs == ["Added", "Already", "Already"]
    assert len(files_of("runs")) == 1


@pytest.mark.slow
def test_an_add_that_died_does_not_hold_up_the_next(here):
    dying = "import os, pathlib; from evalpages.store.adding import storing\n"
    dying += "with storing.locked(pathlib.Path('runs')): os._exit(1)"
    subprocess.run([COMMAND[0], "-c", dying])
    assert files_of("runs")
    subprocess.run([*COMMAND, "add", table("r.csv", 95)], check=True, timeout=60)


@pytest.mark.parametrize("named", [["r.csv"], ["r.csv", "--id", "X"], ["r.csv", "r.review.yml"]])
def test_a_review_is_stored_with_its_run(here, named):
    table("r.csv", 100)
    Path("r.review.yml").write_text("decision: fix_first\nwhy: 'no'\nitems: {q1: {owner: é}}")
    cli("add", *named)
    cli("add", *named)
    cli("check", status=1)


def test_a_later_review_is_stored_and_a_different_one_is_refused(here):
    cli("add", table("r.csv", 100))
    Path("r.review.yml").write_text("decision: fix_first")
    cli("add", "r.csv")
    Path("r.review.yml").write_text("decision: ship")
    assert "review differs" in cli("add", "r.csv", status=2).stderr
    cli("check", status=1)


@pytest.mark.parametrize("run_id", ["support.review", "draft-1"])
def test_an_id_that_would_not_be_read_again_is_refused(here, run_id):
    settings(ignore=["draft-*"])
    refusal = cli("add", table("r.csv", 95), "--id", run_id, status=2)
    assert "give another with --id" in refusal.stderr
    assert files_of("runs") == {}


def test_a_write_that_fails_leaves_none_of_the_files(here, monkeypatch):
    write = journal.write_new

    def write_one(path, content):
        if list(path.parent.glob("*.json")):
            raise OSError(28, "No space left on device")
        write(path, content)

    monkeypatch.setattr(journal, "write_new", write_one)
    cli("add", table("r1.csv", 95), table("r2.csv", 40), status=2)
    assert files_of("runs") == {}


KILLED_ADD = """
import os, sys
from evalpages.cli.main import main
from evalpages.store.adding import journal
write, written = journal.write_new, []
def write_then_die(path, content):
    write(path, content)
    written.append(path)
    if len(written) == int(sys.argv[1]):
        os._exit(9)
journal.write_new = write_then_die
main(["add", *sys.argv[2:]])
"""


@pytest.mark.slow
@pytest.mark.parametrize("writes", [1, 2, 3, 4])
def test_a_killed_add_ships_nothing_and_is_completed_by_the_next(here, writes):
    cli("add", table("r0.csv", 98), "--id", "r0")
    files = [table("r1.csv", 99), table("r2.csv", 100)]
    Path("r2.review.yml").write_text("decision: fix_first")
    assert subprocess.run([COMMAND[0], "-c", KILLED_ADD, str(writes), *files]).returncode == 9
    checks = ["check"], ["check", "--new", table("new.csv", 100)]
    builds = ["build"], ["build", "--keep-going"]
    for command in (*checks, *builds, ["report"], ["compare", "r0", "r0"]):
        assert "`evalpages add` has not finished" in cli(*command, status=2).stderr
    cli("add", *files)
    assert passes() == [98, 99, 100]
    assert len(files_of("runs")) == 4
    cli("check", status=1)


@pytest.mark.parametrize("content", [b"<<<<<<<", msgspec.msgpack.encode({"../out.json": b"{}"})])
def test_a_damaged_journal_is_named_and_writes_nothing(here, content):
    Path("runs").mkdir()
    Path("runs/.evalpages-add.unfinished").write_bytes(content)
    assert "unfinished: is damaged" in cli("add", table("r.csv", 95), status=2).stderr
    assert not Path("out.json").exists()


def test_files_with_no_order_are_refused(here):
    cli("add", table("before.csv", 95), table("after.csv", 40), status=2)
    assert files_of("runs") == {}


def test_an_estimate_that_the_file_itself_gives_is_kept(here):
    settings(prices={"m": {"input": 1, "output": 0}})
    rows = results("P", input_tokens=1000, cost_usd=7, cost_estimated=True)
    cli("add", write_runs(here / "out", run(0, rows, model="m")))
    assert reports()[0]["cost"]["total_usd"] == 7


def test_shards_are_one_run_and_are_stored_once(here):
    cli("add", shard("a.xml"), shard("b.xml"))
    cli("add", shard("a.xml"), shard("b.xml", 10))
    cli("add", "b.xml", "a.xml")
    cli("add", "b.xml")
    assert passes() == [100, 60]
    cli("check", status=1)


def test_samples_of_different_days_are_joined_only_when_asked(here):
    files = shard("a.xml", at="2026-03-01T09:00:00"), shard("b.xml", at="2026-03-02T09:00:00")
    cli("add", *files)
    assert passes() == [50, 50]
    cli("add", *files, "--merge", "--runs", "merged", "--id", "whole")
    assert [(each["id"], each["success"]["items"]) for each in reports("merged")] == [
        ("whole", 100)
    ]


def test_shards_that_were_stored_apart_are_not_stored_again(here):
    files = shard("a.xml", at="2026-03-01T09:00:00"), shard("b.xml", at="2026-03-01T09:01:00")
    for file in files:
        cli("add", file)
    assert "Added" not in cli("add", *files).stdout


@pytest.mark.parametrize(("decision", "status"), [("fix_first", 0), ("ship", 2)])
def test_one_shards_review_can_block_the_run_but_not_pass_it(here, decision, status):
    Path("b.review.yml").write_text(f"decision: {decision}")
    cli("add", shard("a.xml"), shard("b.xml"), status=status)
    cli("check", status=status or 1)


def test_results_take_no_commit_or_version_that_is_newer(here):
    git("init", "-q")
    git("commit", "-q", "--allow-empty", "-m", "later")
    git("tag", "v9")
    cli("add", table("2024-01-05.csv", 95))
    os.utime(table("old.csv", 95), (1e9, 1e9))
    cli("add", "old.csv")
    cli("add", table("fresh.csv", 95))
    facts = [(each.version, each.release, bool(each.commit)) for each in evalpages.load()]
    assert facts == [(None, False, False), (None, False, False), ("v9", True, True)]
