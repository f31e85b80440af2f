"""The site opens whole after git and Jekyll have handled it."""

import os
import re
import shutil
import subprocess
from codecs import BOM_UTF8
from pathlib import Path

import pytest
from histories import run, write_runs
from pictures import data_uri, png
from playwright.sync_api import expect
from sites import cli, files_of

pytestmark = pytest.mark.slow

ATTACHED_TEXTS = [
    "---\ntitle: A prompt\n---\nAnswer {{ question }}\n",
    "--- \r\n---\r\n{% set x = 1 %}\r\n",
    "---\npermalink: /login.html\n---\n<script>alert(1)</script>\n",
    "--- a/file\n+++ b/file\n",
]
LOAD_ALL = "(names) => Promise.all(names.map(evalpages.data)).then((all) => all.length)"


def through_git(site, attributes, folder, left_out=()):
    """The site as a clone has it, after a commit under `attributes`."""
    shutil.copytree(site, folder / "origin/evals", ignore=shutil.ignore_patterns(*left_out))
    (folder / "origin/.gitattributes").write_text(attributes + "\n")
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    git = ["git", "-C", folder / "origin", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    for step in ("init", "add .", "commit --message Publish", "clone . ../clone"):
        subprocess.run([*git, *step.split()], env=env, check=True, capture_output=True)
    return folder / "clone/evals"


def check_opens_whole(page, site, url):
    page.goto(f"{url}index.html")
    names = [f"data/{name}" for name in files_of(site / "data")]
    assert page.evaluate(LOAD_ALL, names) == len(names) > 50
    page.goto(f"{url}suites/resume-review.html")
    chart = page.locator(".ep-chart").first
    chart.scroll_into_view_if_needed()
    expect(chart.locator(".main-svg").first).to_be_visible()


@pytest.fixture
def site_with_attachments(here):
    files = [data_uri(text.encode(), "text/plain") for text in ATTACHED_TEXTS] + [data_uri(png())]
    attachments = [{"data": data} for data in files]
    ids = ["_private", "#1", ".env", "backup~", "node_modules"]
    rows = [{"id": each, "passed": False, "attachments": attachments} for each in ids]
    write_runs(here / "runs", run(0, "F") | {"id": "_first", "suite": "_suite", "results": rows})
    cli("build")
    return here / "site"


@pytest.mark.parametrize("attributes", ["*.js text eol=crlf", "* text", "* text eol=crlf"])
def test_the_example_opens_after_git_even_without_its_dot_files(built, page, tmp_path, attributes):
    site = through_git(built("example"), attributes, tmp_path, left_out=[".*"])
    assert files_of(site / "data") == files_of(built("example") / "data")
    check_opens_whole(page, site, f"{site.as_uri()}/")


@pytest.mark.parametrize(
    "attributes", ["* text", "* text eol=crlf ident", "*.js working-tree-encoding=UTF-16"]
)
def test_git_changes_no_byte_of_a_site(site_with_attachments, here, attributes):
    site = through_git(site_with_attachments, attributes, here)
    assert files_of(site) == files_of(site_with_attachments)


def test_no_file_is_one_that_jekyll_renders_or_skips(site_with_attachments):
    files = files_of(site_with_attachments)
    assert [name for name, content in files.items() if re.match(rb"---\s*\n", content)] == []
    assert [name for name in files if name.endswith((".md", ".markdown"))] == []
    skipped = [name for name in files if re.search(r"(^|/)[._#~]|~(/|$)", name)]
    assert skipped == [".gitattributes", ".nojekyll"]
    attached = files_of(site_with_attachments / "attachments")
    texts = [attached[name].removeprefix(BOM_UTF8) for name in attached if name.endswith(".txt")]
    expected = [text.splitlines() for text in ATTACHED_TEXTS]
    assert sorted(text.decode().splitlines() for text in texts) == sorted(expected)


@pytest.mark.skipif(not shutil.which("jekyll"), reason="no jekyll on PATH")
def test_jekyll_copies_the_site_as_it_is(site_with_attachments, built, page, serve):
    shutil.copytree(built("example"), "branch/evals")
    shutil.copytree(site_with_attachments, "branch/attached")
    command = ["jekyll", "build", "--safe", "--source", "branch", "--destination", "served"]
    subprocess.run(command, check=True)
    visible = {name: content for name, content in files_of("branch").items() if "/." not in name}
    assert files_of("served") == visible
    check_opens_whole(page, Path("served/evals"), serve("served") + "evals/")
