"""Commands that need a real process: serving, and progress on a terminal."""

import os
import pty
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from histories import run, write_runs
from sites import COMMAND, cli

pytestmark = pytest.mark.slow

PATIENCE_S = 60


@contextmanager
def serving(*command):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with Path("log.txt").open("w") as log:
        process = subprocess.Popen([part.format(port=port) for part in command], stderr=log)
    try:
        yield f"http://127.0.0.1:{port}/"
    finally:
        process.terminate()
        process.wait()


def eventually(check):
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        with suppress(OSError):
            if check():
                return True
        time.sleep(0.2)
    return False


def holds(url, text):
    return text in build_opener(ProxyHandler({})).open(url, timeout=10).read().decode()


@pytest.mark.parametrize(
    ("command", "folder"),
    [
        ([*COMMAND, "serve", "--port", "{port}"], ""),
        ([sys.executable, "-m", "mkdocs", "serve", "-a", "127.0.0.1:{port}"], "evals/"),
    ],
    ids=["command", "plugin"],
)
def test_serving_follows_new_runs_a_broken_one_and_a_replaced_folder(here, command, folder):
    write_runs(here / "runs", run(0, "P"))
    Path("docs").mkdir()
    Path("mkdocs.yml").write_text("site_name: Host\ntheme: material\nplugins: [evalpages]")
    with serving(*command) as url:
        assert eventually(lambda: holds(f"{url}{folder}runs/r0.html", "livereload"))
        Path("runs/broken.json").write_text("{")
        assert eventually(lambda: "broken.json" in Path("log.txt").read_text())
        if not folder:  # MkDocs' own server holds requests back until a build succeeds
            assert holds(f"{url}runs/r0.html", "Success")
        Path("runs/broken.json").unlink()
        write_runs(here / "runs", run(1, "F"))
        assert eventually(lambda: holds(f"{url}{folder}runs/r1.html", "1 item broke"))
        shutil.rmtree("runs")
        said = Path("log.txt").read_text()
        assert eventually(lambda: "runs" in Path("log.txt").read_text().removeprefix(said))
        write_runs(here / "runs", run(2, "P"))
        assert eventually(lambda: holds(f"{url}{folder}runs/r2.html", "Success"))


def test_progress_shows_on_a_terminal_only(here):
    write_runs(here / "runs", run(0, "P"))
    assert subprocess.run([*COMMAND, "build"], capture_output=True, check=True).stderr == b""
    screen, terminal = pty.openpty()
    process = subprocess.Popen(
        [*COMMAND, "build"], stderr=terminal, env=os.environ | {"TERM": "xterm"}
    )
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # raised when the other end closes
        while piece := os.read(screen, 4096):
            shown += piece
    assert process.wait() == 0
    assert b"Writing pages" in shown


def test_a_port_in_use_is_reported_in_place_of_serving(here):
    write_runs(here / "runs", run(0, "P"))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [*COMMAND, "serve", "--port", str(taken.getsockname()[1])]
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert done.returncode == 2
    assert "choose another with --port" in done.stderr
    assert "Serving on" not in done.stderr


def test_a_cache_that_cannot_be_written_names_the_ways_out(here):
    write_runs(here / "runs", run(0, "P"))
    Path(".cache").touch()  # stops root too, unlike a read-only folder
    said = cli("build", status=2).stderr
    assert "EVALPAGES_CACHE" in said
    assert "--no-cache" in said
    cli("build", "--no-cache")


@pytest.mark.parametrize("arguments", ["-o loop", "-o loop/site", "loop"])
def test_a_loop_of_links_is_an_error(here, arguments):
    write_runs(here / "runs", run(0, "P"))
    Path("loop").symlink_to("loop")
    assert "error: loop" in cli("build", *arguments.split(), status=2).stderr
