"""The Action stores as main only what is main, under the commit that was tested."""

import json

import pytest
from action_runner import Job, git, run

pytestmark = pytest.mark.slow


def job_and_commits(hub, event, against_main):
    """A checkout of main at the event's commit, and a tagged commit before that one."""
    hub.state |= {"against_main": against_main}
    job = Job(hub, {}, event)
    git(job.checkout, "init", "--quiet", "--initial-branch=main")
    for version in ("v1", "v2"):
        git(job.checkout, "commit", "--quiet", "--allow-empty", "--message", version)
        git(job.checkout, "tag", version)
    other, job.env["GITHUB_SHA"] = git(job.checkout, "rev-parse", "v1", "v2").split()
    (job.checkout / "results.json").write_text(json.dumps(run()))
    return job, other


def store(hub, job, status=0):
    outcome = job.run({"results": "results.json"}, only=["prepare", "store"])
    assert outcome.status == status, outcome.log
    if not git(hub.remote, "for-each-ref"):
        return []
    return [(each["commit"], each.get("version")) for each in hub.stored()]


def follow(job, commit, repository="team/project", event="push"):
    followed = {"event": event, "head_branch": "main", "head_sha": commit}
    followed["head_repository"] = {"full_name": repository}
    (job.folder / "event.json").write_text(json.dumps({"workflow_run": followed}))


@pytest.mark.parametrize("against_main", ["ahead", "diverged", "behind", None])
def test_a_detached_checkout_of_another_commit_is_not_main(hub, against_main):
    job, other = job_and_commits(hub, "workflow_dispatch", against_main)
    git(job.checkout, "checkout", "--quiet", "--detach", other)
    assert store(hub, job) == []


def test_a_detached_checkout_of_the_events_commit_is_main(hub):
    job, _ = job_and_commits(hub, "push", "outage")
    git(job.checkout, "checkout", "--quiet", "--detach")
    assert store(hub, job) == [(job.env["GITHUB_SHA"], "v2")]


@pytest.mark.parametrize(("against_main", "is_main"), [("behind", True), ("ahead", False)])
def test_a_branch_called_main_counts_if_the_server_agrees(hub, against_main, is_main):
    job, other = job_and_commits(hub, "workflow_dispatch", against_main)
    git(job.checkout, "reset", "--quiet", other)
    assert store(hub, job) == [(other, "v1")] * is_main


def test_an_outage_is_not_taken_for_another_branch(hub):
    job, other = job_and_commits(hub, "workflow_dispatch", "outage")
    git(job.checkout, "reset", "--quiet", other)
    assert store(hub, job, status=2) == []


def test_a_tag_does_not_name_a_run_of_another_commit(hub):
    job, other = job_and_commits(hub, "push", "identical")
    job.env |= {"GITHUB_REF": "refs/tags/v2", "GITHUB_REF_TYPE": "tag", "GITHUB_REF_NAME": "v2"}
    git(job.checkout, "reset", "--quiet", other)
    assert store(hub, job) == [(other, "v1")]


def test_a_tag_called_master_is_not_the_main_branch(hub):
    job, _ = job_and_commits(hub, "push", "diverged")
    job.env["GITHUB_REF"] = "refs/tags/master"
    store(hub, job)
    assert [each["branch"] for each in hub.stored()] == ["tags/master"]


def test_pull_request_target_is_never_main(hub):
    job, _ = job_and_commits(hub, "pull_request_target", "identical")
    assert store(hub, job) == []


@pytest.mark.parametrize("checks_it_out", [True, False])
def test_a_following_workflow_stores_under_the_followed_commit(hub, checks_it_out):
    job, other = job_and_commits(hub, "workflow_run", "behind")
    follow(job, other)
    if checks_it_out:
        git(job.checkout, "checkout", "--quiet", "--detach", other)
    assert store(hub, job) == [(other, "v1")]


@pytest.mark.parametrize("followed", [{"repository": "fork/project"}, {"event": "workflow_run"}])
def test_a_followed_run_that_only_says_main_is_not_stored(hub, followed):
    job, _ = job_and_commits(hub, "workflow_run", "identical")
    follow(job, job.env["GITHUB_SHA"], **followed)
    assert store(hub, job) == []


@pytest.mark.parametrize(("repository", "stored"), [("team/project", 0), ("team/tools", 1)])
def test_another_commit_checked_out_into_a_folder_is_not_main(hub, repository, stored):
    job, other = job_and_commits(hub, "workflow_dispatch", "diverged")
    git(job.checkout, "checkout", "--quiet", "--detach", other)
    git(job.checkout, "remote", "add", "origin", f"https://example.com/{repository}")
    (job.checkout / "code").mkdir()
    (job.checkout / ".git").rename(job.checkout / "code/.git")
    assert len(store(hub, job)) == stored
