"""What a run of preferences decides, and where its result is shown."""

import json
from pathlib import Path

import pytest
from sites import Crawl, cli, everything_in, reports, settings

pytestmark = pytest.mark.usefixtures("here")

WINNERS = {"a": "model_a", "b": "model_b", "t": "tie"}


def judged(winners, a="red", b="blue", start=0, **more):
    rows = []
    for number, letter in enumerate(winners, start):
        sides = {"model_a": a, "model_b": b, "answer_a": f"{a} says", "answer_b": f"{b} says"}
        rows.append({"id": f"q{number}", **sides, "winner": WINNERS[letter], **more})
    return rows


def save(rows, day=1):
    Path("runs").mkdir(exist_ok=True)
    Path(f"runs/2026-03-0{day}.json").write_text(json.dumps(rows))


def decision():
    found = reports()[-1]["decision"]
    return found["outcome"], found["rules"]


@pytest.mark.parametrize(
    ("winners", "expected", "status"),
    [
        ("b" * 20 + "a" * 5, ("ship", []), 0),
        ("a" * 20 + "b" * 5, ("fix_first", ["candidate_worse"]), 1),
        ("b" * 14 + "a" * 11, ("investigate", ["candidate_not_better"]), 0),
        ("t" * 200, ("investigate", ["candidate_not_better"]), 0),
    ],
)
def test_better_ships_and_worse_is_fix_first(winners, expected, status):
    save(judged(winners, version="1.0"))
    assert decision() == expected
    cli("check", status=status)
    cli("check", "--version", "1.0", status=status)
    cli("check", "--fail-on", "investigate", status=int(expected[0] != "ship"))


def test_accepting_clears_one_run_and_not_the_next():
    save(judged("a" * 20))
    cli("accept", "latest", "--only", "drop", "--why", "It is far cheaper.")
    cli("check")
    save(judged("a" * 21), day=2)
    cli("check", status=1)


def test_a_smaller_win_than_last_time_still_ships():
    save(judged("b" * 100))
    save(judged("b" * 70 + "a" * 30), day=2)
    assert decision() == ("ship", [])


@pytest.mark.parametrize(
    ("a", "b", "stated", "baseline"),
    [
        ("red", "blue", None, "red"),
        ("red", "blue", "Blue", "blue"),
        ("red", "Baseline", None, "Baseline"),
        ("new prompt", "blue", None, "blue"),
        ("prompt-v10", "prompt-v9", None, "prompt-v9"),
        ("gpt-5", "gpt-4", None, "gpt-5"),
        ("red", "blue", "green", None),
    ],
)
def test_the_baseline(a, b, stated, baseline):
    save(judged("b" * 20, a, b))
    settings(baseline=stated)
    assert reports()[0]["preferences"]["baseline"] == baseline
    assert decision()[0] == {a: "ship", b: "fix_first", None: "investigate"}[baseline]


def test_shuffled_sides_do_not_say_which_is_the_candidate():
    save(judged("b" * 10) + judged("a" * 10, "blue", "red", start=10))
    assert decision() == ("investigate", ["no_baseline_side"])


def test_a_lean_that_cannot_change_the_result_does_not_stop_the_run():
    save(judged("b" * 30 + "a" * 15) + judged("a" * 45, "blue", "red"))
    position = reports()[0]["preferences"]["position"]
    assert (position["verdict"], position["matters"]) == ("favours_first", False)
    assert decision() == ("ship", [])


def test_a_win_that_comes_of_the_order_does_not_ship():
    save(judged("b" * 100) + judged("b" * 20, "blue", "red"))
    assert reports()[0]["preferences"]["pairs"][0]["verdict"] == "better"
    assert decision() == ("investigate", ["position_lean"])


def test_a_judge_that_people_contradict_does_not_ship():
    save(judged("b" * 30, human="a") + judged("b" * 30, start=30, human="b"))
    assert decision() == ("investigate", ["judge_disagrees"])


def three_sides():
    rows = judged("b" * 36 + "a" * 4, "red", "blue") + judged("ab" * 20, "red", "green")
    return rows + judged("a" * 36 + "b" * 4, "blue", "green")


@pytest.mark.parametrize(
    ("baseline", "outcome"), [(None, "investigate"), ("red", "ship"), ("blue", "fix_first")]
)
def test_three_sides_are_ranked_with_ties(baseline, outcome):
    save(three_sides())
    settings(baseline=baseline)
    sides = reports()[0]["preferences"]["sides"]
    ranks = {each["name"]: (each["best_rank"], each["worst_rank"]) for each in sides}
    assert ranks == {"blue": (1, 1), "red": (2, 3), "green": (2, 3)}
    assert decision()[0] == outcome


def test_sides_that_never_met_are_not_ranked():
    save(judged("ab") + judged("ab", "green", "pink"))
    assert "cannot be ranked" in cli("check").output


@pytest.mark.slow
@pytest.mark.parametrize("sides", [2, 3])
def test_every_output_has_the_result_and_none_calls_it_a_pass_rate(sides):
    rows = three_sides()[: 40 if sides == 2 else None]
    for day in (1, 2):
        save([row | {"reason": "It is kinder.", "version": f"1.{day}"} for row in rows], day)
    cli("build")
    assert Crawl("site").faults() == []
    printed = {}
    for form in ("text", "markdown", "html"):
        printed[form] = cli("report", "--format", form).stdout
        printed[f"release {form}"] = cli("report", "--version", "1.2", "--format", form).stdout
        assert "90.0%" in printed[form]
    files = {str(name): text.decode(errors="replace") for name, text in everything_in(Path("site"))}
    pages = {name: text for name, text in files.items() if name.endswith((".html", ".svg"))}
    assert [name for name, text in (printed | pages).items() if "pass rate" in text.lower()] == []
    badge = "blue wins 90.0% · ship" if sides == 2 else "blue leads 3 sides · investigate"
    assert any(badge in text for name, text in pages.items() if name.endswith(".svg"))
    assert ("Who beats whom" in pages["runs/2026-03-02.html"]) == (sides == 3)
    for text in ("red says", "blue says", "It is kinder.", "The judge chose blue."):
        assert text in pages["items/default/q0.html"]
    assert "wins.blue" in files["runs/2026-03-02.csv"]
