import os
import subprocess
import sys
import zipfile

import pytest
from histories import ROOT, run, write_runs

pytestmark = pytest.mark.slow


def test_a_wheel_built_from_the_sdist_works_outside_the_checkout(here):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", ROOT]
    subprocess.run(build, check=True, capture_output=True)
    zipfile.ZipFile(next(here.glob("dist/*.whl"))).extractall("installed")
    write_runs(here / "project/runs", run(0, "PF"))

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(here / "installed")}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd="project", env=environment, text=True)

    used = python("-c", "from evalpages.site.templates import *; print(bundled_folder())")
    assert used.strip() == str(here / "installed/evalpages/site_template")
    assert "Built 1 run" in python("-m", "evalpages", "build")
    assert "evalpages.yml" in python("-m", "evalpages", "init")
