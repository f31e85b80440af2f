import json
import os
import re
import resource
import subprocess

import pytest
import yaml
from action_runner import git
from click.testing import CliRunner
from sites import COMMAND

from evalpages.cli.main import main
from evalpages.loading.project import Project

pytestmark = pytest.mark.slow

OWN_RUN = {"results": [{"id": "return-window", "passed": True, "criteria": {"Accuracy": 90}}]}


def evalpages(*arguments):
    done = CliRunner().invoke(main, arguments)
    assert done.exit_code == 0, done.output
    return done


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_writes_settings_one_run_and_the_workflow(here):
    evalpages("init")
    written = {path.relative_to(here).as_posix() for path in contents(here)}
    assert written == {"evalpages.yml", "runs/starter.yml", ".github/workflows/evalpages.yml"}


def test_ones_own_run_can_replace_the_starter_with_no_change_to_the_settings(here):
    evalpages("init")
    (here / "runs/starter.yml").unlink()
    (here / "runs/mine.csv").write_text("id,passed\na,true\n")
    assert evalpages("check").stderr == ""


@pytest.mark.parametrize("flags", [[], ["--forms"]])
def test_what_it_writes_reads_cleanly_and_passes_the_strictest_check(here, flags):
    evalpages("init", *flags)
    assert evalpages("validate").stderr == ""
    assert evalpages("check", "--fail-on", "investigate").stdout.startswith("SHIP")
    assert "simulated" in evalpages("report").stdout


def test_the_settings_name_the_forms(here):
    evalpages("init", "--forms")
    forms = Project(config=here / "evalpages.yml").settings.definitions("starter")
    assert (len(forms.dataset.items), len(forms.rubric.criteria)) == (3, 3)
    assert forms.judge.instructions


def test_it_overwrites_nothing(here):
    evalpages("init", "--forms")
    for path in contents(here):
        path.write_text(path.read_text() + "# edited\n")
    before = contents(here)
    assert here / "evalpages.yml" in before
    assert "Wrote" not in evalpages("init", "--forms").stdout
    assert contents(here) == before


def test_every_commented_setting_is_valid_and_none_fails_the_starter_run(here):
    evalpages("init")
    config = here / "evalpages.yml"
    config.write_text(re.sub(r"(?m)^# (?= *[a-z_]+:)", "", config.read_text()))
    assert yaml.safe_load(config.read_text()).keys() >= {"site_url", "redact", "publish", "target"}
    evalpages("check")


def test_filling_in_the_forms_does_not_break_the_starter_run(here):
    evalpages("init", "--forms")
    (here / "evals/forms/dataset.txt").write_text("Item identifier: mine\n")
    rubric = "Criterion 1 name: Accuracy\nCriterion 1 points: 1\nPassing score: 1\n"
    (here / "evals/forms/rubric.txt").write_text(rubric)
    assert "3 items passed" in evalpages("check").stdout


def test_an_existing_history_gets_no_starter_run_and_is_not_held_to_the_forms(here):
    (here / "runs").mkdir()
    (here / "runs/mine.json").write_text(json.dumps(OWN_RUN))
    evalpages("init", "--forms")
    [run] = Project(config=here / "evalpages.yml").read().runs
    assert (run.id, run.facts.not_run, run.facts.rubric) == ("mine", [], None)


def test_existing_settings_are_not_hidden_and_name_the_runs_folder(here):
    (here / "evalpages.yaml").write_text("runs: history\n")
    evalpages("init")
    assert not (here / "evalpages.yml").exists()
    assert "history/starter.yml" in evalpages("validate").stdout


def test_files_go_beside_other_settings_and_the_workflow_names_them(here):
    evalpages("init", "--config", "project/reports.yml")
    assert [path.name for path in here.iterdir()] == ["project"]
    evalpages("check", "--config", "project/reports.yml")
    jobs = yaml.safe_load((here / "project/.github/workflows/evalpages.yml").read_text())["jobs"]
    assert [job["steps"][-1]["with"]["config"] for job in jobs.values()] == ["reports.yml"] * 2


@pytest.mark.parametrize("settings", ["", "main_branch: trunk"])
def test_pushes_to_a_main_branch_of_any_name_start_the_workflow(here, settings):
    git(here, "init", "--quiet", "--initial-branch", "develop" if settings else "trunk")
    (here / "evalpages.yml").write_text(settings)
    evalpages("init")
    workflow = yaml.safe_load((here / ".github/workflows/evalpages.yml").read_text())
    triggers = workflow[True]  # YAML reads `on` as true
    assert triggers["push"]["branches"] == ["main", "master", "trunk"]
    assert ("ref_name == 'trunk'" in workflow["jobs"]["publish"]["if"]) == bool(settings)


def test_a_full_disk_leaves_no_cut_file_for_the_next_try_to_keep(here):
    done = subprocess.run(
        [*COMMAND, "init"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
    )
    assert (done.returncode, contents(here)) == (2, {})
    assert "Kept" not in evalpages("init").stdout
