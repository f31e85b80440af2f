"""A build gives the same bytes however it is reached, and never costs the last good site."""

import errno
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import loky
import psutil
import pytest
from histories import ROOT, results, run, write_runs
from sites import COMMAND, Parsed, cli, files_holding, files_of, make_history, settings

from evalpages.loading import file_reading
from evalpages.site import jobs, output_folder

pytestmark = pytest.mark.slow


def history(number):
    return run(
        number, results("PFPF"[number:] + "PP", input="in", output="out", trace=[{"tool": "t"}])
    )


@pytest.fixture
def good_site(here):
    write_runs(here / "runs", history(1), history(2))
    cli("build")
    return files_of("site")


def assert_same_as_cold():
    cli("build")
    cli("build", "-o", "cold", "--no-cache")
    assert files_of("site") == files_of("cold")


def test_the_same_input_gives_the_same_bytes_anywhere_and_on_any_number_of_cores(here):
    make_history(8, 500, here / "one/runs")
    shutil.copytree("one", "two")
    for folder, seed, zone, cores in (("one", "1", "UTC", {0}), ("two", "2", "Asia/Tokyo", None)):
        subprocess.run(
            [*COMMAND, "build"],
            cwd=folder,
            env=os.environ | {"PYTHONHASHSEED": seed, "TZ": zone},
            preexec_fn=cores and (lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])),
            check=True,
        )
    assert files_of("one/site") == files_of("two/site")


def override_template():
    Path("site_template/pages").mkdir(parents=True)
    text = (ROOT / "site_template/pages/result.html").read_text()
    Path("site_template/pages/result.html").write_text(text.replace("Answer", "Reply"))


CHANGES = {
    "a later run": lambda: write_runs(Path("runs"), history(3)),
    "an earlier run": lambda: write_runs(Path("runs"), history(0)),
    "a removed run": lambda: Path("runs/0.json").unlink(),
    "a renamed file": lambda: Path("runs/0.json").rename("runs/other.json"),
    "an edited run": lambda: Path("runs/0.json").write_text(
        Path("runs/0.json").read_text().replace("false", "true")
    ),
    "a review": lambda: Path("runs/r1.review.yml").write_text("items: {item_0: {layer: tool}}"),
    "a setting": lambda: settings(target=0.99, publish={"traces": 1}),
    "a template": override_template,
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_cached_build_equals_a_cold_one_after(good_site, change):
    CHANGES[change]()
    assert_same_as_cold()
    assert files_of("site") != good_site


def test_a_changed_companion_file_is_read_again(here):
    shutil.copytree(ROOT / "tests/fixtures/lm-eval", "runs")
    cli("build")
    samples = next(Path("runs").rglob("samples_*"))
    samples.write_text(samples.read_text().splitlines()[0])
    assert_same_as_cold()


def test_a_warm_build_does_only_the_new_work(good_site, monkeypatch):
    read, drafted = [], []
    read_runs, draft = file_reading.read_runs, jobs.draft_run_page
    monkeypatch.setattr(
        file_reading, "read_runs", lambda s, r: read.append(s.path.name) or read_runs(s, r)
    )
    monkeypatch.setattr(
        jobs, "draft_run_page", lambda *a, **k: drafted.append(a[1].run.id) or draft(*a, **k)
    )
    write_runs(Path("runs"), history(3))
    cli("build")
    assert drafted == ["r2", "r3"]  # r2 gains its link to the next run
    assert read[0] == "2.json"
    read.clear()
    cli("build")
    shutil.rmtree("site")
    cli("build")
    assert (read, len(drafted)) == ([], 2)
    monkeypatch.setattr(file_reading, "code_version", lambda: "another")
    cli("build")
    assert len(read) == 3


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[:30] + b"our" + b[33:]]
)
def test_a_damaged_cache_is_rebuilt(good_site, damage):
    for entry in Path(".cache").rglob("*.entry"):
        entry.write_bytes(damage(entry.read_bytes()))
    cli("build")
    assert files_of("site") == good_site


def test_builds_at_once_corrupt_neither_the_cache_nor_the_site(good_site):
    shutil.rmtree(".cache")
    commands = [["-o", "a"], ["-o", "b"], ["-o", "b", "--no-cache"]]
    builds = [subprocess.Popen([*COMMAND, "build", *each]) for each in commands]
    assert [each.wait() for each in builds] == [0, 0, 0]
    cli("build")
    assert files_of("a") == files_of("b") == files_of("site") == good_site


def test_bad_input_leaves_the_last_site_and_keep_going_names_what_it_left_out(good_site):
    Path("runs/broken.json").write_text("{")
    inputs = files_of("runs")
    assert "runs/broken.json" in cli("build", status=2).stderr
    assert files_of("site") == good_site
    assert "left out runs/broken.json" in cli("build", "--keep-going").stderr
    assert "broken.json" in Parsed("site/index.html").text
    assert files_of("runs") == inputs


