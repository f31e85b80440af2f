import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from evalpages.model.errors import EvalpagesError
from evalpages.model.settings import Settings
from evalpages.readers.registry import read_runs
from evalpages.readers.remarks import Remarks
from evalpages.readers.source import Source

FIXTURES = Path(__file__).parents[2] / "fixtures" / "native"


def read(folder, content, name="run.json"):
    path = folder / name
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    source = Source(path, folder, Settings())
    remarks = Remarks()
    format_name, [run] = read_runs(source, remarks)
    return format_name, run, remarks.warnings


def fixture_run(name):
    return read_runs(Source(FIXTURES / name, FIXTURES, Settings()), Remarks())[1][0]


def test_yaml_keeps_ids_and_versions_as_typed():
    run = fixture_run("first.yml")
    assert (run.version, run.results[0].id, run.results[1].expected) == ("1.10", "007", "4.5")


def test_json_lines_open_with_the_run():
    run = fixture_run("third.jsonl")
    assert run.title == "Two attempts"
    assert [each.id for each in run.results] == ["007", "halves", "halves", "by-zero"]


@pytest.mark.parametrize("latency_key", ["latency_s", "latency_seconds"])
def test_a_file_without_a_format_loses_nothing(tmp_path, latency_key):
    text = (FIXTURES / "second.json").read_text("utf-8").replace('"format": "evalpages/1",', "")
    format_name, run, _ = read(tmp_path, text.replace("latency_s", latency_key))
    assert format_name == "evalpages"
    assert run == replace(fixture_run("second.json"), format=None)


@pytest.mark.parametrize("extra", [{}, {"durationMs": 5}])
def test_near_misses_warn_in_either_reader(tmp_path, extra):
    data = {"titel": "x", "results": [{"id": "a", "passed": True, "ouput": "y"} | extra]}
    _, run, warnings = read(tmp_path, data)
    assert (run.metadata, run.results[0].metadata) == ({"titel": "x"}, {"ouput": "y"})
    assert sorted(each.split("did you mean ")[1] for each in warnings) == ["'output'?", "'title'?"]


def test_a_declared_format_is_never_read_as_a_table(tmp_path):
    rows = [{"id": "a", "passed": True, "model": "m1"}, {"id": "a", "passed": True, "model": "m2"}]
    _, run, _ = read(tmp_path, {"format": "evalpages/1", "results": rows})
    assert [each.metadata["model"] for each in run.results] == ["m1", "m2"]


def test_the_reader_leaves_a_score_ungraded(tmp_path):
    _, run, _ = read(tmp_path, {"results": [{"id": "a", "score": 0.7}]})
    assert (run.results[0].score, run.results[0].passed) == (0.7, None)


def test_a_run_may_have_no_results(tmp_path):
    assert read(tmp_path, {"title": "Nothing ran", "results": []})[1].results == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"format": "evalpages/2", "results": []}, "newer than this evalpages reads .* upgrade"),
        ({"format": "evalpages", "results": []}, "format: must be 'evalpages/1'"),
        ({"format": "evalpages/1", "results": {"a": 1}}, "results: must be a list"),
        ([{"format": "evalpages/1", "results": []}] * 2, "holds several runs"),
        ('{"format": "evalpages/1", "results": [{"id"', "may be cut short"),
        (
            {"format": "evalpages/1", "results": [{"passed": 1}, {"id": "b", "cost_usd": -1}]},
            r"results\[0\]: has no id\nresults\[1\].cost_usd: must not be negative",
        ),
    ],
)
def test_messages(tmp_path, content, message):
    with pytest.raises(EvalpagesError, match=message):
        read(tmp_path, content)
