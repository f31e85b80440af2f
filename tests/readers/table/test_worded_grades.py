import pytest

from evalpages.model.errors import EvalpagesError
from evalpages.model.settings import Settings, SiteSettings


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("label", "Good", "Bad"),
        ("judge_label", "Correct Answer", "Incorrect Answer"),
        ("relevance", "RELEVANT", "PARTLY_RELEVANT"),
    ],
)
def test_words_beside_an_answer_grade_it(folder, column, good, bad):
    rows = f"id,response,{column}\na,Paris,{good}\nb,Lyon,{bad}\n"
    assert folder.grades(rows) == [("a", True), ("b", False)]


@pytest.mark.parametrize(
    "rows",
    [
        "id,response,label\na,It is,yes\nb,It is not,no\n",
        "id,label,was_edited\na,safe,false\nb,misquote,false\n",
    ],
)
def test_a_label_that_may_be_the_target_is_no_verdict(folder, rows):
    with pytest.raises(EvalpagesError, match="no column holds a score"):
        folder.runs(rows)


def test_an_unknown_word_is_asked_about(folder):
    rows = "id,response,label\na,Paris,Good\nb,Rome,Good\nc,No,Refusal\n"
    with pytest.raises(EvalpagesError, match='"Refusal": failed'):
        folder.runs(rows)
    settings = Settings(SiteSettings(outcomes={"refusal": "failed"}))
    assert [passed for _, passed in folder.grades(rows, settings=settings)] == [True, True, False]


def test_beside_a_verdict_the_words_are_metadata(folder):
    [result] = folder.results("id,response,pass,quality\na,Paris,false,good\n")
    assert (result.passed, result.scores, result.metadata) == (False, {}, {"quality": "good"})


def test_among_correct_answers_a_refusal_is_not_one(folder):
    rows = "id,answer,label\na,x,Correct Answer\nb,y,Incorrect Answer\nc,z,Refusal\n"
    assert folder.grades(rows) == [("a", True), ("b", False), ("c", False)]


def test_a_fail_among_unknown_words_is_not_lost_beside_a_score(folder):
    rows = "id,result,helpfulness\na,nailed it,4\nb,nailed it,5\nc,FAIL,1\n"
    with pytest.raises(EvalpagesError, match='"nailed it"'):
        folder.runs(rows)
    settings = Settings(SiteSettings(outcomes={"nailed it": "passed"}))
    assert [passed for _, passed in folder.grades(rows, settings=settings)] == [True, True, False]
    answers = "id,result,helpfulness\na,Paris,4\nb,Paris,5\nc,no,1\n"
    assert [result.passed for result in folder.results(answers)] == [None] * 3
