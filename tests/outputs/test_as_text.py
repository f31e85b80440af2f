import re

from histories import write_runs
from hostile import hostile_runs
from sites import cli


def test_terminal_output_holds_no_control_character(here):
    write_runs(here / "runs", *hostile_runs())
    for command, status in ((["report", "--all"], 0), (["check"], 1), (["validate"], 0)):
        output = cli(*command, status=status).output
        assert "<script>" in output
        assert not re.search("[\x00-\x09\x0b-\x1f\u202e]|^\\s*::", output, re.MULTILINE)
