"""What travels with the runs: attachments, known issues and very large files."""

import shlex
import subprocess
import sys

import pytest
from action_runner import Job, earlier_run, git, run, write_script

pytestmark = pytest.mark.slow

RESULTS = {"results": "results.json"}
STORING = ["prepare", "store"]
ISSUES = [{"title": "Refund tool times out", "items": ["item-0"]}]


def test_attachments_and_known_issues_reach_the_data_branch_and_the_site(hub):
    results = run(failing=1, id="first")
    results["results"][0]["attachments"] = [{"name": "log", "path": "log.txt"}]
    files = {"results.json": results, "log.txt": "The log", "runs/known-issues.yml": ISSUES}
    outcome = Job(hub, files).run(RESULTS, only=STORING)
    assert outcome.status == 0, outcome.log
    [attached] = [name for name in hub.files("evalpages-data") if name.startswith("_attachments/")]
    assert "Refund tool" in hub.text("evalpages-data", "known-issues.yml")

    renamed = [ISSUES[0] | {"title": "Refunds are slow"}]
    job = Job(hub, {"results.json": run(failing=1), "runs/known-issues.yml": renamed})
    outcome = job.run(RESULTS | {"publish": "true", "pages-branch": "gh-pages"})
    assert outcome.status == 0, outcome.log
    assert "The log" in hub.text("gh-pages", f"evals/{attached.removeprefix('_')}")
    assert "Refunds are slow" in hub.text("gh-pages", "evals/issues.html")
    assert "Refunds are slow" in hub.text("evalpages-data", "known-issues.yml")

    assert Job(hub, {"results.json": run()}).run(RESULTS, only=STORING).status == 0
    assert [name for name in hub.files("evalpages-data") if "issues" in name] == []


@pytest.mark.parametrize(
    ("publish", "content"), [({"attachments": "none"}, b"The log"), ({}, b"PK\x03\x04\0\0")]
)
def test_a_withheld_attachment_reaches_a_public_data_branch_only_by_choice(hub, publish, content):
    results = run(failing=1)
    results["results"][0]["attachments"] = [{"name": "file", "path": "file"}]
    job = Job(hub, {"results.json": results, "evalpages.yml": {"publish": publish}})
    (job.checkout / "file").write_bytes(content)
    outcome = job.run(RESULTS, only=STORING)
    assert (outcome.status, git(hub.remote, "for-each-ref")) == (2, "")
    assert "publish.attachments withholds" in outcome.log
    assert job.run(RESULTS | {"store-full-text": "true"}, only=STORING).status == 0
    assert len(hub.files("evalpages-data")) == 2


def test_known_issues_that_people_keep_on_the_data_branch_are_used_and_never_replaced(hub):
    hub.seed({"earlier.json": earlier_run(failing=1), "known-issues.yml": ISSUES})
    job = Job(hub, {"results.json": run(failing=1)})
    outcome = job.run(RESULTS | {"publish": "true"}, only=[*STORING, "build"])
    assert outcome.status == 0, outcome.log
    assert "Refund tool" in (job.work / "site/issues.html").read_text()

    outcome = Job(hub, {"results.json": run(), "runs/known-issues.yml": []}).run(RESULTS)
    assert (outcome.status, "keep one" in outcome.log) == (2, True)
    assert "Refund tool" in hub.text("evalpages-data", "known-issues.yml")


def job_whose_add_also_runs(hub, command):
    """Stands in for a huge run, which would take long to read."""
    job = Job(hub, {"results.json": run(id="huge")})
    evalpages = f'{shlex.quote(sys.executable)} -P -m evalpages "$@"'
    script = f'{evalpages} || exit\n[ "$1" != add ] || (cd "{job.work}/runs" && {command})'
    write_script(job.work / "venv/bin/evalpages", script)
    return job


def test_a_run_over_githubs_limit_is_packed_and_still_judged(hub):
    # Blanks alone would pack so well that they are refused as a zip bomb.
    padding = "seq 1100000 | xargs printf '%-100s' | tr 0-4 '\\t' | tr 5-9 '\\n'"
    job = job_whose_add_also_runs(hub, f"{padding} >> huge.json")
    outcome = job.run(RESULTS, only=STORING)
    assert (outcome.status, hub.files("evalpages-data")) == (0, ["huge.json.gz"]), outcome.log
    [packed] = (job.work / "results").read_text().split("\0")[:-1]
    check = [sys.executable, "-m", "evalpages", "check", job.work / "runs", "--new", packed]
    assert subprocess.run(check, cwd=job.checkout, capture_output=True).returncode == 0


@pytest.mark.parametrize("name", ["dense.json.gz", "unreadable.json"])
def test_a_file_that_packing_does_not_help_is_named_and_not_pushed(hub, name):
    job = job_whose_add_also_runs(hub, f"truncate -s 101M {name}")
    outcome = job.run(RESULTS, only=STORING)
    assert (outcome.status, git(hub.remote, "for-each-ref")) == (2, "")
    assert f"{name} is over GitHub's limit of 100 MiB" in outcome.log
