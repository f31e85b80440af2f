from unicodedata import normalize

import pytest
from table_files import CLEAN

from evalpages.model.run import Criterion, Rubric
from evalpages.model.settings import Definitions, Settings, SiteSettings


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("cp1252"),
        f"```csv\n{CLEAN}```",
        "sep=;\nID;Pass;Cost (USD);Latency (ms)\n007;WAHR;0,03;1.250\né;FALSCH;1,500;80,5\n",
        'Nightly, 17 March\n\nid , PASS,COSTUSD,durationMs\n 007 ,✅ Pass,$0.03,"1,250"\n,,,\n'
        "é,No ,$1.50,80.5 ms\n",
        CLEAN + "Total,1,1.53,1330.5\nMade by the nightly job\n",
        CLEAN.replace("é", "id,pass,cost_usd,latency_ms\né"),
        "id,pass,cost_cents,elapsed\n007,1,3,0:00:01.25\né,0.0,150,0.0805",
    ],
)
def test_files_as_people_save_them(folder, content):
    assert folder.results(content) == folder.results(CLEAN)


def test_errors_and_skips_get_no_grade(folder):
    rows = "id,status,score,error\na,pass,1,none\nb,error,0,\nc,skipped,0,\nd,fail,0,boom\n"
    assert [(each.passed, each.score, each.error) for each in folder.results(rows)] == [
        (True, 1, None),
        (None, None, "error"),
        (None, None, None),
        (False, 0, "boom"),
    ]


def test_columns_named_after_the_rubric_are_criteria(folder):
    rubric = Rubric(criteria=[Criterion(name="Accuracy", points=4)], passing_score=3)
    settings = Settings(default_definitions=Definitions(rubric=rubric))
    assert folder.results("id,accuracy\na,3", settings=settings)[0].criteria == {"Accuracy": 3}


def test_the_input_names_an_item_when_nothing_else_does(folder):
    long = "word " * 20
    rows = f"task,prompt,pass\nqa,Why?,true\nqa,{long}a,true\nqa,{long}b,true\n"
    first, second, third = (each.id for each in folder.results(rows))
    assert first == "Why?"
    assert second != third
    assert len(second) < 70


def test_a_score_out_of_some_number_is_a_fraction(folder):
    rows = "id,score\na,1/5\nb,4 out of 5\n"
    assert [each.score for each in folder.results(rows)] == [0.2, 0.8]
    in_points = Settings(SiteSettings(pass_score=4))
    assert [each.score for each in folder.results(rows, settings=in_points)] == [1, 4]


@pytest.mark.parametrize(
    ("cell", "number", "is_unknown"),
    [("1830", 1830, True), ("1.8", 1.8, True), ("1830 ms", 1.83, False)],
)
def test_a_latency_without_a_unit_claims_none(folder, cell, number, is_unknown):
    [run] = folder.runs(f"id,pass,latency\na,1,{cell}\n")
    assert (run.results[0].latency_s, run.latency_unit_unknown) == (number, is_unknown)


@pytest.mark.parametrize("column", ["id", "question"])
def test_composed_and_decomposed_accents_are_the_same(folder, column):
    rows = f"{column},pass,tags\nrésumé,1,café\n{'résumé ' * 12},0,\n"
    assert folder.results(normalize("NFD", rows)) == folder.results(normalize("NFC", rows))


def test_a_judge_error_is_the_graders_and_no_grade(folder):
    results = folder.results("id,pass,judge_error\na,false,bad JSON\nb,false,none\n")
    assert [(each.passed, each.error, each.layer) for each in results] == [
        (None, "bad JSON", "verification"),
        (False, None, None),
    ]


def test_scores_that_are_no_numbers_do_not_stop_the_build(folder):
    [result] = folder.results([{"name": "a", "ok": True, "scores": {"tone": "good"}}], "r.json")
    assert result.metadata == {"scores": {"tone": "good"}}
