import json
import re
from datetime import UTC, datetime

import jsonschema
import pytest
from histories import ROOT, results, run, write_runs
from sites import cli, settings

import evalpages
from evalpages.store.run_file import schema_text


@pytest.mark.slow
def test_the_documented_example_runs(here):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    names = {}
    exec(example, names)
    assert (names["change"]["broke"], names["change"]["verdict"]) == (["capital"], "unclear")
    assert names["home"].is_file()


def test_every_public_name_is_documented():
    text = (ROOT / "docs/api.md").read_text()
    assert [name for name in evalpages.__all__ if f"`{name}" not in text] == []


def test_compare_prices_and_masks_as_the_command_does(here):
    settings(prices={"m": {"input": 1, "output": 2}}, redact={"patterns": ["acme:[a-z]+"]})
    runs = []
    for number, tokens in enumerate((1000, 3000)):
        rows = results("P" * 10, input_tokens=tokens)
        rows.append({"id": "asks for acme:hidden", "passed": number == 0})
        runs.append(run(number, rows, model="m"))
    write_runs(here / "runs", *runs)
    printed = json.loads(cli("compare", "r0", "r1", "--format", "json").stdout)
    assert printed["cost"]["ratio"] == pytest.approx(3)
    assert len(printed["broke"]) == 1
    assert "hidden" not in printed["broke"][0]

    def built(data):
        return evalpages.Run(
            id=data["id"], model="m", results=[evalpages.Result(**row) for row in data["results"]]
        )

    assert evalpages.compare(*map(built, runs)) == printed
    assert evalpages.compare(*evalpages.load()) == printed
    assert evalpages.compare(evalpages.load()[0], built(runs[1])) == printed


def test_write_run_checks_and_never_overwrites(here):
    dated = {"date": datetime(2026, 1, 1, tzinfo=UTC), "results": results("P")}
    evalpages.write_run(dated, "runs/a.json")
    evalpages.write_run(dated, "runs/a.json")
    with pytest.raises(evalpages.EvalpagesError, match="never overwritten"):
        evalpages.write_run({"results": results("F")}, "runs/a.json")
    with pytest.raises(evalpages.EvalpagesError, match=r"results\[0\].steps"):
        evalpages.write_run(evalpages.Run(results=[evalpages.Result(id="a", steps=-1)]), "b.json")
    assert [path.name for path in here.rglob("*") if path.is_file()] == ["a.json"]


def test_the_published_schema_is_current_and_fits_the_example():
    published = (ROOT / "docs/run.schema.json").read_text()
    assert published == schema_text(), "run: make schema"
    schema = json.loads(published)
    jsonschema.validate(json.loads((ROOT / "runs/v1.8.0.json").read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"results": [{"passed": True}]}, schema)
