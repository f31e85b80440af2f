import re
from pathlib import Path

import pytest
from histories import ROOT, run, write_runs
from sites import Parsed, cli, files_holding, make_history, settings

pytestmark = pytest.mark.slow


def test_title_logo_colours_and_any_template_file_can_be_changed(here):
    write_runs(here / "runs", run(0, "P"))
    own = {
        "pages/toolbar.html": "own toolbar",
        "css/extra.css": ".own-rule{}",
        "theme/404.html": "lost",
    }
    for name, content in own.items():
        Path("site_template", name).parent.mkdir(parents=True)
        Path("site_template", name).write_text(content)
    Path("mark.svg").write_text("<svg/>")
    settings(title="A <b> title", logo="mark.svg", colors={"primary": "#123456", "accent": "teal"})
    cli("build", "--site-url", "https://example.org")
    page = Parsed("site/runs/r0.html")
    assert all(text in page.text for text in ("A <b> title", "own toolbar", "#123456", "teal"))
    assert "../assets/own-logo.svg" in page.links()
    assert len(files_holding(".own-rule", "site")) == 1
    assert Path("site/404.html").read_text() == "lost"
    Path("site_template/pages/toolbar.html").write_text("\n{% if %}")
    assert "toolbar.html: line 2" in cli("build", status=2).stderr


def override(name, old, new):
    text = (ROOT / "site_template/pages" / name).read_text()
    assert old in text
    Path("site_template/pages").mkdir(parents=True, exist_ok=True)
    Path("site_template/pages", name).write_text(text.replace(old, new))


def test_the_markup_of_outcomes_can_be_overridden(here):
    write_runs(here / "runs", run(0, "P"))
    override("indicators.html", '<b class="{{ word }}">', '<b class="own-{{ word }}">')
    cli("build")
    assert '<b class="own-passed">' in Path("site/runs/r0.html").read_text()


def test_an_override_that_nothing_reads_is_refused(here):
    write_runs(here / "runs", run(0, "P"))
    Path("site_template/pages").mkdir(parents=True)
    Path("site_template/pages/wrappers.html").write_text("{% macro link(a, b) %}{% endmacro %}")
    assert "wrappers.html: this template is no longer read" in cli("build", status=2).stderr


@pytest.mark.parametrize(("name", "macro"), [("result", "result"), ("indicators", "decision")])
def test_an_override_that_lacks_a_macro_is_named(here, name, macro):
    write_runs(here / "runs", run(0, "P"))
    override(f"{name}.html", f"macro {macro}(", "macro renamed(")
    message = cli("build", status=2).stderr
    assert f"{name}.html" in message
    assert f"'{macro}'" in message


def test_a_broken_override_is_named_though_a_worker_met_it_first(here):
    make_history(4, 500, "runs")
    override("item.html", "{% import", "{% imprt")
    message = cli("build", status=2).stderr
    assert "item.html" in message
    assert "unknown tag 'imprt'" in message


def test_dark_mode_has_the_same_colours_with_and_without_scripts():
    """One is chosen by an attribute and one by a media query, so CSS needs a rule for each."""
    styles = (ROOT / "site_template/css/base.css").read_text(encoding="utf-8")
    with_scripts, without = re.findall(r"\{([^{}]*color-scheme: dark;)", styles)
    assert "--ep-text" in with_scripts
    assert with_scripts == without
