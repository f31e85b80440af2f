import json
import re
from pathlib import Path
from xml.etree import ElementTree

import plotly.graph_objects as go
import pytest
from histories import ROOT, SAMPLES
from hostile import ODD_IDS
from sites import Crawl, Parsed, cli, files_holding, needs_samples

from evalpages.model import addresses

pytestmark = pytest.mark.slow

SITES = [
    "example",
    "hostile",
    *(pytest.param(n, marks=needs_samples) for n in ("inspect", "swe-bench")),
]


@pytest.mark.parametrize("name", SITES)
def test_no_link_or_anchor_is_broken(built, name):
    crawl = Crawl(built(name))
    assert len(crawl.pages) > 20
    assert crawl.faults() == []


def test_a_site_of_every_format_has_no_broken_link(here):
    cli("build", ROOT / "tests/fixtures")
    assert len(list(Path("site/runs").glob("*.html"))) > 10
    assert Crawl("site").faults() == []


@needs_samples
def test_inspect_logs_give_a_suite_per_task(built):
    cases = json.loads((SAMPLES / "expected.json").read_text())
    labels = [each["label"] for c in cases if c["format"] == "inspect" for each in c["runs"]]
    tasks = {label.partition(" / ")[0] for label in labels}
    assert {page.stem for page in (built("inspect") / "suites").iterdir()} == tasks


def test_figures_are_valid_plotly(built):
    pages = [built("example") / "runs/v1.8.0.html", *(built("hostile") / "suites").iterdir()]
    pages.append(built("example") / "suites/resume-review.html")
    figures = [a["data-figure"] for p in pages for _, a in Parsed(p).tags if "data-figure" in a]
    assert len(figures) > 12
    for figure in figures:
        assert go.Figure(json.loads(re.sub(r"--ep-[\w-]+", "red", figure))).data
        assert not re.search("<(?!br>)", json.dumps(json.loads(figure)))


def test_hostile_text_never_becomes_markup(built):
    site = built("hostile")
    pages = Crawl(site).pages
    folders = {path.relative_to(site.resolve()).parts[0] for path in pages}
    assert folders >= {"runs", "items", "compare", "suites"}
    for path, page in pages.items():
        assert not [a for _, a in page.tags if any(key.startswith("on") for key in a)], path
        assert not [link for link in page.links() if re.match(r"//|javascript:|x$", link)], path
        assert "<script>window.pwned" not in path.read_text(), path
    assert files_holding("root:x:0", site) == []
    assert "{{ 7*191 }}" in Parsed(site / "index.html").text
    badges = list((site / "badges").glob("*.svg"))
    assert badges
    for badge in badges:
        assert not list(ElementTree.parse(badge).iter("{http://www.w3.org/2000/svg}script"))


def test_addresses_are_distinct_and_safe_on_every_file_system():
    slugs = [addresses.slug(name) for name in ODD_IDS]
    assert len(set(slugs)) == len(slugs)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9_~-]{0,63}", slug) for slug in slugs)
    assert not {"con", "nul.txt", "index"} & set(slugs)


def test_addresses_never_change():
    assert (
        addresses.item("resume-review", "item_14", "v1.4.0")
        == "items/resume-review/item_14.html#v1.4.0"
    )
    assert addresses.run("Nightly/Run 1") == "runs/nightly-run-1~twhy347h5b.html"
    assert addresses.stored_comparison("a", "b") == "compare/a..b.html"
