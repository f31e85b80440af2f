"""Tables whose rows say which of two answers won."""

import json
import re
from pathlib import Path

import pytest
import yaml
from histories import ROOT
from sites import cli, reports, settings

pytestmark = pytest.mark.usefixtures("here")


def save(text, name="2026-03-01.csv"):
    Path("runs").mkdir(exist_ok=True)
    Path("runs", name).write_text(text)


def table(header, *cells):
    return "\n".join([f"id,{header}", *(f"q{number},{row}" for number, row in enumerate(cells))])


def pairs(*arguments):
    return json.loads(cli("report", "--format", "json", *arguments).stdout)["preferences"]


def counts(*arguments):
    [pair] = pairs(*arguments)
    return pair["a"], pair["b"], pair["n"], pair["wins"], pair["ties"], pair["losses"]


@pytest.mark.parametrize(
    "winners",
    [
        "b|b|tie|a",
        "B| b |Tie|A.",
        "2|2|tie|1",
        "2.0|2.0|1.5|1.0",
        "model_b|model_b|tie (bothbad)|model_a",
        "Response 2|**Response B**|draw|Assistant A",
        "[[B]]|[[B]]|[[C]]|[[A]]",
        "B>A|A<<B|A=B|A>>B",
        "blue|BLUE|equal|red",
    ],
)
def test_a_winner_is_written_in_many_ways(winners):
    save(table("model_a,model_b,winner", *(f"red,blue,{each}" for each in winners.split("|"))))
    assert counts() == ("red", "blue", 4, 2, 1, 1)
    assert pairs()[0]["win_rate"] == 0.625


def test_a_column_for_each_result():
    rows = ["x,y,0,1,0", "x,y,0,1,0", "x,y,0,0,1", "x,y,1,0,0"]
    save(table("model_a,model_b,winner_model_a,winner_model_b,winner_tie", *rows))
    assert counts() == ("x", "y", 4, 2, 1, 1)


def test_a_name_goes_before_a_code():
    save("id,model_a,model_b,winner\nq,A,B,B\nq,B,A,B\n")
    assert counts() == ("A", "B", 1, 2, 0, 0)


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("answer_a,answer_b,order,winner", "old,new,AB,B", "old,new,BA,B"),
        ("answer_a,answer_b,order,winner", "old,new,AB,second", "old,new,BA,first"),
        ("answer_a,answer_b,swapped,winner", "old,new,false,B", "new,old,true,A"),
        ("answer_a,answer_b,winner", "old,new,B", "new,old,A"),
        ("model_a,model_b,winner", "A,B,model_b", "B,A,model_a"),
        ("model_a,model_b,order,winner", "A,B,AB,model_b", "B,A,BA,model_a"),
    ],
)
@pytest.mark.parametrize("key", ["id", "question", "id,question"])
def test_both_orders_of_an_item_count_once(header, first, second, key):
    lines = [f"{key},{header}"]
    for item in range(4):
        for order, row in enumerate((first, second)):
            row_number = f"{2 * item + order}," if "," in key else ""
            lines.append(f"{row_number}q{item},{row}")
    save("\n".join(lines))
    assert counts() == ("A", "B", 4, 8, 0, 0)
    [run] = reports()
    assert run["preferences"]["position"]["n"] == 4
    assert run["preferences"]["position"]["consistency"] == 1
    assert run["decision"]["outcome"] == "investigate"  # eight separate wins would ship


def test_an_unreadable_judgment_is_the_graders_error_and_a_gap_is_unscored():
    save(table("answer_a,answer_b,winner", "x,y,A", "x,y,B", "x,y,B", "x,y,I cannot say", "x,y,"))
    assert counts() == ("A", "B", 3, 2, 0, 1)
    [run] = reports()
    assert [(each["id"], each["layer"]) for each in run["failures"]] == [("q3", "verification")]
    assert (run["success"]["errored"], run["success"]["rate"]) == (1, None)


