"""One score means one thing in every format, stored or not."""

import json

import pytest
from click.testing import CliRunner
from tool_files import data_of, fixture, load_data, load_with, notice_kinds, outcome, save

import evalpages
from evalpages.cli.main import main

FORMATS = ["inspect", "run file", "csv"]
RUBRIC = {"criteria": [{"name": "Acme tone", "points": 2}], "passing_score": 1}


def original(kind, scores, folder):
    path = folder / "out" / "2026-03-02.json"
    if kind == "run file":
        rows = [{"id": n, "score": score} for n, score in enumerate(scores)]
        return save(path, {"format": "evalpages/1", "results": rows})
    if kind == "inspect":
        samples = [{"id": n, "scores": {"grade": {"value": v}}} for n, v in enumerate(scores)]
        log = data_of(fixture("inspect/*.json"))
        return save(path, log | {"samples": samples, "results": None})
    path.parent.mkdir()
    lines = ["id,score", *(f"{n},{score}" for n, score in enumerate(scores))]
    path.with_suffix(".csv").write_text("\n".join(lines))
    return path.with_suffix(".csv")


def command(folder, *arguments, **settings):
    config = save(folder / "evalpages.yml", {"runs": "runs"} | settings)
    return CliRunner().invoke(main, [*map(str, arguments), "--config", str(config)])


def stored(path, folder, **settings):
    done = command(folder, "add", path, **settings)
    assert done.exit_code == 0, done.output
    [file] = (folder / "runs").iterdir()
    return file


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(
    ("scores", "settings", "expected", "kinds"),
    [
        ([1, 0], {}, "passed failed", []),
        ([0.9, 0.8, 1.0], {"scores": {"score": {"pass": 0.9}}}, "passed failed passed", []),
        ([0.9, 0.8, 1.0], {"pass_score": 0.85}, "passed failed passed", []),
        ([9, 1, 0], {}, "unscored unscored unscored", []),
        ([1, 0], {"pass_score": 8}, "failed failed", []),
    ],
)
def test_a_score_means_the_same_everywhere(tmp_path, kind, scores, settings, expected, kinds):
    [run] = load_with(original(kind, scores, tmp_path), tmp_path, **settings)
    assert " ".join(map(outcome, run.results)) == expected
    assert notice_kinds(run) == kinds
    assert run.notices == [notice.text for notice in run.typed_notices]


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("scores", [[0.9, 0.8, 1.0, 0], [9, 1, 0], [1, 0]])
@pytest.mark.parametrize("when_added", [{}, {"pass_score": 0.85}])
def test_a_stored_run_reports_as_its_original(tmp_path, kind, scores, when_added):
    path = original(kind, scores, tmp_path)
    copy = stored(path, tmp_path, **when_added)
    assert "pass_score" not in copy.read_text()
    for later in ({}, {"pass_score": 0.5}, {"pass_score": 8}):
        reports = []
        for file in (path, copy):
            [run] = load_with(file, tmp_path, **later)
            done = command(tmp_path, "report", "--format", "json", runs=str(file), **later)
            [report] = json.loads(done.stdout)["runs"]
            reports.append((run.results, report["notices"], report["success"], report["decision"]))
        assert reports[0] == reports[1]


def test_a_stored_run_keeps_its_rubric_and_no_verdict(tmp_path):
    rows = [{"id": "a", "criteria": {"acme tone": 2}}]
    path = save(tmp_path / "one.json", {"rubric": RUBRIC, "results": rows})
    copy = stored(path, tmp_path, redact={"patterns": ["acme"]})
    assert "acme" not in copy.read_text().lower()
    assert "passed" not in data_of(copy)["results"][0]
    assert evalpages.load(copy)[0].results[0].passed is True


def test_a_notices_kind_is_stored_and_never_masked(tmp_path):
    log = data_of(fixture("inspect/*.json")) | {"status": "cancelled"}
    copy = stored(save(tmp_path / "log.json", log), tmp_path, redact={"patterns": ["finish|lack"]})
    [run] = evalpages.load(copy)
    assert notice_kinds(run) == ["unfinished"]
    assert run.notices == [run.typed_notices[0].text]
    assert "lack" not in run.notices[0]


def test_a_run_that_was_graded_before_it_was_stored_gains_no_failures(tmp_path):
    old = {"format": "evalpages/1", "fingerprint": "abc", "results": [{"id": "a", "score": 0.7}]}
    path = save(tmp_path / "old.json", old)
    for file in (path, stored(path, tmp_path)):
        assert outcome(evalpages.load(file)[0].results[0]) == "unscored"


def test_a_written_run_carries_no_notice_of_grading(tmp_path):
    [run] = load_data(
        {"notices": ["Mine."], "results": [{"id": "a", "score": 7}, {"id": "b", "passed": True}]},
        tmp_path,
    )
    written = evalpages.write_run(run, tmp_path / "written.json")
    assert len(run.notices) == 2
    assert data_of(written)["notices"] == ["Mine."]