def heed_ctrl_c():
    """A shell's background job ignores that signal, and so would its children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def start_large_build(sign, **options):
    """A build that is under way, and has just written a file that matches `sign`."""
    make_history(8, 500, "runs")
    shutil.rmtree(".cache")
    build = psutil.Popen([*COMMAND, "build"], preexec_fn=heed_ctrl_c, **options)
    while not any(Path().glob(sign)):
        assert build.poll() is None
        time.sleep(0.005)
    return build


def workers_of(build):
    return [child for child in build.children() if "--process-name" in child.cmdline()]


def assert_all_end(processes):
    survivors = psutil.wait_procs(processes, timeout=5)[1]
    assert [each for each in survivors if each.status() != psutil.STATUS_ZOMBIE] == []


needs_cores = pytest.mark.skipif(loky.cpu_count() < 2, reason="one core starts no workers")


@needs_cores
@pytest.mark.parametrize("sign", [".cache/*/*/scratch/*", ".site.*/new/runs"])
def test_a_killed_build_leaves_the_last_site_and_no_worker(good_site, sign):
    build = start_large_build(sign)
    assert workers_of(build)
    children = build.children()
    build.kill()
    assert build.wait() == -signal.SIGKILL
    assert_all_end(children)
    assert files_of("site") == good_site
    cli("build")
    assert not list(Path().glob(".site.*"))


@needs_cores
@pytest.mark.parametrize(
    "sign", [".site.*/new", ".site.*/new/runs"], ids=["workers starting", "workers writing"]
)
def test_ctrl_c_ends_a_build_without_a_word_or_a_trace(good_site, sign):
    build = start_large_build(sign, stderr=subprocess.PIPE, start_new_session=True)
    while not workers_of(build):
        assert build.poll() is None
        time.sleep(0.005)
    children = build.children()
    os.killpg(build.pid, signal.SIGINT)  # as a terminal does, to the workers too
    assert build.communicate()[1] == b""
    # Python ends by the signal if it came within an `exec`, as in an import. A shell sees 130 too.
    assert build.returncode in (130, -signal.SIGINT)
    assert_all_end(children)
    assert files_of("site") == good_site
    assert not list(Path().glob(".site.*"))


@needs_cores
def test_a_killed_worker_is_named_as_the_cause(good_site):
    build = start_large_build(".site.*/new/runs", stderr=subprocess.PIPE)
    workers_of(build)[0].kill()
    assert b"error: a worker process was killed" in build.communicate()[1]
    assert build.returncode == 2
    assert files_of("site") == good_site


def test_a_script_needs_no_main_guard_and_its_neighbours_are_not_imported(here):
    make_history(8, 500, "runs")
    Path("random.py").write_text("raise SystemExit('imported from the current folder')")
    Path("tools").mkdir()
    Path("tools/publish.py").write_text("import evalpages\nprint(evalpages.build())")
    done = subprocess.run([sys.executable, "tools/publish.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("site/index.html\n", "")
    assert len(list(Path("site/runs").glob("*.html"))) >= 8


WITHOUT_FORK = """
import multiprocessing, os, loky, evalpages
del os.fork
multiprocessing.set_start_method("spawn")
pools = []
start_pool = loky.ProcessPoolExecutor
loky.ProcessPoolExecutor = lambda *a, **k: pools.append(a) or start_pool(*a, **k)
loky.cpu_count = lambda: 2
print(evalpages.build(), bool(pools))
"""


def test_workers_run_an_unguarded_script_where_there_is_no_fork(here):
    make_history(8, 500, "runs")
    settings(frame="plain", publish={"keep": 2})
    Path("publish.py").write_text(WITHOUT_FORK)
    done = subprocess.run([sys.executable, "publish.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("site/index.html True\n", "")
    assert len(files_holding("An older run", "site/runs")) >= 4


def test_a_disk_that_takes_no_more_leaves_the_last_site(good_site):
    write_runs(Path("runs"), history(3))
    done = subprocess.run(
        [*COMMAND, "build"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert re.fullmatch(rf"error: (\S+: )?{os.strerror(errno.EFBIG)}\n", done.stderr)
    assert files_of("site") == good_site
    assert_same_as_cold()


def test_a_site_left_aside_by_a_kill_is_put_back_even_by_a_build_that_fails(good_site):
    Path(".site.evalpages-build").mkdir()
    Path("site").rename(".site.evalpages-build/old")
    Path("runs/broken.json").write_text("{")
    cli("build", status=2)
    assert files_of("site") == good_site
    Path("runs/broken.json").unlink()
    assert_same_as_cold()


@pytest.mark.parametrize("output", ["mine", "mine/notes.txt", "runs", ".", ".."])
def test_a_folder_that_evalpages_did_not_make_is_left_alone(here, output):
    write_runs(here / "runs", history(0))
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("keep")
    before = files_of(here)
    assert "name another folder with -o" in cli("build", "-o", output, status=2).stderr
    assert files_of(here) == before


def test_the_size_is_printed_and_limited(good_site):
    assert " MB: site/index.html" in cli("build").stdout
    settings(publish={"max_mb": 1})
    assert "past the limit of 1.0 MB; set or lower publish.keep" in cli("build", status=2).stderr
    assert files_of("site") == good_site
    assert output_folder.size_warnings(499_000_000, 1000) == []
    assert "publish.keep" in output_folder.size_warnings(500_000_000, 1000)[0]


def test_a_build_names_the_settings_that_match_nothing(good_site):
    settings(critical=["itme_1"], suites={"defualt": {}})
    warnings = cli("build").stderr
    assert "itme_1" in warnings
    assert "defualt" in warnings


def test_nothing_is_built_while_a_variable_to_mask_is_unset(good_site):
    settings(redact={"env": ["NEVER_SET"]})
    assert "NEVER_SET" in cli("build", status=2).stderr
    assert files_of("site") == good_site
