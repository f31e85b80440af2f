"""docs/publishing.md, followed to the letter, with a local remote in place of GitHub."""

import json
import os
import re
import subprocess
import sysconfig
from urllib.parse import parse_qs, urlsplit

import pytest
from action_runner import OWN_GIT, ROOT, git

pytestmark = pytest.mark.slow

GUIDE = (ROOT / "docs/publishing.md").read_text()


def follow_guide(folder, remote, site_url):
    script = "\n".join(re.findall(r"^```sh\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE))
    assert script.count("evalpages add") == 3
    script = script.replace("https://github.com/YOU/PROJECT.git", remote.as_uri())
    script = script.replace("https://YOU.github.io/PROJECT/", site_url)
    assert "https:" not in script
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    env = os.environ | OWN_GIT | {"PATH": path}
    folder.mkdir()
    done = subprocess.run(
        ["bash", "-euc", script], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "warning" not in done.stderr

    [session] = re.findall(r"^```console\n\$ (.*?)^```", GUIDE, re.DOTALL | re.MULTILINE)
    command, *shown = session.splitlines()
    checked = subprocess.run(command.split(), cwd=folder, env=env, capture_output=True, text=True)
    assert checked.returncode == 1
    assert [line for line in shown if line not in checked.stdout] == []


def open_link(page, link):
    """Waits for what the link promises, and says which kind of page that was."""
    page.goto("about:blank")  # or a link that differs only after the # would load nothing
    assert page.goto(link).ok
    address = urlsplit(link)
    kind = address.path.removeprefix("/sub/path/evals/").split("/")[0]
    if kind == "items":
        page.wait_for_selector(f'.ep-history [id="{address.fragment}"][aria-current]')
        page.wait_for_selector(f'.ep-shown h2 a[href$="/{address.fragment}.html"]')
        page.wait_for_selector(".ep-shown .ep-result")
    elif kind == "compare":
        runs = parse_qs(address.fragment)
        [base], [head] = runs["base"], runs["head"]
        page.wait_for_selector(f'.ep-comparison[data-base="{base}"][data-head="{head}"]')
    else:
        page.wait_for_selector("#decision")
    assert page.locator(".ep-notice[role=alert]").count() == 0
    return kind


def test_every_link_in_the_release_notes_opens_on_the_published_site(tmp_path, page, serve):
    project, remote, published = tmp_path / "project", tmp_path / "remote.git", tmp_path / "pages"
    git(tmp_path, "init", "--quiet", "--bare", remote)
    host_site = tmp_path / "host"
    git(tmp_path, "init", "--quiet", "--initial-branch", "gh-pages", host_site)
    (host_site / "index.html").write_text("Our own site")
    git(host_site, "add", ".")
    git(host_site, "commit", "--quiet", "--message", "Start our site")
    git(host_site, "push", "--quiet", remote, "gh-pages")
    site_url = serve(published)
    follow_guide(project, remote, site_url)
    git(tmp_path, "clone", "--quiet", "--branch", "gh-pages", remote, published)
    assert (published / "index.html").read_text() == "Our own site"
    assert "Start our site" in git(published, "log")
    published /= "evals"
    site_url += "evals/"

    notes, since = ((project / n).read_text() for n in ("notes.md", "notes-since-1.0.0.md"))
    assert "Broke (1)" in notes and "Fixed" not in notes
    assert "Broke (1)" in since and "Fixed (1)" in since
    # The decision and its reasons come before the comparison, and --since must not touch them.
    assert notes.split("**Against")[0] == since.split("**Against")[0]
    links = sorted(set(re.findall(r"\]\((.*?)\)", notes + since)))
    assert all(link.startswith(site_url) for link in links)
    assert {open_link(page, link) for link in links} == {"runs", "items", "compare"}

    lasting = re.findall(r"^\| `((?:latest|badges)/\S+)`", GUIDE, re.MULTILINE)
    assert [(published / address).is_file() for address in lasting] == [True] * 5
    latest = json.loads((published / "latest/support.json").read_text())
    page.goto(f"{site_url}latest/support.html#failures", wait_until="commit")
    page.wait_for_url(f"{site_url}{latest['url']}#failures")
    assert "1.1.0" in page.locator("h1").inner_text()
