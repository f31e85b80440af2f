"""Publishing by a push to a branch that may hold other things."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from action_runner import Job, earlier_run, git, run, write_script

pytestmark = pytest.mark.slow

PUSH = {"publish": "true", "pages-branch": "gh-pages"}
HOST_SITE = {"index.html": "Our own site", "CNAME": "docs.example", "_config.yml": {}}


def test_two_jobs_at_once_keep_the_branchs_other_files_and_end_on_the_newest_history(hub):
    old_site = {"evals/evalpages-site.txt": "", "evals/runs/deleted.html": ""}
    hub.seed(HOST_SITE | old_site, "gh-pages")
    hub.seed({"earlier.json": earlier_run()})
    # The first push of a site waits until another job has stored a run and published it.
    write_script(
        hub.remote / "hooks" / "pre-receive",
        "grep -q gh-pages || exit 0; mkdir held 2>/dev/null || exit 0\necho > waiting; read _ < go",
    )
    for pipe in ("waiting", "go"):
        os.mkfifo(hub.remote / pipe)
    slow, quick = Job(hub, {}), Job(hub, {"results.json": run(id="later")})
    slow.env["GITHUB_RUN_ID"] = "2"

    def publish_slowly():
        outcome = slow.run(PUSH)
        if not (hub.remote / "held").exists():
            (hub.remote / "waiting").write_text("")  # it failed before its push
        return outcome

    with ThreadPoolExecutor() as pool:
        first = pool.submit(publish_slowly)
        (hub.remote / "waiting").read_text()
        assert (hub.remote / "held").exists(), first.result().log
        second = quick.run(PUSH | {"results": "results.json"}, ["prepare", "store", "push_site"])
        (hub.remote / "go").write_text("\n")
    assert (first.result().status, second.status) == (0, 0), first.result().log + second.log
    assert first.result().log.count("Built ") == 2
    assert "Choose that branch under Settings > Pages" in second.log

    files = hub.files("gh-pages")
    assert {name for name in files if not name.startswith("evals/")} == HOST_SITE.keys()
    pages = {name for name in files if name.startswith("evals/runs/") and name.endswith(".html")}
    assert pages == {"evals/runs/earlier.html", "evals/runs/later.html"}
    assert [name for name in files if "/_" in name] == []  # which the host's Jekyll would drop
    assert git(hub.remote, "log", "--format=%s", "gh-pages").endswith("Seed")


def test_a_filter_on_the_branch_does_not_reach_the_site(hub):
    hub.seed(HOST_SITE, "gh-pages")
    job = Job(hub, {"runs/a.json": run()})
    (job.folder / "attributes").write_text("*.html filter=pointer\n")
    config = job.folder / "gitconfig"
    git(job.folder, "config", "--file", config, "core.attributesFile", job.folder / "attributes")
    git(job.folder, "config", "--file", config, "filter.pointer.clean", "sha256sum")
    job.env["GIT_CONFIG_GLOBAL"] = str(config)
    assert job.run(PUSH).status == 0
    assert "</html>" in hub.text("gh-pages", "evals/index.html")
    assert hub.text("gh-pages", "index.html") == '"Our own site"'


def test_a_folder_that_holds_something_else_is_not_replaced(hub):
    hub.seed({"evals/index.html": "How we evaluate"}, "gh-pages")
    outcome = Job(hub, {"runs/a.json": run()}).run(PUSH)
    assert (outcome.status, hub.files("gh-pages")) == (2, ["evals/index.html"])
    assert "holds something else" in outcome.log


def test_a_private_repository_must_choose_what_its_public_branch_site_shows(hub):
    hub.state |= {"repository": {"default_branch": "main", "private": True}}
    outcome = Job(hub, {"runs/a.json": run()}).run(PUSH)
    assert (outcome.status, git(hub.remote, "for-each-ref")) == (2, "")
    assert "set publish.text" in outcome.log


def test_the_address_leaves_out_the_folder_that_pages_serves(hub):
    source = {"branch": "gh-pages", "path": "/docs"}
    hub.state |= {"pages": {"build_type": "legacy", "source": source}}
    outcome = Job(hub, {}).run(PUSH | {"pages-folder": "docs/reports"}, only=["prepare"])
    assert outcome.outputs["site-url"] == "https://team.example/project/reports/"
