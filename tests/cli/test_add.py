import json
import random
import subprocess
from pathlib import Path

import jsonschema
import pytest
from histories import ROOT, results, run, write_runs
from sites import cli, files_of, reports, settings

import evalpages
from evalpages.store.run_file import schema_text

FORMAT_FOLDERS = sorted(path for path in (ROOT / "tests/fixtures").iterdir() if path.is_dir())


def anonymous(attempts="PF"):
    Path("out.json").write_text(json.dumps({"results": results(attempts)}))
    return "out.json"


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(["git", *identity, *arguments], text=True).strip()


def own_numbers(found):
    """Reports without what depends on ids, or on the dates that `add` fills in."""
    rows = (
        [
            each[key]
            for key in ("suite", "variant", "success", "cost", "latency", "steps", "notices")
        ]
        + [sorted((f["id"], f["what"], str(f["layer"])) for f in each["failures"])]
        for each in found
    )
    return sorted(map(json.dumps, rows))


@pytest.mark.slow
@pytest.mark.parametrize("folder", FORMAT_FOLDERS, ids=lambda folder: folder.name)
def test_every_format_gives_the_same_report_once_added(here, folder):
    cli("add", folder)
    assert own_numbers(reports("--all")) == own_numbers(reports(folder, "--all"))
    for stored in Path("runs").iterdir():
        jsonschema.validate(json.loads(stored.read_text()), json.loads(schema_text()))


@pytest.mark.parametrize("seed", range(10))
def test_random_histories_give_the_same_reports_once_added(here, seed):
    rng = random.Random(seed)
    fields = {
        "cost_usd": rng.random,
        "steps": lambda: rng.randrange(12),
        "reason": lambda: rng.choice(["", " é\n", "Tool x timed out", "None"]),
        "tags": lambda: rng.sample("abc", 2),
        "output": lambda: rng.choice([{"a": [1, None]}, 0, "text"]),
        "human_passed": lambda: rng.random() < 0.5,
        "case_type": lambda: rng.choice(["Edge", "adversarial"]),
    }
    for number in range(3):
        rows = results(["".join(rng.choices("PPPFEU", k=rng.randrange(3))) for _ in range(12)])
        for row in rows:
            row |= {key: make() for key, make in fields.items() if rng.random() < 0.6}
        rng.shuffle(rows)
        write_runs(here / "out", run(number, rows, step_limit=10))
    cli("add", *Path("out").iterdir())
    assert reports("--all") == reports("out", "--all")


def test_the_same_file_twice_does_nothing(here):
    assert cli("add", anonymous()).stdout.startswith("Added")
    before = files_of("runs")
    assert cli("add", anonymous()).stdout.startswith("Already stored")
    assert files_of("runs") == before
    cli("add", anonymous("PP"))
    assert [r["success"]["passed"] for r in reports("--all")] == [1, 2]


def test_a_return_to_earlier_results_at_a_later_commit_is_a_new_run(here):
    git("init", "-q")
    bad, good = "F" * 8 + "P" * 12, "P" * 20
    for attempts in (bad, good):
        git("commit", "-q", "--allow-empty", "-m", attempts)
        cli("add", anonymous(attempts))
    git("commit", "-q", "--allow-empty", "-m", "back")
    cli("check", "--new", anonymous(bad), status=1)
    cli("add", anonymous(bad))
    cli("check", status=1)


def test_changed_settings_do_not_make_the_same_file_new(here):
    write_runs(here / "out", run(0, [{"id": "a", "score": 0.7}]))
    cli("add", "out/0.json")
    settings(pass_score=0.5, dataset=[{"id": "a", "notes": "new"}])
    assert cli("add", "out/0.json").stdout.startswith("Already stored")
    (report,) = reports()
    assert (report["success"]["passed"], report["notices"]) == (1, [])


def test_undated_files_keep_their_order_and_variants_stay_siblings(here):
    for name, attempts in (("run10.json", "F" * 9), ("run9.json", "P" * 9)):
        Path(name).write_text(json.dumps({"results": results(attempts)}))
    cli("add", "run10.json", "run9.json")
    cli("check", status=1)
    Path("both.csv").write_text("id,model,passed\nx,a,true\nx,b,false\n")
    cli("add", "both.csv", "--suite", "models")
    assert [each["comparison"] for each in reports("--suite", "models")] == [None, None]


def test_equal_results_of_another_ci_job_are_another_run(here, monkeypatch):
    for job in ("1", "1", "2"):
        monkeypatch.setenv("GITHUB_RUN_ID", job)
        cli("add", anonymous())
    assert len(evalpages.load()) == 2


def test_a_different_run_is_never_overwritten_and_nothing_else_is_written(here):
    write_runs(here / "runs", run(0, "P"))
    write_runs(here / "out", run(1, "P"), run(0, "F"))
    before = files_of("runs")
    assert "belongs to a different run in runs/0.json" in cli("add", "out", status=2).stderr
    assert files_of("runs") == before


def test_facts_come_from_flags_then_actions_then_git(here, monkeypatch):
    git("init", "-q")
    git("commit", "-q", "--allow-empty", "-m", "first")
    git("tag", "v1")
    cli("add", anonymous("P"))
    for name, value in {"SHA": "abc1234", "REF_TYPE": "tag", "REF_NAME": "v2"}.items():
        monkeypatch.setenv(f"GITHUB_{name}", value)
    cli("add", anonymous("PP"))
    cli("add", anonymous("PPP"), "--version", "1.10", "--commit", "fff", "--date", "2099-01-01")
    assert [(each.version, each.commit, each.release) for each in evalpages.load()] == [
        ("v1", git("rev-parse", "HEAD"), True),
        ("v2", "abc1234", True),
        ("1.10", "fff", False),
    ]


def test_dataset_and_rubric_are_frozen_and_prices_are_not(here):
    rows = [{"id": "a", "criteria": {"A": 1}, "input_tokens": 1_000_000}]
    write_runs(here / "out", run(0, rows, model="m"))

    def use(text, price):
        rubric = {"title": text, "passing_score": price, "criteria": [{"name": "A", "points": 5}]}
        dataset = [{"id": "a", "input": text}, {"id": text}]
        settings(dataset=dataset, rubric=rubric, prices={"m": {"input": price, "output": 0}})

    use("then", 1)
    cli("add", "out/0.json")
    use("now", 2)
    (stored,) = evalpages.load()
    (result,) = stored.results
    assert (stored.rubric.title, stored.not_run, result.input) == ("then", ["then"], "then")
    assert (result.passed, result.cost_usd, result.cost_estimated) == (True, 2, True)


def test_a_run_of_a_branch_is_stored_as_one(here):
    cli("add", anonymous("PP"))
    cli("add", anonymous("PP"), "--branch", "try/this")
    assert [each.branch for each in evalpages.load()] == [None, "try/this"]
