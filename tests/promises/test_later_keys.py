"""A key that a release kept as metadata may since have become ours. Such a file still opens."""

import json

import pytest

import evalpages
from evalpages.model.run import Result, Run, Turn

KEYS_AT_1C04946 = {
    Run: """
        format id title date suite variant variant_derived version release commit branch model
        settings dataset step_limit latency_unit_unknown scores_are_points status_column scores
        token_prices rubric judge notices typed_notices not_run former_ids added fingerprint
        origin graded_on_reading metadata results
    """,
    Result: """
        id case_type tags group input expected expected_calls must_say tests pass_condition
        notes metadata passed output score scores score_reasons contexts criteria reason error
        layer cost_usd cost_estimated latency_s steps hit_limit input_tokens output_tokens
        cache_read_tokens cache_write_tokens model_uses judge_cost_usd judge_cost_estimated
        judge_input_tokens judge_output_tokens trace attachments human_passed swap
    """,
    Turn: """
        role content tool arguments error latency_s cost_usd input_tokens output_tokens
        attachments metadata
    """,
}
LATER = [
    (record, key)
    for record, keys in KEYS_AT_1C04946.items()
    for key in record.__struct_fields__
    if key not in keys.split()
]


@pytest.mark.parametrize(
    "value", ["bert-base", 2.5, -1, 0, 7, {"kind": ["own"]}, [{"kind": "own"}]]
)
@pytest.mark.parametrize(("record", "key"), LATER)
def test_a_later_key_may_hold_anything(tmp_path, record, key, value):
    turn = {"role": "assistant", "content": "Hello"}
    result = {"id": "a", "passed": True, "trace": [turn]}
    run = {"format": "evalpages/1", "results": [result]}
    {Run: run, Result: result, Turn: turn}[record][key] = value
    (tmp_path / "run.json").write_text(json.dumps(run))
    (loaded,) = evalpages.load(tmp_path / "run.json")
    (attempt,) = loaded.results
    holder = {Run: loaded, Result: attempt, Turn: attempt.trace[0]}[record]
    assert attempt.passed
    assert value in (getattr(holder, key), holder.metadata.get(key))
