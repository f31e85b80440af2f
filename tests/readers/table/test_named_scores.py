import pytest

from evalpages.model.errors import EvalpagesError
from evalpages.model.run import ScoreSettings
from evalpages.model.settings import Settings, SiteSettings


def test_numeric_columns_are_scores(folder):
    header = "id,faithfulness,faithfulness_reason,wit,top_k,doc_id\n"
    [run] = folder.runs(header + "a,0.8,Cites it.,4,5,17\nb,NaN,,,5,18\n")
    first, second = run.results
    assert first.scores == {"faithfulness": 0.8, "wit": 4, "top_k": 5}
    assert first.score_reasons == {"faithfulness": "Cites it."}
    assert first.metadata == {"top_k": "5", "doc_id": "17"}
    assert second.scores == {"top_k": 5}
    assert run.scores == {"top_k": ScoreSettings(better="neither")}
    assert run.notices == ["Left out of the means: 2 empty scores, of faithfulness (1), wit (1)."]


def test_scores_as_people_write_them(folder):
    rows = "id;recall;tone;accuracy\na;0,125;4/5;80%\n"
    assert folder.results(rows)[0].scores == {"recall": 0.125, "tone": 0.8, "accuracy": 0.8}


@pytest.mark.parametrize("name", ["hallucination_score", "hallucinated", "attack_success"])
def test_a_bad_thing_is_no_verdict(folder, name):
    [result] = folder.results(f"id,{name}\na,1\n")
    assert (result.passed, result.score, result.scores) == (None, None, {name: 1})


@pytest.mark.parametrize(
    ("cell", "message"), [("high", "must be a number"), ("7", "is 7, over the score's max of 5")]
)
def test_a_bad_cell_is_named(folder, cell, message):
    settings = Settings(SiteSettings(scores={"tone": ScoreSettings(max=5)}))
    with pytest.raises(EvalpagesError, match=f"line 3, column tone: {message}"):
        folder.runs(f"id,tone\na,4\nb,{cell}\n", settings=settings)


@pytest.mark.parametrize(
    "names", ["pass,correct", "hit_at_3,refusal_correct", "cat_result,resp_result"]
)
def test_verdicts_that_disagree_are_each_a_score(folder, names):
    one, other = names.split(",")
    [result] = folder.results(f"id,{names}\na,0,1\n")
    assert (result.passed, result.scores) == (None, {one: 0, other: 1})
    [result] = folder.results(f"id,{names}\na,1,1\n")
    assert (result.passed, result.scores) == (True, {one: 1, other: 1})


def test_an_exact_match_does_not_overrule_a_judge(folder):
    [result] = folder.results("id,exact_match,llm_score\na,false,5\n")
    assert (result.passed, result.scores) == (None, {"exact_match": 0, "llm_score": 5})


def test_groups_and_contexts(folder):
    rows = """id,group,retrieved_contexts,recall\na,doc 1,"['One, two.', ""It's""]",1\n"""
    [result] = folder.results(rows)
    assert (result.group, result.contexts) == ("doc 1", ["One, two.", "It's"])


def test_a_group_that_every_item_is_in_is_a_variant(folder):
    runs = folder.runs("id,group,pass\na,old,1\nb,old,1\na,new,0\nb,new,1\n")
    assert [run.variant for run in runs] == ["group=old", "group=new"]


@pytest.mark.parametrize(
    "rows",
    [
        [{"exact_match": False, "contains_answer": True}],
        [{"checks": {"date_correct": True}, "recall": 0.5}],
        [{"search_ok": True, "refusal_ok": True}, {"search_ok": None, "refusal_ok": False}],
    ],
)
def test_one_check_among_others_gives_no_pass_rate(folder, rows):
    results = folder.results([{"name": f"q{n}"} | row for n, row in enumerate(rows)], "r.json")
    assert (results[0].passed, len(results[0].scores)) == (None, 2)


def test_reasons_by_name(folder):
    [result] = folder.results([{"name": "a", "tone": 2, "rationale": {"tone": "Curt."}}], "r.json")
    assert result.score_reasons == {"tone": "Curt."}


def test_totals_by_system_are_no_items(folder):
    totals = {name: {"f1_score": 0.7, "total_questions": 500} for name in ("bert", "t5")}
    with pytest.raises(EvalpagesError, match="one row per run"):
        folder.runs(totals, "r.json")


def test_scores_alone_with_decimal_commas(folder):
    assert folder.results("recall;wit\n0,5;4,5\n")[0].scores == {"recall": 0.5, "wit": 4.5}


def test_text_does_not_silently_lose_a_score_of_unknown_name(folder):
    with pytest.raises(EvalpagesError, match="line 4, column wit"):
        folder.runs("id,recall,wit\na,1,4\nb,1,3\nc,1,droll\n")


def test_a_match_with_the_expected_and_a_reciprocal_rank_are_gated(folder):
    [run] = folder.runs("id,pass,source_matches_gold,reciprocal_rank\na,1,true,0.5\n")
    assert run.results[0].scores == {"source_matches_gold": 1, "reciprocal_rank": 0.5}
    assert run.scores == {}


def test_a_question_mark_is_no_gap_since_it_may_stand_for_every_failure(folder):
    with pytest.raises(EvalpagesError, match="line 3, column faithful"):
        folder.runs("id,faithful\na,Y\nb,?\n")


@pytest.mark.parametrize("label", ["#", "No.", "Nr", "S/N", "Q#", "Question #"])
def test_row_numbers_are_no_score(folder, label):
    results = folder.results(f"{label},question,f1\n1,Why?,0.5\n2,How?,1\n3,Who?,0\n")
    assert (results[0].input, results[0].scores) == ("Why?", {"f1": 0.5})


@pytest.mark.parametrize(
    ("cells", "is_score"), [("2,,,,1", False), ("2,3,4,,1", True), ("0.5,,,,1", True)]
)
def test_a_precision_may_count_digits(folder, cells, is_score):
    rows = "".join(f"q{n},{cell},7,true\n" for n, cell in enumerate(cells.split(",")))
    [first, *_] = folder.results("id,precision,response,true_false\n" + rows)
    assert (first.passed, "precision" in first.scores) == (True, is_score)


def test_true_false_beside_such_answers_is_no_verdict(folder):
    results = folder.results("id,response,true_false,f1\na,true,false,0\nb,true,true,1\n")
    assert [each.passed for each in results] == [None, None]