def graded(rows, folder, stated=None, **settings):
    results = [{"id": f"q{number}"} | row for number, row in enumerate(rows)]
    data = {"format": "evalpages/1", "scores": stated, "results": results}
    [run] = load_with(save(folder / "run.json", data), folder, **settings)
    return " ".join(map(outcome, run.results)), notice_kinds(run)


def test_partial_credit_fails_only_where_something_else_passes(tmp_path):
    rows = [{"score": 0.9}, {"score": 1}]
    assert graded(rows, tmp_path) == ("unscored unscored", [])
    assert graded([*rows, {"passed": True}], tmp_path) == (
        "failed passed passed",
        ["partial_credit"],
    )
    full_marks = {"score": {"pass": 1}}
    assert graded(rows, tmp_path, full_marks) == ("failed passed", ["partial_credit"])
    assert graded(rows, tmp_path, full_marks, pass_score=0.8) == ("passed passed", [])


def test_every_pass_mark_must_be_met_in_its_own_direction(tmp_path):
    marks = {"recall": {"pass": 0.8}, "toxicity": {"pass": 0.2}, "elsewhere": {"pass": 1}}
    rows = [
        {"scores": {"recall": 0.8, "toxicity": 0.2}},
        {"scores": {"recall": 0.9, "toxicity": 0.3}},
        {"scores": {"recall": 0.9}},
        {"scores": {"recall": 0.1}},
        {"scores": {"recall": 0.1}, "passed": True},
    ]
    assert graded(rows, tmp_path, scores=marks)[0] == "passed failed unscored failed passed"


@pytest.mark.parametrize("stated", [{"max": 5}, {"better": "lower"}])
def test_a_score_of_one_is_no_pass_where_its_scale_or_direction_says_so(tmp_path, stated):
    assert graded([{"score": 1}], tmp_path, {"score": stated})[0] == "unscored"


def test_a_score_outside_its_stated_scale_is_named(tmp_path):
    with pytest.raises(evalpages.EvalpagesError, match=r"results\[0\], item 'q0'.*tone is 7, over"):
        graded([{"scores": {"tone": 7}}], tmp_path, {"tone": {"min": 1, "max": 5}})


def test_an_empty_criterion_leaves_open_only_a_verdict_that_it_could_turn(tmp_path):
    criteria = [{"name": "facts", "points": 8}, {"name": "tone", "points": 2}]
    rubric = {"criteria": criteria, "passing_score": 7}
    rows = [{"criteria": {"facts": facts, "tone": None}} for facts in (8, 6, 4)]
    rows.append({"criteria": {"facts": 5, "tone": 2}})
    assert graded(rows, tmp_path, rubric=rubric) == ("passed unscored failed passed", ["note"])


@pytest.mark.parametrize(
    ("column", "before", "after"), [("score", 0.9, 0.2), ("hallucination_score", 0, 1)]
)
def test_a_fall_in_scores_is_fix_first_with_no_settings(tmp_path, column, before, after):
    (tmp_path / "runs").mkdir()
    for day, value in ((1, before), (2, after)):
        lines = [f"id,{column}", *(f"q{number},{value}" for number in range(50))]
        (tmp_path / "runs" / f"2026-03-0{day}.csv").write_text("\n".join(lines))
    done = command(tmp_path, "report", "--format", "json")
    [report] = json.loads(done.stdout)["runs"]
    assert "score_worse" in json.dumps(report["decision"])
    assert report["notices"] == []
    assert command(tmp_path, "check").exit_code == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scores": {"recal": {"pass": 1}}}, "'recal' is no score of any run; did you mean"),
        ({"suites": {"default": {"slices": ["levl"]}}}, "suites.default.slices: 'levl' is in"),
        ({"scores": {"recall": {"max": 1}}, "slices": ["level"]}, None),
    ],
)
def test_a_setting_that_names_nothing_stops_the_check(tmp_path, settings, message):
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs" / "r1.csv").write_text("id,recall,level\na,0.5,easy\n")
    done = command(tmp_path, "check", **settings)
    assert (done.exit_code == 2) == bool(message)
    assert (message or "") in done.output


def test_a_crashed_judge_earns_no_pass_on_the_other_marks(tmp_path):
    marks = {"recall": {"pass": 0.5}, "tone": {"pass": 0.5}}
    crashed = {"scores": {"recall": 1}, "error": "bad JSON", "layer": "verification"}
    assert graded([crashed], tmp_path, scores=marks)[0] == "errored"
    rows = [{"scores": {"recall": 1}}, {"scores": {"tone": 1}, "passed": True}]
    assert graded(rows, tmp_path, scores=marks)[0] == "unscored passed"
