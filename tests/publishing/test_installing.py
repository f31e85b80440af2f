"""The action's own Python, where it cannot find its library unaided."""

import subprocess

import pytest
from action_runner import ROOT, Job, write_script

pytestmark = pytest.mark.slow


def test_the_action_and_later_steps_give_python_its_library(hub, tmp_path):
    needs_library = 'test -f "${LD_LIBRARY_PATH%%:*}/libpython.so" && echo "$@"'
    python = tmp_path / "tool cache" / "bin" / "python"
    write_script(python, needs_library)
    write_script(python.parent.parent / "lib" / "libpython.so", "")
    job = Job(hub, {})
    for name in ("pip", "evalpages"):
        write_script(job.work / "venv/bin" / name, needs_library)
    env = job.env | {"PYTHON": str(python), "GITHUB_PATH": str(tmp_path / "path")}
    subprocess.run(["bash", ROOT / "action/install.sh"], env=env, check=True)

    command = [f"{(tmp_path / 'path').read_text().strip()}/evalpages", "check", "a b"]
    assert subprocess.check_output(command, text=True) == "check a b\n"
