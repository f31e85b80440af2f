"""What the action keeps out of the history, off the site and away from a green check."""

import json

import pytest
from action_runner import Job, earlier_run, git, run

pytestmark = pytest.mark.slow

RESULTS = {"results": "results.json"}
BOTH = RESULTS | {"publish": "true"}
PRIVATE = {"repository": {"default_branch": "main", "private": True}}


def job_with(hub, results, event="push", **settings):
    return Job(hub, {"results.json": results, "evalpages.yml": settings}, event)


@pytest.mark.parametrize(
    ("event", "ref", "upstream"),
    [
        ("push", "feature", {}),
        ("workflow_dispatch", "feature", {}),
        ("merge_group", "gh-readonly-queue/main/pr-7", {}),
        ("issue_comment", "main", {}),
        ("workflow_run", "main", {"event": "push", "head_branch": "feature"}),
        ("workflow_run", "main", {"event": "pull_request", "head_branch": "main"}),
    ],
)
def test_other_branches_are_judged_and_neither_stored_nor_published(hub, event, ref, upstream):
    hub.seed({"earlier.json": earlier_run()})
    before = git(hub.remote, "for-each-ref")
    job = job_with(hub, run(failing=12), event)
    job.env["GITHUB_REF"] = f"refs/heads/{ref}"
    upstream = upstream | {"head_repository": {"full_name": "team/project"}}
    (job.folder / "event.json").write_text(json.dumps({"workflow_run": upstream}))
    outcome = job.run(BOTH)
    assert (outcome.status, outcome.outputs["decision"]) == (1, "fix_first"), outcome.log
    assert (git(hub.remote, "for-each-ref"), hub.state["deployments"]) == (before, [])


@pytest.mark.parametrize(("branch", "is_stored"), [("feature", False), ("main", True)])
def test_a_manual_run_goes_by_the_branch_that_it_checked_out(hub, branch, is_stored):
    job = job_with(hub, run(), "workflow_dispatch")
    git(job.checkout, "init", "--quiet", "--initial-branch", branch)
    assert job.run(RESULTS, only=["prepare", "store"]).status == 0
    assert bool(git(hub.remote, "for-each-ref")) == is_stored


@pytest.mark.parametrize(
    ("default", "settings"), [("trunk", {}), ("develop", {"main_branch": "trunk"})]
)
def test_a_main_branch_of_any_name_has_a_history(hub, default, settings):
    hub.state |= {"repository": {"default_branch": default, "private": False}}
    hub.seed({"earlier.json": earlier_run(branch="trunk")})
    job = job_with(hub, run(failing=12, id="bad", branch="trunk"), **settings)
    job.env["GITHUB_REF"] = "refs/heads/trunk"
    outcome = job.run(BOTH)
    assert (outcome.status, outcome.outputs["decision"]) == (1, "fix_first"), outcome.log
    assert json.loads((job.work / "site/latest/support.json").read_text())["id"] == "bad"


@pytest.mark.parametrize(("status", "branch"), [("behind", "main"), ("diverged", "v2")])
def test_a_tag_joins_the_main_line_only_if_main_holds_its_commit(hub, status, branch):
    hub.state |= {"against_main": status}
    job = job_with(hub, run())
    job.env |= {"GITHUB_REF": "refs/tags/v2", "GITHUB_REF_TYPE": "tag", "GITHUB_REF_NAME": "v2"}
    outcome = job.run(RESULTS)
    assert outcome.status == 0, outcome.log
    [stored] = hub.stored()
    assert (stored["branch"], stored["version"]) == (branch, "v2")


@pytest.mark.parametrize(
    ("state", "message"),
    [
        (PRIVATE, "set publish.text"),
        (PRIVATE | {"pages": None}, "set publish.text"),
        ({"pages": {"public": True, "build_type": "legacy"}}, "would replace that site"),
    ],
)
def test_a_site_that_would_leak_or_replace_another_is_not_deployed(hub, state, message):
    hub.state |= state
    job = job_with(hub, run(), publish={"traces": 5})
    outcome = job.run(BOTH)
    assert (outcome.status, len(hub.stored()), hub.state["deployments"]) == (2, 1, [])
    assert message in outcome.log
    assert not (job.work / "site").exists()


@pytest.mark.parametrize(
    ("is_site_public", "publish"),
    [(True, {"text": "all"}), (True, {"text": "numbers"}), (False, {})],
)
def test_a_private_repository_publishes_by_choice_or_to_a_private_site(
    hub, is_site_public, publish
):
    hub.state |= PRIVATE | {"pages": {"public": is_site_public}}
    outcome = job_with(hub, run(), publish=publish).run(BOTH)
    assert (outcome.status, len(hub.state["deployments"])) == (0, 1), outcome.log


@pytest.mark.parametrize("text", ["numbers", "failures"])
def test_withheld_text_reaches_a_public_data_branch_only_by_choice(hub, text):
    results = run()
    results["results"][0]["output"] = "a withheld answer"
    job = job_with(hub, results, publish={"text": text})
    outcome = job.run(RESULTS)
    assert (outcome.status, git(hub.remote, "for-each-ref")) == (2, "")
    assert "store-full-text" in outcome.log
    assert job.run(RESULTS | {"store-full-text": "true"}).status == 0
    assert "a withheld answer" in json.dumps(hub.stored())


def test_a_public_pull_request_shows_no_withheld_text(hub):
    hub.seed({"earlier.json": earlier_run()})
    results = run(failing=12)
    for result in results["results"]:
        result |= dict.fromkeys(("input", "output", "reason"), "a withheld answer")
    outcome = job_with(hub, results, "pull_request", publish={"text": "numbers"}).run(RESULTS)
    [comment] = hub.state["comments"]
    assert "withheld answer" not in outcome.log + outcome.summary + comment["body"]


def test_a_repository_that_cannot_be_looked_up_is_not_guessed_at(hub):
    hub.state |= {"repository": None}
    outcome = job_with(hub, run()).run(BOTH)
    assert (outcome.status, git(hub.remote, "for-each-ref")) == (2, "")
    assert "default branch and visibility" in outcome.log


def test_no_file_on_the_data_branch_is_overwritten(hub):
    hub.seed({"mine.json": earlier_run()})
    outcome = job_with(hub, run(id="mine")).run(RESULTS)
    assert (outcome.status, hub.stored()) == (2, [earlier_run()])
    assert "has another mine.json" in outcome.log


@pytest.mark.parametrize(("fail_on", "status"), [("fix_first", 0), ("investigate", 1)])
def test_investigate_is_a_warning_unless_it_fails_the_job(hub, fail_on, status):
    hub.seed({"earlier.json": earlier_run()})
    outcome = job_with(hub, run(failing=3)).run(RESULTS | {"fail-on": fail_on})
    assert (outcome.status, outcome.outputs["decision"]) == (status, "investigate"), outcome.log
    level = "error" if status else "warning"
    assert f"::{level}::The evals' decision is investigate" in outcome.log


@pytest.mark.parametrize("fail_on", ["fix_first", "never"])
def test_a_check_that_cannot_be_made_is_red_and_shows_no_decision(hub, fail_on):
    outcome = job_with(hub, run(), must_pass=["itme-1"]).run(RESULTS | {"fail-on": fail_on})
    assert (outcome.status, outcome.outputs["decision"], outcome.summary) == (2, "", "")
    assert "::error::the results could not be judged" in outcome.log
