import pytest
from pictures import data_uri, png

from evalpages.model.run import ExpectedCall, Result, Turn
from evalpages.store.attachments.embedded import may_have_files

IMAGE = f"See {data_uri(png(4))}"
PLACES = {
    **dict.fromkeys(["input", "expected", "output", "reason", "error"], IMAGE),
    "contexts": ["plain", IMAGE],
    "metadata": {"shot": IMAGE},
    "trace": [Turn(content=IMAGE)],
    "expected_calls": [ExpectedCall(tool="show", arguments={"shot": IMAGE})],
}


@pytest.mark.parametrize("field", PLACES)
def test_the_quick_scan_sees_a_file_in_any_field(field):
    assert may_have_files(Result(id="a", **{field: PLACES[field]}))
    assert not may_have_files(Result(id="a", output="No picture here."))
