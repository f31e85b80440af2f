"""Reviews that are named after something which the site does not show."""

import json
from pathlib import Path

import pytest
from histories import run, write_runs
from sites import cli, files_holding, settings

from evalpages.model import addresses

pytestmark = pytest.mark.slow

PROMPT = "Quince {{ question }}"


def assert_blocks_and_hides(review, hidden="quince"):
    """Each history ships until the review is found."""
    said = cli("check").output
    Path(review).write_text("decision: fix_first")
    for _ in ("read afresh", "from the cache"):
        said += cli("build").output + cli("check", status=1).output
    assert files_holding(hidden, "site") == []
    assert hidden not in said.lower()


@pytest.mark.parametrize(
    ("file", "run_id", "review"),
    [
        ("new.json", "quince-2", "quince-2"),
        ("new.json", "for quince/2", addresses.run_slug("for quince/2")),
        ("quince-2.json", None, "quince-2"),
        ("team/new.json", "quince-2", "team/quince-2"),
        ("quince/new.json", "r2", "quince/r2"),
        ("quince/new.json", None, "quince/new"),
    ],
)
def test_a_review_finds_a_run_whose_name_is_masked(here, file, run_id, review):
    settings(redact={"patterns": ["quince"]})
    write_runs(here / "runs", run(1, "P" * 100, suite="s"))
    Path("runs", file).parent.mkdir(exist_ok=True)
    Path("runs", file).write_text(json.dumps(run(2, "P" * 100, suite="s", id=run_id)))
    assert_blocks_and_hides(f"runs/{review}.review.yml")


def test_suites_that_share_a_masked_id_keep_their_own_reviews(here):
    settings(redact={"patterns": ["quince"]})
    for number, suite in enumerate("ab"):
        write_runs(here / "runs", run(number, "P" * 100, suite=suite))
        write_runs(here / "runs", run(number + 2, "P" * 100, suite=suite, id="quince"))
    assert_blocks_and_hides("runs/quince..b.review.yml")
    cli("check", "--suite", "a")


@pytest.mark.parametrize("level", ["failures", "numbers"])
def test_a_review_finds_a_stored_run_whose_id_holds_a_withheld_prompt(here, level):
    for number in (1, 2):
        rows = run(number, "P" * 100, suite="s", id=None, variant=f"model / {PROMPT}")
        Path(f"{number}.json").write_text(json.dumps(rows))
        cli("add", f"{number}.json")
    newest = max(Path("runs").glob("*quince*.json"))
    settings(publish={"text": level})
    assert_blocks_and_hides(newest.with_suffix(".review.yml"))
