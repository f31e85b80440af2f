"""The releases that have frozen files, and a copy of one's project to run the command in."""

import json
import shutil
import subprocess
import sys
from functools import cached_property
from pathlib import Path

import pytest

import evalpages


class Release:
    """The files frozen from one release."""

    def __init__(self, name):
        self.name = name
        self.folder = Path(__file__).parent / name
        self.stored = sorted(self.folder.glob("project/history/*.json"))
        self.values = self._read("values.json")
        self.completed = self._read("completed.json")
        self.addresses = self._read("addresses.json")
        self.names = self._read("names.json")

    def _read(self, name):
        return json.loads((self.folder / name).read_bytes())


# Oldest first.
RELEASES = [Release("4c56716"), Release("1c04946")]


def since(name):
    """Runs a test for that release and the later ones, in place of all."""
    first = [release.name for release in RELEASES].index(name)
    return pytest.mark.parametrize("release", RELEASES[first:], ids=lambda release: release.name)


def for_each(argument, values_of):
    """Runs a test for each release, with each of the values that `values_of` gives for it."""
    cases = [
        pytest.param(release, value, id=f"{release.name}-{getattr(value, 'stem', value)}")
        for release in RELEASES
        for value in values_of(release)
    ]
    return pytest.mark.parametrize(("release", argument), cases)


def run_command(*arguments, cwd, status=0):
    """Runs the command as a user does, and returns what it printed."""
    done = subprocess.run(
        [sys.executable, "-m", "evalpages", *arguments],
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


class Project:
    """A copy of a release's project. Its runs, reports and site are each made once."""

    def __init__(self, release, parent):
        self.folder = shutil.copytree(release.folder / "project", parent / "project")

    def command(self, *arguments, status=0):
        return run_command(*arguments, cwd=self.folder, status=status)

    def json(self, *arguments):
        return json.loads(self.command(*arguments, "--format", "json"))

    @cached_property
    def runs(self):
        return {run.id: run for run in evalpages.load(config=self.folder / "evalpages.yml")}

    @cached_property
    def reports(self):
        return {report["id"]: report for report in self.json("report", "--all")["runs"]}

    @cached_property
    def site(self):
        self.command("build", "-o", "public", "--no-cache")
        return self.folder / "public"
