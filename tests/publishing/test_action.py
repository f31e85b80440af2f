import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from action_runner import PAGE_URL, TOKEN, Job, earlier_run, git, run, write_script

pytestmark = pytest.mark.slow

STORING = ["prepare", "store"]


def test_four_writers_at_once_lose_no_run_and_the_deployed_site_has_them_all(hub):
    # The remote holds the first pushes until all four are there, so three must lose.
    write_script(
        hub.remote / "hooks" / "pre-receive",
        'touch "push-$$"; for _ in $(seq 600); do'
        ' [ "$(ls push-* | wc -l)" -ge 4 ] && break; sleep 0.1; done',
    )
    publisher = Job(hub, {})
    assert publisher.run({"publish": "true"}, only=["prepare"]).status == 0

    def store(variant):
        job = Job(hub, {"out/results.json": run()})
        return job.run({"results": "out/*.json", "variant": variant}, only=STORING)

    with ThreadPoolExecutor(4) as pool:
        for outcome in pool.map(store, "abcd"):
            assert outcome.status == 0, outcome.log
    stored = hub.stored()
    assert sorted(each["variant"] for each in stored) == list("abcd")
    assert len(list(hub.remote.glob("push-*"))) >= 7
    last_stored = git(hub.remote, "rev-parse", "evalpages-data")

    outcome = publisher.run({"publish": "true"}, only=["build", "deploy"])
    assert outcome.status == 0, outcome.log
    pages = (publisher.work / "site" / "runs").glob("*.html")
    assert {page.stem for page in pages} == {each["id"] for each in stored}
    assert list((publisher.work / "cache").glob("*/*.entry"))
    commit = git(hub.remote, "rev-parse", "evalpages-data")
    assert commit != last_stored
    assert hub.state["deployments"] == [
        {"artifact_id": 42, "pages_build_version": commit, "oidc_token": "identity"}
    ]

    hub.state |= {"status": "deployment_failed"}
    assert publisher.run({"publish": "true"}, only=["deploy"]).status == 2


def test_a_bad_run_is_stored_masked_and_published_before_it_fails_the_job(hub):
    secret = "an-internal-password"
    bad = run(failing=12)
    bad["results"][0]["reason"] = f"printed {secret}"
    files = {
        "evalpages.yml": {"redact": {"env": ["INTERNAL"]}},
        "runs/old/first.json": run(date="2020-01-01"),
        "results.json": bad,
    }
    job = Job(hub, files)
    job.env |= {"INTERNAL": secret, "GITHUB_REF_TYPE": "tag", "GITHUB_REF_NAME": "v2"}
    outcome = job.run({"results": "results.json", "publish": "true"})

    assert (outcome.status, outcome.outputs["decision"]) == (1, "fix_first"), outcome.log
    [stored] = hub.stored()
    assert (stored["version"], stored["release"]) == ("v2", True)
    assert stored["commit"] == job.env["GITHUB_SHA"]
    assert f"(https://team.example/project/runs/{stored['id']}.html)" in outcome.summary
    assert "Against [`old/first`]" in outcome.summary
    assert len(hub.state["deployments"]) == 1
    assert secret not in outcome.log + outcome.summary + json.dumps(stored)
    left = {str(p.relative_to(job.checkout)) for p in job.checkout.rglob("*") if p.is_file()}
    assert left == files.keys()
    assert not any(TOKEN.encode() in p.read_bytes() for p in job.work.rglob("*") if p.is_file())


def test_a_pull_request_stores_nothing_and_keeps_one_comment_for_each_matrix_job(hub):
    hub.seed({"earlier.json": earlier_run(variant="small")})
    before = git(hub.remote, "for-each-ref")
    inputs = {"results": "results.json", "variant": "small", "publish": "true"}

    job = Job(hub, {"results.json": run(failing=12)}, "pull_request")
    first = job.run(inputs)
    assert "Broke (12)" in job.uploaded and job.uploaded.lstrip().startswith("<!doctype html>")
    assert PAGE_URL in first.summary.splitlines()[0]
    assert (first.status, first.outputs["decision"]) == (1, "fix_first"), first.log
    [comment] = hub.state["comments"]
    assert "Broke (12)" in first.summary
    assert first.summary.strip() in comment["body"]
    command = 'evalpages accept latest --suite=support --variant=small --only drop --why "..."'
    assert f"`{command}`" in comment["body"]

    pasted = {"id": 0, "user": {"login": "someone"}, "body": comment["body"]}
    hub.state |= {"comments": [pasted, comment | {"id": 1}]}
    job = Job(hub, {"results.json": run()}, "pull_request")
    second = job.run(inputs)
    assert (second.status, second.outputs["decision"]) == (0, "ship"), second.log
    untouched, updated = hub.state["comments"]
    assert untouched == pasted
    assert second.summary.strip() in updated["body"]

    job.context["strategy.job-index"] = "1"
    job.run(inputs, only=["comment"])
    assert len(hub.state["comments"]) == 3
    assert (git(hub.remote, "for-each-ref"), hub.state["deployments"]) == (before, [])


