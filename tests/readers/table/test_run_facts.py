def test_a_summary_that_disagrees_with_the_rows_is_noticed(folder):
    data = {"name": "results", "summary": {"passed": 2}, "results": [{"id": "a", "passed": True}]}
    [run] = folder.runs(data, "chat/r.json")
    assert run.suite == "chat"
    assert run.notices == ["The file's summary says 2 passed, but its rows give 1, as shown here."]
    assert [notice.kind for notice in run.typed_notices] == ["contradicts_totals"]


def test_keys_that_only_add_writes_are_metadata_in_a_table(folder):
    own_keys = {"typed_notices": "none", "graded_on_reading": True}
    [run] = folder.runs(own_keys | {"cases": [{"name": "a", "ok": False}]}, "r.json")
    assert (run.typed_notices, run.graded_on_reading) == ([], False)
    assert run.metadata == own_keys
