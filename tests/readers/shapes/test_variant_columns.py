import pytest

NESTED = {"a": {"answer": "x", "f1": 0.5}, "b": {"answer": "y", "f1": 1}}
WIDE = "id,a_answer,a_f1,b_answer,b_f1\nq,x,0.5,y,1\n"


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (WIDE, "r.csv"),
        ("id,answer_a,f1_a,answer_b,f1_b\nq,x,0.5,y,1\n", "r.csv"),
        ([{"question": "q"} | NESTED], "r.json"),
        ([{"question": "q", "results": NESTED}], "r.json"),
    ],
)
def test_variants_side_by_side(folder, content, name):
    runs = folder.runs(content, name)
    found = [
        (run.variant, each.id, each.output, each.scores) for run in runs for each in run.results
    ]
    assert found == [("a", "q", "x", {"f1": 0.5}), ("b", "q", "y", {"f1": 1})]


def test_aspects_of_one_answer_are_no_variants(folder):
    [result] = folder.results("id,title_f1,body_f1\nq,0.5,1\n")
    assert result.scores == {"title_f1": 0.5, "body_f1": 1}


def test_the_settings_keep_the_columns_together(folder):
    assert folder.results(WIDE, variant="none")[0].scores == {"a_f1": 0.5, "b_f1": 1}
    assert folder.results(WIDE, score="a_f1")[0].score == 0.5
