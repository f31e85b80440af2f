from pathlib import Path

import pytest
from histories import results, run, write_runs
from sites import cli, files_holding, settings

pytestmark = pytest.mark.slow

TRACE = [{"tool": "fetch", "error": "quokka overload"}]


@pytest.mark.parametrize(
    ("publish", "indexed_in"),
    [({}, ["r0", "r1"]), ({"traces": 1}, ["r1"]), ({"text": "numbers"}, [])],
)
def test_tool_errors_are_searchable_only_where_traces_are_published(here, publish, indexed_in):
    settings(publish=publish)
    recovered = [*TRACE, {"tool": "fetch", "content": "fine"}]
    rows = results("F", reason="Wrong city", trace=recovered)
    write_runs(Path("runs"), run(0, rows), run(1, rows))
    cli("build")
    indexes = [name for name in files_holding("quokka", "site") if name.endswith("words.js")]
    assert indexes == [f"data/runs/{name}/words.js" for name in indexed_in]
