"""What goes out of each field, today's and any later one, is what docs/secrets.md says."""

import csv
import io
import re
from pathlib import Path

import pytest
from every_text import outputs, write_project
from hostile import PAYLOAD
from markdown_it import MarkdownIt
from sites import Crawl, Parsed, cli, everything_in

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("here")]

SECRET = "Qx7Zk2Lm9Vb4Tn8Wc3Hd6Rf5"
# "The names that you gave", by the place of their field.
NAMES = re.compile(
    r"""
    (passing|failing|crashing|scored|dataset|unrun)_(id|tags|group|slice|scores_key|model_uses_model)
    |(passing|failing|crashing|scored)_preference_(a|b)
    |run_(id|title|suite|variant|version|commit|model|dataset|notices|not_run|settings_key)
    |run_(former_ids|former_ids_key|status_column|truth_column|token_prices_key|judge_model|rubric_\w+)
    |(review|settings)_\w+
    |issue_(title|owner|url)
    """,
    re.VERBOSE,
)
TEXT_OF_FAILURES = re.compile(r"(failing|crashing|run)_\w+")


def marker(place):
    return f"zq{place}qz"


def places_in(*texts):
    return set(re.findall(r"zq(\w+?)qz", "\n".join(texts).lower()))


def text_of(folder):
    return b"\n".join(content for _, content in everything_in(folder)).decode("latin-1")


@pytest.mark.parametrize("level", ["failures", "numbers"])
def test_only_names_and_what_the_level_allows_go_out(level):
    write_project(marker, publish={"text": level})
    said = cli("build").output
    published = places_in(said, text_of("site"), *outputs().values())
    # The cache must know where an attached file lies, to see it change.
    cached = {place for place in places_in(text_of(".cache")) if not place.endswith("_path")}
    texts = {place for place in published | cached if not NAMES.fullmatch(place)}
    if level == "failures":
        assert texts >= {"failing_output", "crashing_error", "failing_trace_attachments_data"}
        texts = {place for place in texts if not TEXT_OF_FAILURES.fullmatch(place)}
    assert texts == set()
    assert published >= {"passing_id", "issue_title", "review_why", "passing_slice"}


def test_add_stores_all_that_the_site_shows():
    write_project(marker, with_missing_files=False)
    cli("build")
    cli("add", "runs", "--runs", "stored")
    Path("runs/known-issues.yml").rename("stored/known-issues.yml")
    cli("build", "stored", "-o", "again")
    shown = places_in(text_of("site"))
    assert shown >= {"passing_output", "scored_contexts", "dataset_input", "review_why"}
    assert "issue_match" not in shown
    assert places_in(text_of("again")) == shown


@pytest.mark.parametrize(
    ("secret", "redact"), [(f"sk-proj-{SECRET}", {}), (SECRET, {"env": ["PLANTED"]})]
)
def test_a_secret_in_any_field_goes_nowhere(monkeypatch, secret, redact):
    monkeypatch.setenv("PLANTED", SECRET)

    def text(place):
        return f"{place} {secret}"

    write_project(text, redact=redact)
    said = [cli("build").output, *outputs().values()]
    write_project(text, with_missing_files=False, redact=redact)
    said.append(cli("add", "runs", "--runs", "stored").output)
    for output in (*said, *map(text_of, ("site", ".cache", "stored"))):
        assert "[masked]" in output or "first" in output
        assert SECRET[:8].lower() not in output.lower()


def assert_inert(page):
    tags = {tag for tag, _ in page.tags}
    assert not tags & {"textarea", "iframe"}
    assert not [key for _, attributes in page.tags for key in attributes if key.startswith("on")]
    assert not [link for link in page.links() if re.match(r"//|javascript:|x$", link)]
    assert not [each for _, each in page.tags if "evil" in each.get("src", "")]


def test_markup_and_formulas_in_any_field_stay_text():
    # A description is Markdown.
    own_words = {"description": "Ours", "title": PAYLOAD}
    write_project(lambda place: f"=1+1 {place} {PAYLOAD}", **own_words)
    cli("build")
    crawl = Crawl("site")
    assert crawl.faults() == []
    for path, page in crawl.pages.items():
        assert_inert(page)
        assert "<script>window.pwned" not in path.read_text(), path

    markdown = MarkdownIt("commonmark").enable("table")
    for name, output in outputs().items():
        assert "\x1b" not in output or name.endswith("html"), name
        if name.endswith(("markdown", "html")):
            stdout = re.sub(r"(?m)^warning: .*\n", "", output)
            page = markdown.render(stdout) if name.endswith("markdown") else stdout
            Path("output.html").write_text(page)
            assert "<script>window.pwned" not in page, name
            assert_inert(Parsed("output.html"))
        if name.endswith("markdown"):
            outside_code = re.sub(r"(?s)<code>.*?</code>", "", page)
            assert "@octocat" not in outside_code, name

    tables = list(Path("site/runs").glob("*.csv"))
    assert len(tables) == 3
    for table in tables:
        for row in csv.reader(io.StringIO(table.read_text(encoding="utf-8-sig"))):
            assert not [cell for cell in row if cell.startswith("=")]
