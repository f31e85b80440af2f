"""The settings that messages print can be pasted as they are."""

import re

import pytest
from tool_files import save

from evalpages.model.errors import EvalpagesError
from evalpages.parsing.settings_file import load_settings

DATA = {
    "results": [{"name": "a", "ok": True}],
    "retry": {"cases": {"b": {"ok": False}}},
}


def settings_from(text, folder):
    path = folder.root / "evalpages.yml"
    path.write_text(text)
    return load_settings(path, [])


def test_the_printed_settings_give_the_same_reading_and_can_be_edited(folder):
    results = folder.results(DATA, "r[1].json")
    pasted = folder.remarks.explanations[-1].partition(": ")[2]
    assert folder.results(DATA, "r[1].json", settings_from(pasted, folder)) == results
    edited = pasted.replace('"results"', '"retry.cases"').replace('"name"', '"id"')
    assert folder.grades(DATA, "r[1].json", settings_from(edited, folder)) == [("b", False)]


def test_a_path_that_holds_no_items_is_named(folder):
    settings = load_settings(save(folder.root / "s.yml", {"sources": {"*": {"items": "x"}}}), [])
    with pytest.raises(EvalpagesError, match="has no items under 'x'"):
        folder.runs(DATA, "r.json", settings)


@pytest.mark.parametrize("others", ["", "b,pass\nc,pass\n"])
def test_an_unknown_outcome_word_can_be_mapped(folder, others):
    rows = f"id,outcome\na,refused:off-topic\n{others}"
    with pytest.raises(EvalpagesError) as raised:
        folder.runs(rows)
    pasted = re.search("`(outcomes: .*?)`", str(raised.value))[1]
    first = folder.results(rows, settings=settings_from(pasted, folder))[0]
    assert (first.passed, first.reason) == (False, "refused:off-topic")


def test_totals_alone_say_what_was_looked_for(folder):
    with pytest.raises(EvalpagesError, match="found totals and no items; its keys are 'total'"):
        folder.runs({"total": 33, "passed": 33}, "r.json")
