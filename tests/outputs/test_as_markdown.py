import re

import pytest
from histories import results, run, write_runs
from hostile import hostile_runs
from markdown_it import MarkdownIt
from sites import Crawl, cli

SITE = "https://example.org/evals/"


def notes(*arguments):
    return cli(*arguments, "--format", "markdown", "--site-url", SITE).stdout


def links(text):
    return [link.removeprefix(SITE) for link in re.findall(r"\]\((https://example[^)]+)\)", text)]


def test_notes_give_the_decision_the_numbers_and_what_moved(here):
    write_runs(here / "runs", run(0, "PPPPPF"), run(1, results("FPPPPP", reason="Wrong city")))
    text = notes("report")
    assert text.startswith("### ✅ Ship: `default r1`")
    assert "| 5 | 1 | 83.3% (43.6 to 97.0%) |" in text
    assert f"| [`item_0`]({SITE}items/default/item_0.html#r1) | `Wrong city` |" in text
    assert "| Fixed (1) |" in text


def test_an_item_that_failed_only_some_attempts_is_marked(here):
    write_runs(here / "runs", run(0, ["PPP", "PPP"]), run(1, ["PFF", "FFF"]))
    text = notes("report")
    assert "item_0.html#r1) (mixed: 1 of 3 attempts passed) |" in text
    assert text.count("(mixed") == 1


@pytest.mark.slow
def test_every_link_resolves_after_earlier_and_later_runs_are_added(here):
    write_runs(here / "runs", run(2, "PPF"), run(4, "FPP"))
    printed = links(notes("report", "--all") + notes("compare", "r2", "r4"))
    write_runs(here / "runs", run(0, "PPP"), run(3, "FF"), run(9, "P"))
    cli("build")
    crawl = Crawl("site")
    assert len(set(printed)) == 6
    assert [link for link in printed if not crawl.resolves(link)] == []


def test_since_compares_with_that_versions_release(here):
    release = run(0, "PPPP", version="v1.0", release=True)
    write_runs(here / "runs", release, run(1, "FPPP", version="v1.0"), run(2, "FFPP", version="v2"))
    assert "**Against [`r0`]" in notes("report", "--since", "1.0")
    assert "did you mean 'v1.0'" in cli("report", "--since", "v1.1", status=2).stderr


def test_a_new_run_links_only_to_stored_runs(here):
    write_runs(here / "runs", run(0, "PP"))
    write_runs(here / "new", run(1, "FP"))
    assert set(links(notes("report", "--new", "new/0.json"))) == {"runs/r0.html"}


def test_run_text_stays_in_code_spans_and_in_its_cell(here):
    write_runs(here / "runs", *hostile_runs())
    text = notes("report", "--all")
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    inline = [child for token in tokens for child in token.children or ()]
    assert {token.type for token in inline} <= {
        *("text", "code_inline", "link_open", "link_close", "strong_open", "strong_close")
    }
    assert not re.search("[@#<`]", "".join(t.content for t in inline if t.type == "text"))
    targets = [token.attrs["href"] for token in inline if token.type == "link_open"]
    assert targets
    assert all(target.startswith(SITE) for target in targets)
    assert any("a|b" in token.content for token in inline if token.type == "code_inline")
    assert {t.type for t in tokens}.isdisjoint({"fence", "code_block"})
    ours = {"<details><summary>How sure is this?</summary>", "</details>"}
    assert {t.content.strip() for t in tokens if t.type == "html_block"} <= ours


def test_long_notes_are_cut_between_rows_and_keep_every_decision(here):
    rows = results("F" * 40, reason="é" * 500)
    write_runs(here / "runs", *(run(0, rows, variant=f"v{n}") | {"id": f"v{n}"} for n in range(30)))
    text = notes("report")
    assert len(text.encode()) < 65_536
    assert text.endswith(f"The rest is on [the report site]({SITE}index.html).\n")
    assert all(line.endswith("|") for line in text.splitlines() if line.startswith("|"))
    assert text.count("| ❌ Fix first |") == 30
