"""A direct deployment, when Pages is slow, fails or refuses."""

import pytest
from action_runner import Job, write_script

pytestmark = pytest.mark.slow

COMMIT = "da7a" * 10


def deploy(hub, **state):
    hub.state |= state
    job = Job(hub, {})
    job.context |= {"steps.prepare.outputs.way": "deploy", "steps.build.outputs.commit": COMMIT}
    return job.run({}, only=["deploy"])


@pytest.mark.parametrize(
    ("state", "status", "cancelled"),
    [
        ({"status_errors": 9}, 0, []),
        ({"status_errors": 10}, 2, [COMMIT]),
        ({"status": "deployment_content_failed"}, 2, []),
    ],
)
def test_it_asks_again_after_errors_and_cancels_only_what_is_left_open(
    hub, state, status, cancelled
):
    outcome = deploy(hub, **state)
    assert (outcome.status, hub.state["cancelled"]) == (status, cancelled), outcome.log


def test_a_deployment_that_never_ends_is_cancelled(hub):
    gh = hub.folder / "bin" / "gh"
    real = gh.rename(gh.with_name("real-gh"))
    write_script(gh, f'[ "$4" != .status ] || exec echo deployment_attempt_error\n"{real}" "$@"')
    outcome = deploy(hub)
    assert (outcome.status, hub.state["cancelled"]) == (2, [COMMIT])
    assert "in ten minutes" in outcome.log


def test_cancelling_the_job_cancels_the_deployment(hub):
    write_script(hub.folder / "bin" / "sleep", "kill -TERM $PPID")  # the script that started it
    outcome = deploy(hub, status="deployment_in_progress")
    assert (outcome.status, hub.state["cancelled"]) == (143, [COMMIT])


def test_if_pages_refuses_the_data_branchs_commit_the_workflows_is_used(hub):
    outcome = deploy(hub, refused_versions=[COMMIT])
    [deployment] = hub.state["deployments"]
    assert (outcome.status, deployment["pages_build_version"][:6]) == (0, "c0ffee")
    assert "::warning::Pages refused the data branch's commit" in outcome.log


def test_a_token_that_may_not_deploy_is_named(hub):
    outcome = deploy(hub, read_only=True)
    assert outcome.status == 2
    assert "needs pages: write" in outcome.log
