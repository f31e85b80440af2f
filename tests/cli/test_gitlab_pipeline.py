"""`init --ci gitlab`: its jobs' scripts are run as a runner would, against a local repository."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from junitparser import JUnitXml
from sites import cli, files_of, settings

pytestmark = pytest.mark.slow

TOKEN = "job-token-of-the-test"
GOOD = "id,passed\n" + "".join(f"q{number},true\n" for number in range(20))
BAD = GOOD.replace("true", "false")
ON_TRUNK = {"CI_COMMIT_BRANCH": "trunk"}


def git(*words):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


class GitLab:
    """A bare repository, and a fresh clone of it for each job."""

    def __init__(self, folder):
        self.folder = folder
        self.remote = folder / "project.git"
        self.jobs = 0
        git("init", "--bare", "--initial-branch=trunk", self.remote)
        git("init", "--initial-branch=trunk")
        cli("init", "--ci", "gitlab")
        Path("runs/starter.yml").unlink()
        Path("runs/known-issues.yml").write_text("- {title: Old, items: [q0]}")
        git("add", "runs", "evalpages.yml")
        git("commit", "-m", "Start")
        git("push", self.remote, "trunk")
        self.pipeline = yaml.safe_load(Path(".gitlab-ci.yml").read_text())

    def job(self, name, results=None, ref="trunk", then="true", **variables):
        self.jobs += 1
        self.checkout = self.folder / f"job{self.jobs}"
        git("clone", "--branch", ref, self.remote, self.checkout)
        shared = self.pipeline[".evalpages"]
        script = ["pip() { :; }", *shared["before_script"]]
        for line in self.pipeline[name]["script"]:
            if "Replace this line" in line and results:
                line = f"printf '{results}' >results/answers.csv; {then}"
            script.append(line)
        environment = os.environ | shared["variables"]
        environment |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "CI_SERVER_URL": self.folder.as_uri(),
            "CI_SERVER_HOST": "gitlab.example",
            "CI_PROJECT_PATH": "project",
            "CI_PROJECT_VISIBILITY": "private",
            "CI_DEFAULT_BRANCH": "trunk",
            "CI_PIPELINE_ID": str(self.jobs),
            "CI_COMMIT_SHA": git("-C", self.checkout, "rev-parse", "HEAD"),
            "CI_JOB_TOKEN": TOKEN,
        }
        command = ["bash", "-c", "\n".join(script)]
        done = subprocess.run(
            command, cwd=self.checkout, env=environment | variables, capture_output=True, text=True
        )
        self.log = done.stdout + done.stderr
        assert TOKEN not in self.log
        assert not any(TOKEN.encode() in content for content in files_of(self.checkout).values())
        return done.returncode

    def stored(self):
        if not git("-C", self.remote, "branch", "--list", "evalpages-data"):
            return []
        names = git("-C", self.remote, "ls-tree", "--name-only", "evalpages-data").split()
        return [json.loads(git("-C", self.remote, "show", f"evalpages-data:{n}")) for n in names]


@pytest.fixture
def gitlab(here):
    return GitLab(here)


def test_the_pipeline_fits_gitlabs_schema(here):
    settings(main_branch="release", runs="evals/runs")
    Path("evalpages.yml").rename("my evals.yml")
    cli("init", "--ci", "gitlab", "--config", "my evals.yml")
    checker = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.gitlab-ci"]
    subprocess.run([*checker, ".gitlab-ci.yml"], check=True)
    text = Path(".gitlab-ci.yml").read_text()
    assert "CI_DEFAULT_BRANCH" not in text
    for part in ('== "release"', "main_branch=release", '"evals/runs"', "'--config=my evals.yml'"):
        assert part in text
    assert not Path(".github").exists()
    assert "Wrote" not in cli("init", "--ci", "gitlab", "--config", "my evals.yml").output


def test_a_pipeline_that_is_there_is_kept(here):
    Path(".gitlab-ci.yml").write_text("lint: {script: make}")
    assert "include: .gitlab/evalpages.yml" in cli("init", "--ci", "gitlab").output
    assert Path(".gitlab-ci.yml").read_text() == "lint: {script: make}"
    assert "evals" in yaml.safe_load(Path(".gitlab/evalpages.yml").read_text())


def test_the_default_branch_is_stored_and_published_and_a_merge_request_only_judged(gitlab):
    assert gitlab.job("evals", GOOD, **ON_TRUNK) == 0, gitlab.log
    assert gitlab.job("evals", BAD, CI_MERGE_REQUEST_SOURCE_BRANCH_NAME="trunk") == 1, gitlab.log
    assert JUnitXml.fromfile(str(gitlab.checkout / "evalpages-junit.xml")).failures == 21
    assert (gitlab.checkout / "evalpages-report.html").is_file()
    assert len(gitlab.stored()) == 1
    assert gitlab.job("evals", BAD, **ON_TRUNK) == 1, gitlab.log
    assert [run.get("branch") for run in gitlab.stored()] == [None, None]
    assert gitlab.job("evals-site") == 2
    assert gitlab.job("evals-site", EVALPAGES_PAGES_CHECKED="true") == 0, gitlab.log
    site = gitlab.checkout / gitlab.pipeline["evals-site"]["pages"]["publish"]
    assert len(list(site.glob("runs/*.json"))) == 2


def test_a_tag_off_the_default_branch_stays_out_of_the_main_line(gitlab):
    git("tag", "v1.0")
    git("commit", "--allow-empty", "-m", "Hotfix")
    git("tag", "v1.1")
    git("push", gitlab.remote, "--tags")
    for tag in ("v1.0", "v1.1"):
        assert gitlab.job("evals", GOOD, ref=tag, CI_COMMIT_TAG=tag) == 0, gitlab.log
    stored = {run["version"]: (run["release"], run.get("branch")) for run in gitlab.stored()}
    assert stored == {"v1.0": (True, None), "v1.1": (True, "tags/v1.1")}


def test_a_job_that_loses_a_race_keeps_both_runs(gitlab):
    gitlab.job("evals", GOOD, **ON_TRUNK)
    # The other job's commit lands just after this one has fetched the history.
    git("-C", gitlab.remote, "branch", "-m", "evalpages-data", "other")
    lands = f"git -C {gitlab.remote} branch -f evalpages-data other"
    then = f'evalpages() {{ [[ $1 != add ]] || {lands}; command evalpages "$@"; }}'
    assert gitlab.job("evals", GOOD, then=then, **ON_TRUNK) == 0, gitlab.log
    assert "rejected" in gitlab.log
    assert len(gitlab.stored()) == 2


@pytest.mark.parametrize(
    ("results", "variables", "cause"),
    [
        (None, ON_TRUNK, "results"),
        (None, {}, "results"),
        (GOOD, {"CI_PROJECT_PATH": "gone"}, "cannot read the branch"),
        (GOOD, ON_TRUNK | {"CI_PROJECT_VISIBILITY": "public"}, "not private"),
    ],
    ids=["no results", "no results to merge", "outage", "public"],
)
def test_a_job_that_cannot_be_done_safely_fails(gitlab, results, variables, cause):
    assert gitlab.job("evals", results, **variables) == 2
    assert cause in gitlab.log
    assert gitlab.stored() == []


def test_only_the_projects_server_is_given_the_token(gitlab):
    setup = gitlab.pipeline[".evalpages"]["before_script"][1]
    environment = os.environ | {"CI_SERVER_URL": "https://gitlab.example", "CI_JOB_TOKEN": TOKEN}
    environment |= {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": ""}
    for host in ("gitlab.example", "other.example"):
        # This asks git's helpers, and no server.
        script = f"{setup}\necho url=https://{host}/a.git | git_with_token credential fill"
        done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True)
        assert (TOKEN.encode() in done.stdout) == (host == "gitlab.example")


@pytest.mark.parametrize(
    ("variables", "branch"),
    [
        (ON_TRUNK, None),
        ({"CI_COMMIT_BRANCH": "idea"}, "idea"),
        ({"CI_COMMIT_BRANCH": "master"}, "other/master"),
        ({"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "main"}, "other/main"),
        ({"CI_COMMIT_TAG": "v2"}, None),
    ],
)
def test_add_takes_gitlabs_facts(here, monkeypatch, variables, branch):
    for name, value in (variables | {"CI_DEFAULT_BRANCH": "trunk", "CI_COMMIT_SHA": "abc"}).items():
        monkeypatch.setenv(name, value)
    Path("answers.csv").write_text(GOOD)
    cli("add", "answers.csv")
    (stored,) = [json.loads(path.read_text()) for path in Path("runs").glob("*.json")]
    assert (stored["commit"], stored.get("branch")) == ("abc", branch)
    assert stored.get("version") == variables.get("CI_COMMIT_TAG")
