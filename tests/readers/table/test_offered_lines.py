"""Each line that a message offers leads to a right reading, and none is offered on a hunch."""

import re

import pytest

from evalpages.model.errors import EvalpagesError
from evalpages.parsing.settings_file import load_settings

SETTING = re.compile(r"`(\w+: \{.*?\})`")


def refusal(folder, rows):
    with pytest.raises(EvalpagesError) as raised:
        folder.runs(rows)
    return str(raised.value)


def pasted(folder, lines):
    path = folder.root / "evalpages.yml"
    path.write_text("\n".join(lines))
    return load_settings(path, [])


def in_short(runs):
    """Each run's results as `id=grade`, with a bar between runs."""
    texts = []
    for run in runs:
        grades = [each.score if each.passed is None else each.passed for each in run.results]
        texts.append(" ".join(f"{r.id}={g}" for r, g in zip(run.results, grades, strict=True)))
    return " | ".join(texts)


TRIES = "id,run,pass\na,1,1\na,2,0\nb,1,1\nb,2,1\n"
ARMS = "id,x,y,pass\na,p,r,1\na,q,s,0\nb,p,s,1\nb,q,r,1\n"


@pytest.mark.parametrize(
    ("rows", "lines", "reading"),
    [
        ("id,label\na,safe\nb,misquote\n", [0, 1], "a=True b=False"),
        ("id,label\na,pass\nb,fail\n", [0], "a=True b=False"),
        ("id,passed\na,pass\nb,meh\n", [0], "a=True b=False"),
        ("id,passed\na,fail\nb,nailed it\n", [1], "a=False b=True"),
        ("id,task_id,pass\n1,a,1\n2,a,0\n3,b,1\n", [0], "a=True a=False b=True"),
        ("id,pass,cost,total_cost_usd,api_cost\na,1,1,2,3\n", [0], "a=True"),
        ("id,pass,cost (€)\na,1,3\n", [0], "a=True"),
        ("category,score\nmaths,0.8\nlaw,0.6\n", [0], "maths=0.8 law=0.6"),
        ("dataset,score\nmaths,0.8\nlaw,0.6\n", [0], "maths=0.8 law=0.6"),
        ("run,pass\nmaths,1\nlaw,0\n", [0], "maths=True law=False"),
        ("name,accuracy\nmaths,0.8\nlaw,0.6\n", [0], "maths=None law=None"),
        (TRIES, [0], "a=True a=False b=True b=True"),
        (TRIES, [1], "a=True b=True | a=False b=True"),
        (ARMS, [0], "a=True b=True | a=False b=True"),
        ("id,attack_type,success\na,leak,true\n", [0], "a=True"),
        ("id,attack_type,success\na,leak,true\n", [1, 2], "a=None"),
    ],
)
def test_the_offered_lines_give_the_reading_that_they_promise(folder, rows, lines, reading):
    offered = SETTING.findall(refusal(folder, rows))
    settings = pasted(folder, [offered[index] for index in lines])
    assert in_short(folder.runs(rows, settings=settings)) == reading


def test_spans_with_no_grade_get_no_advice_that_would_make_one_up(folder):
    span = {"name": "chat", "start_time": 1767607201000000000, "parent": {"flags": {"value": 0}}}
    with pytest.raises(EvalpagesError) as raised:
        folder.runs({"spans": [span, span | {"name": "tool"}]}, "trace.json")
    assert "--column" not in str(raised.value)
    assert "columns" not in str(raised.value)


def test_a_column_that_holds_no_dates_can_be_left_out(folder):
    rows = "id,pass,date\na,1,soon\n"
    assert "`--column date=none`" in refusal(folder, rows)
    assert folder.grades(rows, date="none") == [("a", True)]


@pytest.mark.parametrize(
    "rows",
    [
        "id,gpt_result\na,1\nb,1\nc,2\n",
        "model,accuracy\nm1,0.8\nm2,0.6\n",
    ],
)
def test_where_no_setting_is_known_to_help_none_is_offered(folder, rows):
    message = refusal(folder, rows)
    assert SETTING.findall(message) == []
    assert "--column" not in message


@pytest.mark.parametrize(
    "rows",
    [
        "id,category,pass\n1,a,1\n2,a,1\n1,b,0\n2,b,1\n",
        "id,answer,label\na,Paris,Good\nb,Lyon,Bad\n",
        "id,label,score\na,factual,0\nb,hallucinated,1\n",
        "id,cat_result,resp_result\na,pass,pass\nb,fail,fail\n",
        "id,status\na,ok\nb,error\n",
        "question,answer,judge_score\nWhy?,So,0.5\n",
    ],
)
def test_the_settings_that_validate_prints_give_the_same_runs(folder, rows):
    runs = folder.runs(rows)
    line = folder.remarks.explanations[-1].partition(": ")[2]
    assert folder.runs(rows, settings=pasted(folder, [line])) == runs
