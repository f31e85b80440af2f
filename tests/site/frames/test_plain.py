"""The plain frame, alone and inside a site that Zensical builds."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from histories import ROOT, run, write_runs
from sites import Crawl, Parsed, cli, files_holding, files_of, settings

from evalpages.site import shell

pytestmark = pytest.mark.slow


@pytest.fixture
def runs(here):
    return write_runs(here / "runs", run(0, "PP"), run(1, "PF"))


def test_it_needs_no_mkdocs_and_has_the_same_addresses(runs):
    cli("build", "-o", "material")
    settings(frame="plain")
    script = (
        "import sys, evalpages; sys.modules.update(mkdocs=None, material=None); evalpages.build()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    differing = set(files_of("site")) ^ set(files_of("material"))
    assert [name for name in differing if not name.startswith("assets/")] == []
    assert Crawl("site").faults() == []
    assert files_holding("EVALPAGESBODYSLOT", "site") == []


@pytest.mark.parametrize("frame", ["plain", "material"])
def test_the_words_for_slots_stay_text_in_a_title(here, frame):
    slots = [shell.TITLE, shell.DESCRIPTION, shell.ADDRESS, shell.TOOLBAR, shell.BODY]
    words = " ".join([*slots, "</head>"])
    write_runs(here / "runs", run(0, "PP"), run(1, "PF", title=f"Run {words}"))
    settings(frame=frame, title=f"Site {words}")
    cli("build")
    for page in ("site/index.html", "site/runs/r1.html"):
        assert Path(page).read_text().count('id="_content"') == 1
        assert f"Site {words}" in Parsed(page).text
    assert f"Run {words}" in Parsed("site/runs/r1.html").text


def test_the_title_logo_colours_and_address_are_used(runs):
    Path("mark.svg").write_text("<svg/>")
    look = {"title": "<b>Ours</b>", "logo": "mark.svg", "colors": {"primary": "#14532d"}}
    settings(frame="plain", site_url="https://example.org/evals", **look)
    cli("build")
    assert "<b>Ours</b>" in Parsed("site/runs/r1.html").text
    assert "../assets/own-logo.svg" in Parsed("site/runs/r1.html").links()
    assert "#14532d" in Path("site/runs/r1.html").read_text()
    assert "SLOT" not in Path("site/404.html").read_text()
    for link in set(Parsed("site/404.html").links()) - {"#_content"}:
        assert link.startswith("/evals/")
        assert Path("site", link.removeprefix("/evals/")).is_file()
    Path("mark.svg").unlink()
    assert "mark.svg: logo: no such file" in cli("build", status=2).stderr


@pytest.mark.skipif(not shutil.which("zensical"), reason="no zensical on PATH")
def test_the_recipe_for_zensical(runs):
    recipe = (ROOT / "docs/plugin.md").read_text().split("## Zensical")[1]
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", recipe, re.DOTALL))
    Path("evalpages.yml").write_text(blocks["yaml"])
    Path("zensical.toml").write_text(blocks["toml"])
    Path("docs").mkdir()
    Path("docs/index.md").write_text("# Host\n\n[A run](evals/runs/r1.html)")
    for _ in range(2):  # the second time over the first's output
        subprocess.run(["sh", "-ec", blocks["sh"]], check=True)
    published = files_of("site/evals")
    for name, content in files_of("docs/evals").items():
        assert name.startswith(".") or published[name] == content
    assert Crawl("site/evals").faults() == []
    links = {link.removeprefix("./") for link in Parsed("site/index.html").links()}
    assert {"evals/index.html", "evals/runs/r1.html"} <= links
    Path("runs/1.json").unlink()
    Path("docs/index.md").write_text("# Host")
    subprocess.run(["sh", "-ec", blocks["sh"]], check=True)
    assert not Path("site/evals/runs/r1.html").exists()
