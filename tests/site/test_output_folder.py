"""A build removes and replaces only what a build wrote."""

import os
import subprocess
from pathlib import Path

import pytest
from histories import run, write_runs
from sites import COMMAND, cli, files_of

pytestmark = pytest.mark.slow

MINE = {
    "CNAME": b"evals.example.org\n",
    ".well-known/security.txt": b"Contact: us",
    "notes/plan.md": b"# Plan",
    "sitemap.xml": b"<urlset/>",
    "404.html": b"<p>Lost?",
    "runs/about.html": b"<p>How we run evals",
    "runs/budget.csv": b"id,cost",
    "data/chart.js": b"draw()",
}
# As release 4c56716 left a site: its marker lists no files.
UNLISTED = {
    "evalpages-site.txt": b"Built by evalpages. The next build replaces this folder.\n",
    "runs/gone.html": b"<p>An answer that is now withheld",
}


def put(files):
    for name, content in files.items():
        Path("docs", name).parent.mkdir(parents=True, exist_ok=True)
        Path("docs", name).write_bytes(content)


@pytest.fixture(autouse=True)
def runs(here):
    write_runs(here / "runs", run(0, "PP"), run(1, "PF"))


def clean_site():
    cli("build", "-o", "clean")
    return files_of("clean")


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_rebuild_keeps_the_users_files_and_drops_its_own_old_ones(line_end):
    cli("build", "-o", "docs")
    put(MINE)
    Path("docs/empty").mkdir()
    Path("docs/link").symlink_to("notes")
    marker = Path("docs/evalpages-site.txt")
    marker.write_bytes(marker.read_bytes().replace(b"\n", line_end))
    Path("runs/1.json").unlink()
    cli("build", "-o", "docs")
    assert files_of("docs") == clean_site() | MINE
    assert Path("docs/empty").is_dir()
    assert Path("docs/link").readlink() == Path("notes")


def test_a_site_that_lists_no_files_stops_the_build_and_loses_nothing():
    put(UNLISTED | MINE)
    said = cli("build", "-o", "docs", status=2).stderr
    assert "docs: holds a site that does not list its files" in said
    assert "Move out what is yours, delete the folder" in said
    assert files_of("docs") == UNLISTED | MINE


def test_a_users_file_in_a_new_pages_place_stops_the_build():
    cli("build", "-o", "docs")
    put({"runs/r2.html": b"mine"})
    before = files_of("docs")
    write_runs(Path("runs"), run(2, "PP"))
    assert "r2.html: was not written by evalpages" in cli("build", "-o", "docs", status=2).stderr
    assert files_of("docs") == before


def test_a_site_left_aside_is_kept_when_its_place_has_been_taken():
    cli("build", "-o", "docs")
    put(MINE)
    Path(".docs.evalpages-build/new").mkdir(parents=True)
    Path("docs").rename(".docs.evalpages-build/old")
    Path("docs").mkdir()
    assert "a stopped build left" in cli("build", "-o", "docs", status=2).stderr
    assert files_of(".docs.evalpages-build/old").items() >= MINE.items()


def test_builds_that_share_no_temporary_folder_and_no_cache_give_a_whole_site(here):
    builds = []
    for name in "abc":
        (here / name).mkdir()
        env = os.environ | {"TMPDIR": str(here / name)}
        builds.append(subprocess.Popen([*COMMAND, "build", "--no-cache"], env=env))
    assert [each.wait() for each in builds] == [0, 0, 0]
    assert files_of("site") == clean_site()
    assert not list(here.glob(".site*"))