def test_a_forks_read_only_token_does_not_fail_the_first_pull_request(hub):
    hub.state |= {"read_only": True}
    job = Job(hub, {"results.json": run()}, "pull_request")
    outcome = job.run({"results": "results.json", "fail-on": "never"})
    assert outcome.status == 0, outcome.log
    assert "::warning::No comment was written" in outcome.log
    assert "Ship" in outcome.summary


def test_hostile_inputs_stay_data(hub):
    hostile = "--help $(touch ran) `touch ran`; touch ran \"'*"
    file, branch = f"{hostile}.json", "$(>ran)"
    job = Job(hub, {file: run(), f"{hostile}.yml": {"title": "Evals"}})
    named = dict.fromkeys(("suite", "variant", "version", "id"), hostile)
    inputs = {"results": file, "config": f"{hostile}.yml", "data-branch": branch, **named}
    outcome = job.run(inputs)
    assert outcome.status == 0, outcome.log
    git(hub.remote, "branch", "--move", branch, "evalpages-data")
    [stored] = hub.stored()
    assert {name: stored[name] for name in named} == named
    assert "Full report" in outcome.summary
    assert not list(hub.folder.rglob("ran"))


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"fail-on": "never\n::notice::x"}, "fail-on must be"),
        ({"publish": "yes"}, "publish must be"),
        ({"data-branch": "a:refs/heads/main"}, "not a valid branch name"),
        ({"data-branch": "main"}, "must not be the branch"),
        ({"pages-branch": "main"}, "must not be the branch"),
        ({"pages-branch": "evalpages-data"}, "must not be the data branch"),
        ({"pages-branch": "gh-pages", "pages-folder": "../up"}, "must name a folder"),
        ({"pages-branch": "gh-pages", "pages-folder": "."}, "must name a folder"),
        ({"site-url": "javascript:x\nstore=true"}, "--site-url"),
        ({"results": ""}, "give results"),
        ({"results": "results.json\nout/*.json"}, "no file matches the results out/*.json"),
        ({"results": "runs/new.json"}, "would count twice"),
        ({"config": "masking.yml"}, "::error::redact.env names NEVER_SET"),
    ],
)
def test_bad_inputs_stop_the_job_before_anything_is_stored(hub, inputs, message):
    masking = {"redact": {"env": ["NEVER_SET"]}}
    job = Job(hub, {"results.json": run(), "runs/new.json": run(), "masking.yml": masking})
    outcome = job.run({"results": "results.json"} | inputs)
    assert (outcome.status, git(hub.remote, "for-each-ref")) == (2, "")
    assert message in outcome.log


def test_no_comment_is_written_while_a_variable_to_mask_is_unset(hub):
    files = {"results.json": run(), "evalpages.yml": {"redact": {"env": ["NEVER_SET"]}}}
    job = Job(hub, files, "pull_request")
    outcome = job.run(
        {"results": "results.json"}, only=["prepare", "judge", "summarise", "comment"]
    )
    assert (outcome.status, hub.state["comments"]) == (0, [])
    assert "::warning::No comment is written" in outcome.log
    assert outcome.summary.startswith("The evals' decision is ship.")


def test_storing_again_adds_nothing_and_a_refused_push_is_an_error(hub):
    job = Job(hub, {"results.json": earlier_run(), "other.json": run()})
    for _ in range(2):
        assert job.run({"results": "results.json"}, only=STORING).status == 0
    assert git(hub.remote, "rev-list", "--count", "evalpages-data") == "1"

    write_script(hub.remote / "hooks" / "pre-receive", "exit 1")
    write_script(hub.folder / "bin" / "sleep", "")
    outcome = job.run({"results": "other.json"}, only=STORING)
    assert outcome.status == 2
    assert "cannot push to evalpages-data" in outcome.log


def test_an_unreachable_remote_is_not_taken_for_an_empty_history(hub):
    shutil.rmtree(hub.remote)
    outcome = Job(hub, {"results.json": run()}, "pull_request").run({"results": "results.json"})
    assert outcome.status == 2
    assert "cannot read the branch" in outcome.log


def test_a_question_about_a_scores_direction_is_reported_before_it_fails_the_job(hub):
    def scored(value, **facts):
        results = [{"id": f"q{n}", "scores": {"rudeness": value + n / 500}} for n in range(20)]
        return run(**facts) | {"results": results}

    files = {"runs/first.json": scored(0.1, date="2020-01-01"), "results.json": scored(0.8)}
    outcome = Job(hub, files).run({"results": "results.json", "fail-on": "never"})
    assert (outcome.status, outcome.outputs["decision"]) == (1, "investigate"), outcome.log
    assert "nothing says which way is better" in outcome.summary
