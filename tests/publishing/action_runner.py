"""Runs the shell steps of action.yml as a runner would, against a local remote and a mock `gh`."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml
from histories import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
PAGE_URL = "https://hub.example/team/project/actions/runs/1/artifacts/43"
TOKEN = "token-of-the-job"
OWN_GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "test@example.com" for who in ("AUTHOR", "COMMITTER")},
}


def git(folder, *arguments):
    command = ["git", "-C", folder, *arguments]
    return subprocess.check_output(command, env=os.environ | OWN_GIT, text=True).strip()


def run(failing=0, **facts):
    results = [{"id": f"item-{n}", "passed": n >= failing} for n in range(20)]
    return {"suite": "support", **facts, "results": results}


def earlier_run(**facts):
    return run(id="earlier", date="2020-01-01", **facts)


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@dataclass
class Outcome:
    status: int
    log: str
    outputs: dict
    summary: str


class Hub:
    """One repository, with what the mock `gh` remembers about it."""

    def __init__(self, folder):
        self.folder = folder
        self.remote = folder / "team" / "project.git"
        git(folder, "init", "--quiet", "--bare", self.remote)
        self.state = {
            "comments": [],
            "deployments": [],
            "status": "succeed",
            "status_errors": 0,
            "refused_versions": [],
            "cancelled": [],
            "builds": 0,
            "read_only": False,
            "repository": {"default_branch": "main", "private": False},
            "pages": {"public": True, "build_type": "workflow"},
            "against_main": "behind",
        }
        mock = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("mock_gh.py"))])
        write_script(folder / "bin" / "gh", f'exec {mock} "$@"')
        # No test waits between two questions to Pages.
        write_script(folder / "bin" / "sleep", '[ "$1" = 5 ] || exec /bin/sleep "$1"')
        write_script(folder / "bin" / "curl", """cat >/dev/null; echo '{"value": "identity"}'""")

    @property
    def state(self):
        return json.loads((self.folder / "state.json").read_text())

    @state.setter
    def state(self, state):
        (self.folder / "state.json").write_text(json.dumps(state))

    def stored(self):
        names = git(self.remote, "ls-tree", "--name-only", "evalpages-data").splitlines()
        names = [name for name in names if name.endswith(".json")]
        return [json.loads(git(self.remote, "show", f"evalpages-data:{name}")) for name in names]

    def seed(self, files, branch="evalpages-data"):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(json.dumps(content))
        git(folder, "init", "--quiet")
        git(folder, "add", ".")
        git(folder, "commit", "--quiet", "--message", "Seed")
        git(folder, "push", "--quiet", self.remote, f"HEAD:refs/heads/{branch}")

    def files(self, branch):
        return git(self.remote, "ls-tree", "-r", "--name-only", branch).splitlines()

    def text(self, branch, name):
        return git(self.remote, "show", f"{branch}:{name}")


class Job:
    """A fresh machine whose checkout holds `files`, with evalpages already installed."""

    def __init__(self, hub, files, event="push"):
        self.folder = Path(tempfile.mkdtemp(dir=hub.folder))
        self.checkout, self.work = self.folder / "checkout", self.folder / "temp" / "evalpages"
        self.checkout.mkdir()
        for name, content in files.items():
            (self.checkout / name).parent.mkdir(parents=True, exist_ok=True)
            (self.checkout / name).write_text(json.dumps(content))
        python = shlex.quote(sys.executable)
        write_script(self.work / "venv/bin/python", f'exec {python} "$@"')
        write_script(self.work / "venv/bin/evalpages", f'exec {python} -P -m evalpages "$@"')
        self.context = {
            "github.token": TOKEN,
            "github.event.pull_request.number": "7" if event == "pull_request" else "",
            "strategy.job-index": "0",
            "steps.upload.outputs.artifact_id": "42",
        }
        self.env = {
            **os.environ,
            **OWN_GIT,
            "PATH": f"{hub.folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "MOCK_GH_STATE": str(hub.folder / "state.json"),
            "RUNNER_TEMP": str(self.work.parent),
            "ACTIONS_ID_TOKEN_REQUEST_URL": "unused",
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "unused",
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_SERVER_URL": hub.folder.as_uri(),
            "GITHUB_REPOSITORY": "team/project",
            "GITHUB_EVENT_NAME": event,
            "GITHUB_REF": "refs/heads/main",
            "GITHUB_SHA": "c0ffee" * 6 + "c0de",
            "GITHUB_RUN_ID": "1",
            "GITHUB_WORKFLOW": "Evals",
            "GITHUB_JOB": "evaluate",
            "GITHUB_EVENT_PATH": str(self.folder / "event.json"),
            "GITHUB_ENV": str(self.folder / "env"),
            "GITHUB_OUTPUT": str(self.folder / "output"),
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary"),
        }

    def run(self, inputs, only=None):
        """`only` names the scripts to run; outputs of earlier calls stay known."""
        assert inputs.keys() <= ACTION["inputs"].keys()
        for name, about in ACTION["inputs"].items():
            self.context[f"inputs.{name}"] = inputs.get(name, about.get("default", ""))
        status, log, summary = 0, "", self.folder / "summary"
        summary.touch()
        for step in ACTION["runs"]["steps"]:
            is_wanted = only is None or any(f"/{name}.sh" in step.get("run", "") for name in only)
            if step.get("id") == "page" and self._is_due(step):
                self.uploaded = Path(self._filled(step["with"]["path"])).read_text()
                self.context["steps.page.outputs.artifact-url"] = PAGE_URL
            if "run" in step and step.get("id") != "install" and is_wanted and self._is_due(step):
                done = self._run_step(step)
                status, log = done.returncode, log + done.stdout + done.stderr
                if status:
                    break
        outputs = {name: self._filled(each["value"]) for name, each in ACTION["outputs"].items()}
        return Outcome(status, log, outputs, summary.read_text())

    def run_steps(self, steps):
        """A workflow job's steps, but for the checkout. None may have a condition."""
        outcome = Outcome(0, "", {}, "")
        for step in steps:
            assert "if" not in step
            if "run" in step:
                done = self._run_step(step)
                outcome = Outcome(done.returncode, done.stdout + done.stderr, {}, "")
            elif step["uses"].startswith("OWNER/evalpages"):
                outcome = self.run(step["with"])
            if outcome.status and not step.get("continue-on-error"):
                break
        return outcome

    def _is_due(self, step):
        if "if" not in step:
            return True
        name, sign, value = re.fullmatch(r"(\S+) ([=!])= '(\w*)'", step["if"]).groups()
        return (self.context.get(name, "") == value) == (sign == "=")

    def _filled(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: self.context.get(found[1], ""), text)

    def _run_step(self, step):
        output = self.folder / "output"
        output.write_text("")
        exported = self.folder / "env"
        exported.touch()
        self.env |= dict(line.split("=", 1) for line in exported.read_text().splitlines())
        env = self.env | {name: self._filled(value) for name, value in step.get("env", {}).items()}
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, cwd=self.checkout, env=env, capture_output=True, text=True)
        for line in output.read_text().splitlines():
            name, value = line.split("=", 1)
            self.context[f"steps.{step['id']}.outputs.{name}"] = value
        return done
