import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from histories import results, run, write_runs
from hostile import hostile_runs
from playwright.sync_api import expect
from sites import Parsed, cli, files_holding, files_of

pytestmark = pytest.mark.slow

EXTENSIONS = ["attr_list", "md_in_html", "pymdownx.snippets", "pymdownx.superfences", "admonition"]


def mkdocs(*arguments, status=0):
    command = [sys.executable, "-m", "mkdocs", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def host(links="", plugin="evalpages", **config):
    Path("docs").mkdir(exist_ok=True)
    Path("docs/index.md").write_text(f"# Host\n\nHome text. {links}")
    Path("docs/guide.md").write_text("# Guide\n\nGuide text.")
    theme = {"name": "material", "font": False, "features": ["navigation.instant"]}
    base = {"site_name": "Host", "theme": theme, "markdown_extensions": EXTENSIONS}
    plugins = ["search", *([plugin] if plugin else [])]
    Path("mkdocs.yml").write_text(yaml.safe_dump(base | {"plugins": plugins} | config))


@pytest.fixture
def runs(here):
    rows = [results(each, output=f"answer {each}", cost_usd=0.1) for each in ("PPP", "FPP", "PPF")]
    return write_runs(here / "runs", *(run(n, each) for n, each in enumerate(rows)))


@pytest.mark.parametrize("use_directory_urls", [True, False])
def test_a_strict_host_site_with_instant_navigation(runs, serve, page, use_directory_urls):
    url = serve("site")
    links = "[Reports](evals/index.md) [Run](evals/runs/r1.html) ![b](evals/badges/default.svg)"
    host(links, site_url=url, use_directory_urls=use_directory_urls, nav=["index.md", "guide.md"])
    mkdocs("build", "--strict")
    page.goto(url)
    page.locator("article").get_by_role("link", name="Reports").click()
    expect(page.locator(".ep-chart .main-svg").first).to_be_visible()
    page.locator(".ep-toolbar").get_by_role("link", name="Failures").click()
    page.get_by_role("link", name="item_0").click()
    expect(page.locator(".ep-shown")).to_contain_text("answer FPP")
    page.locator(".ep-dots a").first.click()
    expect(page.locator(".ep-shown")).to_contain_text("answer PPP")
    page.locator(".md-nav--primary").get_by_role("link", name="Guide").click()
    expect(page.locator("article")).to_contain_text("Guide text.")
    page.go_back()
    expect(page.locator(".ep-shown")).to_contain_text("answer PPP")
    page.go_back()
    expect(page.locator(".ep-shown")).to_contain_text("answer FPP")
    assert "SLOT" not in page.content()


def test_the_hosts_pages_are_left_alone_and_its_extensions_never_see_run_text(here):
    write_runs(here / "runs", *hostile_runs())
    host(plugin=None)
    mkdocs("build", "-d", "before")
    host(plugin={"evalpages": {"folder": "quality/evals"}})
    mkdocs("build", "--strict")

    def article(site):
        return Path(site, "guide/index.html").read_text().split("<article")[1].split("</article")[0]

    assert article("site") == article("before")
    assert "quality/evals/index.html" in Parsed("site/index.html").links()
    added = set(files_of("site")) - set(files_of("before"))
    assert "quality/evals/index.html" in added
    assert files_holding("&lt;script&gt;window.pwned", "site")
    assert all(name.startswith("quality/evals/") for name in added)
    assert files_holding("root:x:0", "site") == []
    assert not [f for f in files_holding("<script>window.pwned", "site") if f.endswith(".html")]


def test_the_plugin_and_the_command_make_the_same_reports(runs):
    host()
    mkdocs("build", "-d", "hosted")
    cli("build")
    assert files_of("hosted/evals/data") == files_of("site/data")
    bodies = [
        Path(folder, "runs/r1.html")
        .read_text()
        .split('<div class="ep-top">')[1]
        .split("<script src")[0]
        for folder in ("hosted/evals", "site")
    ]
    assert bodies[0] == bodies[1]


def test_bad_input_stops_the_build_before_the_site_is_emptied(runs):
    host()
    mkdocs("build")
    before = files_of("site")
    Path("runs/broken.json").write_text("{")
    said = mkdocs("build", status=1)
    assert "broken.json: line 1" in said
    assert "Traceback" not in said
    assert files_of("site") == before


def test_runs_inside_the_docs_are_refused(here):
    host(plugin={"evalpages": {"runs": "docs/runs"}})
    write_runs(here / "docs/runs", run(0, "P"))
    assert "move the runs out of the docs" in mkdocs("build", status=1)


def test_gh_deploy_to_a_local_remote(runs):
    host()
    for command in (
        "init -q --bare remote.git",
        "init -q",
        "config user.name test",
        "config user.email test@example.org",
        "commit -q --allow-empty -m first",
        "remote add origin remote.git",
    ):
        subprocess.run(["git", *command.split()], check=True)
    mkdocs("gh-deploy", "--strict")
    listing = ["git", "-C", "remote.git", "ls-tree", "-r", "--name-only", "gh-pages"]
    deployed = subprocess.check_output(listing, text=True).split()
    assert {"index.html", "evals/runs/r2.html", "evals/data/runs/r2/0.js"} <= set(deployed)


@pytest.mark.parametrize("folder", ["evals", "moved/evals"])
def test_a_dirty_build_leaves_no_withheld_text_behind(runs, folder):
    host()
    mkdocs("build")
    assert files_holding("answer FPP", "site")
    Path("site/evals/notes.txt").write_text("mine")
    Path("runs/2.json").unlink()
    Path("evalpages.yml").write_text("publish: {text: numbers}")
    host(plugin={"evalpages": {"folder": folder}})
    mkdocs("build", "--dirty")
    assert files_holding("answer FPP", "site") == files_holding("answer PPF", "site") == []
    assert Path("site", folder, "runs/r1.html").is_file()
    assert Path("site/evals/notes.txt").read_text() == "mine"


def test_a_dirty_build_stops_at_a_site_that_lists_no_files_and_removes_nothing(runs):
    host()
    mkdocs("build")
    Path("site/old").mkdir()
    Path("site/old/evalpages-site.txt").write_text("Built by evalpages.")
    Path("site/old/index.html").write_text("An answer that is now withheld")
    before = files_of("site")
    said = mkdocs("build", "--dirty", status=1)
    assert "old: holds a site that does not list its files" in said
    assert "Traceback" not in said
    assert files_of("site") == before


def test_a_host_page_can_link_to_both_kinds_of_comparison(runs):
    addresses = ["evals/compare/r0..r1.html", "evals/compare/index.html#base=r0&head=r2"]
    host(" ".join(f"[link]({each})" for each in addresses), validation={"anchors": "warn"})
    mkdocs("build", "--strict")
    assert set(addresses) <= set(Parsed("site/index.html").links())
    assert "Compare two runs" in Parsed("site/evals/compare/index.html").text


@pytest.mark.parametrize("stop", ["raise KeyboardInterrupt", "raise OSError", "os._exit(1)"])
def test_a_build_that_stops_loses_no_site(runs, stop):
    def stop_a_build(statement):
        Path("hook.py").write_text(f"import os\ndef on_post_page(output, **_):\n    {statement}")
        host(hooks=["hook.py"])
        mkdocs("build", status=1)

    host()
    mkdocs("build")
    before = files_of("site")
    stop_a_build(stop)
    if "_exit" in stop:  # killed, so it is the next build that puts the site back
        stop_a_build("raise OSError")
    assert files_of("site") == before
    host()
    mkdocs("build")
    assert set(files_of("site")) == set(before)


MINIFIERS = [
    {"minify": {"minify_html": True, "htmlmin_opts": {"remove_comments": True}}},
    "minify_html",
    {"minify_html": {"allow_removing_spaces_between_attributes": True}},
]


@pytest.mark.parametrize("minifier", MINIFIERS)
def test_a_minified_frame_keeps_its_styles_and_holds_run_text_as_text(here, page, minifier):
    item = "a onclick=alert(1) b"
    rows = [{"id": item, "passed": False, "output": "the answer"}]
    write_runs(here / "runs", run(0, "F") | {"results": rows})
    host(plugins=["evalpages", minifier], theme={"name": "material", "font": False})
    mkdocs("build", "--strict")
    [item_page] = here.glob("site/evals/items/*/*.html")
    page.goto(item_page.as_uri())
    expect(page.locator(".ep-shown")).to_contain_text("the answer")
    assert item in page.locator("head meta[name=description]").get_attribute("content")
    assert page.locator("[onclick]").count() == 0
    assert page.locator("head link[href$='.style.css']").count() == 1


def test_a_minifier_of_all_scripts_finds_neither_the_reports_nor_the_last_site(runs):
    minify = {"minify_js": True, "js_files": "**/*.js", "minify_css": True, "css_files": "**/*.css"}
    host()
    mkdocs("build")
    before = files_of("site/evals")
    host(plugins=["search", "evalpages", {"minify": minify}])
    mkdocs("build")
    assert files_of("site/evals") == before


def test_a_plugin_that_takes_a_pages_content_away_stops_the_build(runs):
    Path("hook.py").write_text("def on_post_page(output, **_):\n    return '<head></head><body>'")
    host(hooks=["hook.py"])
    assert "another plugin leaves out each page's content" in mkdocs("build", status=1)
