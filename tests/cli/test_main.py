"""What holds for every command."""

import errno
import os
import resource
import subprocess

import pytest
from histories import run, write_runs
from sites import COMMAND

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("command", ["report --format json", "check"])
def test_output_that_does_not_fit_on_the_disk_is_an_error(here, command, unbuffered):
    write_runs(here / "runs", run(0, "PPPP"))
    with (here / "output").open("wb") as output:
        done = subprocess.run(
            [*COMMAND, *command.split()],
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)),
        )
    assert (done.returncode, done.stderr) == (2, f"error: {os.strerror(errno.EFBIG)}\n")


@pytest.mark.parametrize(("outcomes", "status"), [("P" * 20, 0), ("F" * 20, 1)])
def test_a_reader_that_leaves_early_does_not_change_the_status(here, outcomes, status):
    write_runs(here / "runs", run(0, "P" * 20), run(1, outcomes))
    (here / "runs/notes.txt").write_text("passed over with a warning")
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "check"], stdout=writing, stderr=writing)
    os.close(writing)
    assert done.returncode == status
