"""`evalpages accept`, and a month of living with the gate."""

import json
import random
import re
import shlex
from pathlib import Path

import pytest
import yaml
from histories import results, run
from sites import cli, reports, settings

GOOD, BAD = "P" * 40, "F" * 8 + "P" * 32
REVIEW = Path("runs/r3.review.yml")

pytestmark = pytest.mark.usefixtures("here")


def store(number, letters, cost=0.01, **facts):
    Path("runs").mkdir(exist_ok=True)
    data = run(number, results(letters, cost_usd=cost), **facts)
    Path(f"runs/{number}.json").write_text(json.dumps(data))


def history(last=BAD, cost=0.01):
    for number in range(3):
        store(number, GOOD)
    store(3, last, cost)


def run_printed_command(output):
    (command,) = re.findall(r"evalpages (accept .*)", output)
    return cli(*shlex.split(command.replace('"..."', '"It was meant."')))


def test_the_printed_command_clears_the_run_and_later_ones_start_from_it():
    history()
    output = cli("check", status=1).stdout
    assert 'evalpages accept r3 --only drop --why "..."' in output
    run_printed_command(output)
    assert "Accepted in a review: the drop." in cli("check").stdout
    store(4, BAD)
    assert reports()[0]["decision"]["rules"] == []
    store(5, "F" * 16 + "P" * 24)
    cli("check", status=1)


def test_accepting_a_cost_accepts_no_drop():
    history(cost=0.03)
    assert "--only" not in cli("check", status=1).stdout
    assert "Still open: The pass rate fell" in cli("accept", "r3", "--only=cost", "--why=a").stdout
    cli("check", status=1)
    store(4, BAD, 0.03)
    assert reports()[0]["decision"]["rules"] == ["worse"]
    cli("accept", "r3", "--only=drop", "--why=b")
    assert [each["decision"]["outcome"] for each in reports("--all")][3:] == ["ship", "ship"]


def test_an_acceptance_lapses_aloud_when_the_results_are_overwritten():
    history()
    cli("accept", "latest", "--why", "Meant.")
    store(3, "F" * 40)
    result = cli("check", status=1)
    assert "acceptance has lapsed" in result.stdout
    assert "acceptance has lapsed" in result.stderr
    cli("accept", "r3", "--only=drop", "--why", "This too.")
    assert "decision" not in yaml.safe_load(REVIEW.read_text())
    cli("check")


def test_an_acceptance_outlives_other_row_order_and_withheld_text():
    rows = [{"input": f"Question {n}?", "passed": n > 8} for n in range(40)]
    Path("runs").mkdir()
    for day, text in enumerate(("true", "true", None), 1):
        lines = [f"{row['input']},{text or row['passed']}" for row in rows]
        Path(f"runs/2026-01-0{day}.csv").write_text("\n".join(["question,passed", *lines]))
    cli("accept", "latest", "--why", "Meant.")
    Path("runs/2026-01-03.csv").write_text("\n".join(["question,passed", *reversed(lines)]))
    settings(publish={"text": "numbers"})
    assert "lapsed" not in cli("check").output


def test_the_fingerprint_of_known_results_never_changes():
    history()
    cli("accept", "r3", "--why", "Meant.")
    assert yaml.safe_load(REVIEW.read_text())["fingerprint"] == "r74825d72707164e8"


@pytest.mark.parametrize(
    "text",
    [
        "# Ask first.\nwhy: Seen.\nitems:\n  item_0: {owner: search}  # theirs\n",
        "\ufeff# Ask first.\r\nWhy: Seen.\r\nitems:\r\n  item_0: {owner: search}\r\n",
        "# Ask first.\n",
    ],
)
def test_a_review_keeps_what_it_holds(text):
    history()
    REVIEW.write_text(text, encoding="utf-8", newline="")
    cli("accept", "r3", "--why", "no: it's #1", "--by", "eval team")
    written = REVIEW.read_text()
    assert "# Ask first." in written
    assert [
        word for word in ("Seen.", "search", "theirs") if (word in text) != (word in written)
    ] == []
    output = cli("check").stdout
    assert "Accepted by eval team" in output
    assert "no: it's #1" in output


def test_a_json_review_stays_json():
    history()
    Path("runs/r3.review.json").write_text('{"by": "eval team"}')
    cli("accept", "r3", "--why", "Meant.")
    assert json.loads(Path("runs/r3.review.json").read_text())["causes"] == ["drop"]
    cli("check")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["r3", "--why", "..."], "needs your reason"),
        (
            ["r3", "--why", "a", "--only", "cost"],
            "nothing to accept under --only cost; it has drop",
        ),
        (["r9", "--why", "a"], "no run has the id"),
    ],
)
def test_bad_usage_writes_nothing(arguments, message):
    history()
    assert message in cli("accept", *arguments, status=2).stderr
    assert not REVIEW.exists()


def test_a_reviewers_fix_first_is_not_overwritten():
    history()
    REVIEW.write_text("decision: fix_first\n")
    assert "says fix first" in cli("accept", "r3", "--why", "a", status=2).stderr
    assert REVIEW.read_text() == "decision: fix_first\n"


def test_check_says_what_a_bare_accepted_still_lacks():
    history()
    REVIEW.write_text("accepted: true\n")
    assert "passes only with decision: ship" in cli("check", status=1).stdout


def test_a_secret_in_the_reason_is_not_stored():
    history()
    key = "sk-ant-api03-" + "aB3dE6gH9" * 10
    cli("accept", "r3", "--why", f"It used {key}.")
    assert key not in REVIEW.read_text()


@pytest.mark.parametrize("run_id", ["a b; $(touch x)", "--help", "it's"])
def test_the_command_holds_any_id(run_id):
    history()
    store(3, BAD, id=run_id)
    run_printed_command(cli("check", status=1).stdout)
    cli("check")


def month(seed):
    """Each night's kind and decision: 40 items with timeouts, two real changes and a regression."""
    rng = random.Random(seed)
    chances = [0.995] * 32 + [0.7] * 5 + [0.03] * 3
    for path in Path().glob("runs/*"):
        path.unlink()
    for night in range(30):
        now = chances.copy()
        if night in (16, 17, 18):
            now[:6] = [0.02] * 6
        letters = ["E" if rng.random() < 0.015 else "FP"[rng.random() < each] for each in now]
        if night >= 23:  # two hopeless items go, and four new ones come
            letters[38:] = ["", "", *"PPPP"]
        store(night, letters, 0.013 if night >= 7 else 0.01)
        if night in (7, 23):
            output = cli("check", "--fail-on=investigate", status=1).stdout
            run_printed_command(output)
    return [each["decision"]["outcome"] for each in reports("--all")]


@pytest.mark.slow
def test_a_simulated_month():
    quiet = []
    for seed in range(30):
        outcomes = month(seed)
        assert outcomes[16:19] == ["fix_first"] * 3
        assert (outcomes[7], outcomes[23]) == ("ship", "ship")
        quiet += [outcomes[night] for night in range(1, 30) if night not in (7, 16, 17, 18, 23)]
    assert quiet.count("ship") >= 0.95 * len(quiet)
