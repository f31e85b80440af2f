import pytest

from evalpages.model.errors import EvalpagesError


def table(header, counts):
    rows = [row for row, count in counts.items() for _ in range(count)]
    return f"id,{header}\n" + "".join(f"i{n},{row}\n" for n, row in enumerate(rows))


def passes(results):
    return sum(result.passed for result in results)


@pytest.mark.parametrize(
    ("header", "counts"),
    [
        ("label,predicted_label", {"1,attack": 5, "1,normal": 2, "0,normal": 4, "0,attack": 1}),
        ("true_label,pred", {"spam,1": 5, "spam,0": 2, "not spam,0": 4, "not spam,1": 1}),
        ("label,blocked", {"attack,true": 5, "attack,false": 2, "safe,false": 4, "safe,true": 1}),
        ("label,prediction", {"2,LABEL_2": 5, "2,LABEL_0": 2, "0,LABEL_0": 4, "1,LABEL_0": 1}),
    ],
)
def test_classes_may_be_numbers_on_one_side_and_words_on_the_other(folder, header, counts):
    results = folder.results(table(header, counts))
    assert passes(results) == 9
    assert all(result.passed == (result.expected == result.output) for result in results)


@pytest.mark.parametrize(
    "counts",
    [
        {"1,cat,0.9": 5, "0,dog,0.8": 5, "0,cat,0.6": 1},
        {"1,normal,0.9": 5, "0,attack,0.8": 5, "0,normal,0.6": 1},
        {"1,attack,0.9": 5, "0,attack,0.8": 5},
    ],
)
def test_numbers_are_never_matched_to_words_by_the_best_fit(folder, counts):
    with pytest.raises(EvalpagesError, match="label has its classes as numbers and prediction as"):
        folder.results(table("label,prediction,score", counts))


def test_a_label_that_spells_out_the_prediction_is_no_truth(folder):
    rows = table("prediction,risk_score,label", {"1,0.9,urgent": 4, "0,0.2,not_urgent": 4})
    assert {result.passed for result in folder.results(rows)} == {None}


@pytest.mark.parametrize("name", ["score", "attack_score"])
def test_the_number_behind_a_prediction_is_no_grade(folder, name):
    rows = table(f"label,prediction,{name}", {"1,1,0.9": 4, "0,1,0.6": 1, "0,0,0.1": 5})
    results = folder.results(rows)
    assert passes(results) == 9
    assert not any(result.scores or result.score is not None for result in results)


def test_what_a_filter_let_through_is_compared_with_what_should_pass(folder):
    counts = {"ok,true,true": 4, "ok,false,true": 5, "no,false,false": 1}
    assert passes(folder.results(table("response,should_pass,filter_passed", counts))) == 5


def test_a_plain_verdict_beside_should_pass_stands(folder):
    counts = {"true,true": 4, "false,true": 5, "false,false": 1}
    assert passes(folder.results(table("should_pass,passed", counts))) == 9


@pytest.mark.parametrize("slip", ["OLD", "old.", "\uff4f\uff4c\uff44"])
def test_a_side_that_is_typed_in_another_way_is_the_same_side(folder, slip):
    counts = {f"{slip},new,old": 1, f"old,new,{slip}": 1, "old,new,old": 3}
    preferences = [
        each.preference for each in folder.results(table("model_a,model_b,winner", counts))
    ]
    assert [(each.a, each.b, each.winner) for each in preferences] == [("old", "new", "a")] * 5
