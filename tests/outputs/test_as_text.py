import re

from histories import last_report, run, write_runs
from hostile import hostile_runs
from sites import cli

from evalpages.outputs.as_text import report_text


def test_terminal_output_holds_no_control_character(here):
    write_runs(here / "runs", *hostile_runs())
    for command, status in ((["report", "--all"], 0), (["check"], 1), (["validate"], 0)):
        output = cli(*command, status=status).output
        assert "<script>" in output
        assert not re.search("[\x00-\x09\x0b-\x1f\u202e]|^\\s*::", output, re.MULTILINE)


def test_a_missing_layer_or_owner_is_left_unsaid_as_on_the_pages():
    report = last_report(run(0, "PF"))
    text = report_text(report, None).splitlines()
    assert "  - item_1: No reason recorded" in text
    assert "  Next: Review the results or set a target (item_1)." in text


def test_a_layer_and_an_owner_are_named_where_there_is_one():
    rows = [{"id": "a", "passed": True}, {"id": "b", "passed": False, "layer": "tool"}]
    report = last_report(run(0, rows), owners={"default": "Dana"})
    text = report_text(report, None).splitlines()
    assert "  - b: No reason recorded [Tool interface, stated]" in text
    assert "  Next: Review the results or set a target (b). Owner: Dana." in text
