import re
import subprocess
import sys

import pytest
import yaml
from action_runner import ACTION, ROOT

STARTER = ROOT / "src/evalpages/cli/starter_files/workflow.yml"
WORKFLOWS = [STARTER, *sorted((ROOT / ".github/workflows").glob("*.yml"))]


def steps_of(workflow):
    jobs = yaml.safe_load(workflow.read_text())["jobs"].values()
    return [step for job in jobs for step in job["steps"]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("schema", "files"),
    [("github-workflows", WORKFLOWS), ("github-actions", [ROOT / "action.yml"])],
)
def test_files_fit_the_schema(schema, files):
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}"]
    done = subprocess.run([*command, *files], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_nothing_is_interpolated_into_a_shell():
    steps = ACTION["runs"]["steps"] + [step for each in WORKFLOWS for step in steps_of(each)]
    assert any("run" in step for step in steps)
    assert [step["run"] for step in steps if "${{" in step.get("run", "")] == []


def test_the_action_uses_each_of_its_inputs_and_no_other():
    assert set(re.findall(r"inputs\.([\w-]+)", str(ACTION["runs"]))) == ACTION["inputs"].keys()


def test_the_starter_workflow_passes_only_known_inputs():
    uses = [step for step in steps_of(STARTER) if step.get("uses", "").startswith("OWNER/")]
    assert len(uses) == 2
    assert all(step["with"].keys() <= ACTION["inputs"].keys() for step in uses)


@pytest.mark.parametrize("kind", ["inputs", "outputs"])
def test_the_guide_lists_the_actions_interface(kind):
    table = (ROOT / "docs/action.md").read_text().split(f"## {kind.title()}")[1].split("##")[0]
    assert re.findall(r"^\| `([\w-]+)`", table, re.MULTILINE) == list(ACTION[kind])
