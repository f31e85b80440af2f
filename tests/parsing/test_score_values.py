import json

import pytest
from sites import cli
from tool_files import load_data, load_with, save

import evalpages
from evalpages.model.errors import EvalpagesError
from evalpages.model.run import ScoreSettings
from evalpages.parsing.settings_file import load_settings

RESULT = {
    "id": "q17",
    "scores": {"faithfulness": 0.8, "helpfulness": {"value": 4, "reason": "Misses the date."}},
    "group": "handbook.pdf",
    "contexts": ["One.", "Two."],
}
RUN = {"scores": {"helpfulness": {"min": 1, "max": 5}}, "results": [RESULT]}


def test_files_and_the_api_take_the_same_forms(tmp_path):
    written = evalpages.write_run(RUN, tmp_path / "api" / "written.json")
    for run in load_data(RUN, tmp_path) + evalpages.load(written):
        [result] = run.results
        assert result.scores == {"faithfulness": 0.8, "helpfulness": 4}
        assert result.score_reasons == {"helpfulness": "Misses the date."}
        assert (result.group, result.contexts) == ("handbook.pdf", ["One.", "Two."])
        assert run.scores == {"helpfulness": ScoreSettings(min=1, max=5)}


@pytest.mark.parametrize("declared", [{}, {"format": "evalpages/1"}])
@pytest.mark.parametrize(
    "other",
    [{"scores": [1, 2]}, {"scores": {"tone": "good"}}, {"group": {"a": 1}}, {"contexts": 3}],
)
def test_a_key_in_another_shape_is_metadata(tmp_path, declared, other):
    data = {"scores": {"mean": 0.8}, "results": [{"id": "a", "passed": True} | other]}
    [run] = load_data(declared | data, tmp_path)
    assert (run.metadata, run.results[0].metadata) == ({"scores": {"mean": 0.8}}, other)


def test_text_among_a_scores_numbers_is_named(tmp_path):
    rows = [{"id": "a", "scores": {"tone": 1}}, {"id": "b", "scores": {"tone": "high"}}]
    with pytest.raises(EvalpagesError, match=r"results\[1\].scores.tone.*not 'high'"):
        load_data({"results": rows}, tmp_path)


def settings_of(data, folder):
    return load_settings(save(folder / "evalpages.yml", data), [])


def test_a_suite_adds_to_the_scores_at_the_top(tmp_path):
    top = {"tone": {"min": 1, "max": 5}, "recall": {"gate": True}}
    settings = settings_of(
        {"scores": top, "suites": {"qa": {"scores": {"tone": {"pass": 4}}}}}, tmp_path
    )
    assert settings.suite("qa").scores == {
        "tone": ScoreSettings(min=1, max=5, pass_mark=4),
        "recall": ScoreSettings(gate=True),
    }
    assert settings.site.scores["tone"].pass_mark is None


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"min": 5}, r"min \(5\) must be under max \(5\)"),
        ({"target": 80}, "target is 80, over"),
        ({"min": 1, "pass": 0.5}, "pass is 0.5, under"),
        ({"better": "neither", "target": 3}, "needs `better"),
    ],
)
def test_impossible_settings_are_refused(tmp_path, stated, message):
    data = {"scores": {"tone": {"max": 5}}, "suites": {"qa": {"scores": {"tone": stated}}}}
    with pytest.raises(EvalpagesError, match=f"suites.qa.scores.tone.*{message}"):
        settings_of(data, tmp_path)


def test_a_dataset_gives_groups_and_only_the_metadata_of_slices(tmp_path):
    dataset = [{"id": "a", "group": "doc 1", "Difficulty": "hard", "author": "private"}]
    path = save(tmp_path / "run.json", {"results": [{"id": "a", "passed": True}]})
    [run] = load_with(path, tmp_path, dataset=dataset, slices=["difficulty"])
    assert (run.results[0].group, run.results[0].metadata) == ("doc 1", {"Difficulty": "hard"})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parents", "cycle"),
    [([1], "turn 1 inside turn 1"), ([2, 3, 2, None, 4], "turn 2 inside turn 3 inside turn 2")],
)
def test_parents_that_form_a_cycle_stay_metadata_with_a_warning(here, parents, cycle):
    trace = [{"content": "Hello", "parent": parent} for parent in parents]
    results = [{"id": item, "passed": False, "trace": trace} for item in "ab"]
    (here / "run.json").write_text(json.dumps({"format": "evalpages/1", "results": results}))
    (loaded,) = evalpages.load("run.json")
    for attempt in loaded.results:
        assert {turn.parent for turn in attempt.trace} == {None}
        assert [turn.metadata.get("parent") for turn in attempt.trace] == parents
    warnings = cli("build", "run.json").stderr
    assert warnings.count("form a cycle") == 1
    assert f"results[0] has a trace whose parents form a cycle: {cycle}." in warnings