@pytest.mark.parametrize(
    ("header", "codes", "expected"),
    [
        ("answer_a,answer_b,winner", "1101", (3, 0, 1)),
        ("answer_a,answer_b,winner", "2201", (2, 1, 1)),
        ("answer_a,answer_b,judge_result", "2221", (3, 0, 1)),
        ("question,notes,preference", "2221", (3, 0, 1)),
    ],
)
def test_bare_numbers_are_a_question_and_each_offered_line_works(header, codes, expected):
    save(table(header, *(f"x{number},y,{code}" for number, code in enumerate(codes))))
    *as_winners, as_scores = re.findall("`(.*?)`", cli("validate", status=2).output)
    settings(**yaml.safe_load("\n".join(as_winners)))
    assert counts()[3:] == expected
    settings(**yaml.safe_load(as_scores))
    [run] = reports()
    assert "preferences" not in run
    [mean] = {score["mean"] for score in run["scores"].values()} or {run["success"]["rate"]}
    assert mean == sum(map(int, codes)) / 4


def test_a_swapped_column_that_may_name_places_is_a_question():
    save(table("answer_a,answer_b,verdict_ab,verdict_ba", *["x,y,B,A"] * 3))
    line = re.search("`(columns.*?)`", cli("validate", status=2).output)[1]
    settings(**yaml.safe_load(line))
    assert counts() == ("A", "B", 3, 3, 0, 0)


@pytest.mark.parametrize(
    "text",
    [
        table("answer_a,answer_b,answer_c,choice,score", "x,y,z,A,1", "x,y,z,B,0"),
        table("response_a,response_b,winner,correct", "x,y,A,true", "x,y,B,false"),
        table("text_a,text_b,label,prediction", *["x,y,1,1", "x,y,0,1", "x,y,0,0"] * 2),
        table("baseline_score,tuned_score,winner", "0.2,0.4,tuned", "0.5,0.3,baseline"),
        table("old_output,new_output,old_judge_score,new_judge_score", "x,y,1,2", "x,y,2,2"),
    ],
)
def test_other_tables_with_two_of_something_are_no_preferences(text):
    save(text)
    assert pairs() == []


def test_validate_shows_the_plan_and_add_stores_all_of_it():
    rows = ["x,y,one,two,a,a,b,Short", "x,y,one,two,b,b,b,Long", "x,y,one,two,b,?,?,None"]
    save(table("model_a,model_b,answer_a,answer_b,human,judge_1,judge_2,reason", *rows))
    plan = cli("validate").output
    assert "the winner is in judge_1, judge_2" in plan
    assert "human_winner: human" in plan
    cli("add", "runs", "--runs", "stored")
    [read], [stored] = reports(), reports("stored")
    for key in ("sides", "agreement", "baseline"):
        assert stored["preferences"][key] == read["preferences"][key]
    assert [each["rate"] for each in read["preferences"]["agreement"]] == [1, 0.5]
    settings(baseline="y")
    assert counts("stored") == ("y", "x", 2, 1, 0, 3)


def test_a_run_files_own_key_of_that_name_stays_metadata():
    result = {"id": "a", "passed": True, "preference": "dark mode"}
    save(json.dumps({"format": "evalpages/1", "results": [result]}), "a.json")
    assert "preferences" not in reports()[0]


WANTED = ROOT.parent / "shared/shapes-wanted"


@pytest.mark.skipif(not WANTED.exists(), reason="needs ../shared")
@pytest.mark.parametrize(
    ("folder", "items", "key", "figure", "expected"),
    [
        ("one-two-tie", 62, "sides", "win_rate", [0.663934, 0.336066]),
        ("named-winner", 2, "sides", "win_rate", [0.75, 0.5, 0.25]),
        ("human-and-judges", 5, "agreement", "rate", [0.6, 0.8]),
    ],
)
def test_the_shapes_of_public_files(folder, items, key, figure, expected):
    [run] = reports(WANTED / f"pairwise-{folder}")
    assert run["success"]["items"] == items
    assert [round(each[figure], 6) for each in run["preferences"][key]] == expected
