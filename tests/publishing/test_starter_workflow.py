"""The workflow that `init` writes, with an eval command in place of its placeholder."""

import json
import shlex
import shutil
import subprocess

import pytest
import yaml
from action_runner import ROOT, Job, earlier_run, git, run
from sites import COMMAND

pytestmark = pytest.mark.slow

STARTER = ROOT / "src/evalpages/cli/starter_files/workflow.yml"


def evaluate(hub, command, files=None):
    steps = yaml.safe_load(STARTER.read_text())["jobs"]["evaluate"]["steps"]
    [evals] = [step for step in steps if step.get("name") == "Run the evals"]
    evals["run"] = command
    return Job(hub, files or {}).run_steps(steps)


def writing(results):
    return f"echo {shlex.quote(json.dumps(results))} > results/evals.json"


@pytest.mark.parametrize("way", ["direct", "branch"])
def test_from_an_empty_repository_a_failing_eval_is_published_and_red(hub, tmp_path, way):
    project = tmp_path / "project"
    project.mkdir()
    subprocess.run([*COMMAND, "init"], cwd=project, check=True, capture_output=True)
    workflow = (project / ".github/workflows/evalpages.yml").read_text()
    if way == "branch":
        workflow = workflow.replace("# pages-branch:", "pages-branch:")
        hub.state |= {"pages": {"build_type": "legacy", "source": {"branch": "gh-pages"}}}
    # Read as text, which is how a runner passes every input.
    jobs = yaml.load(workflow, yaml.BaseLoader)["jobs"]
    assert jobs["publish"]["if"].startswith("!cancelled() &&")
    [evals] = [step for step in jobs["evaluate"]["steps"] if step.get("name") == "Run the evals"]

    def run_job(name):
        job = Job(hub, {})
        shutil.copytree(project, job.checkout, dirs_exist_ok=True)
        return job, job.run_steps(jobs[name]["steps"])

    evals["run"] = writing(earlier_run())
    assert run_job("evaluate")[1].status == 0
    evals["run"] = f"{writing(run(failing=12, id='bad'))}; exit 100"
    _, checked = run_job("evaluate")
    assert (checked.status, checked.outputs["decision"]) == (1, "fix_first"), checked.log
    assert {each["id"] for each in hub.stored()} == {"earlier", "bad"}

    job, published = run_job("publish")
    assert published.status == 0, published.log
    if way == "branch":
        page = hub.text("gh-pages", "evals/runs/bad.html")
        assert ".nojekyll" in hub.files("gh-pages")
        assert (hub.state["deployments"], hub.state["builds"]) == ([], 1)
        assert "(https://team.example/project/evals/runs/bad.html)" in checked.summary
    else:
        page = (job.work / "site/runs/bad.html").read_text()
        assert len(hub.state["deployments"]) == 1
        assert "(https://team.example/project/runs/bad.html)" in checked.summary
    assert 'class="ep-answer fix_first"' in page


def test_the_gate_decides_and_not_the_tools_exit_status(hub):
    hub.seed({"earlier.json": earlier_run(failing=1)})
    outcome = evaluate(hub, f"{writing(run(failing=1))}; exit 1")
    assert (outcome.status, outcome.outputs["decision"]) == (0, "ship"), outcome.log


@pytest.mark.parametrize(
    "command", ["exit 1", "rmdir results; exit 1", "touch results/evals.json; exit 1"]
)
def test_an_eval_that_crashed_is_red_even_with_an_old_file_in_the_checkout(hub, command):
    outcome = evaluate(hub, command, {"results/old.json": run()})
    assert (outcome.status, git(hub.remote, "for-each-ref")) == (2, ""), outcome.log
    assert "results" in outcome.log
