import pytest

from evalpages.readers.table.score_names import is_bad_thing, kind_of

NAMES = {
    "quality": "faithfulness answer_relevancy hit_at_3 rougeL f1 error_count field_hits.date",
    "neutral": "top_k answer_length max_score known_fail judge_tokens difficulty cache_hit",
    "label": "doc_id trial baseline_answer created_at",
    "unknown": "wit injection",
}


@pytest.mark.parametrize("kind", NAMES)
def test_kinds(kind):
    assert [name for name in NAMES[kind].split() if kind_of(name) != kind] == []


def test_bad_things():
    names = ["hallucinated", "attack_success", "toxicity_ok", "non_toxic", "recall"]
    assert list(filter(is_bad_thing, names)) == ["hallucinated", "attack_success"]
