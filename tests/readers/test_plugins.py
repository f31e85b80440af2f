import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from histories import ROOT
from sites import COMMAND, cli, files_holding, reports, settings

from evalpages.readers import plugins

pytestmark = pytest.mark.slow

EXAMPLE = ROOT / "docs/examples/tap_reader"
TAP = (EXAMPLE / "simulated.tap").read_text()
TABLE = "id,passed\na,true\nb,false\n"
CLAIMS_TABLES = """
SUFFIXES = ".csv"
def matches(file): return True
def read(file):
    print("reading")
    file.warn("looks odd")
    yield {"results": [{"id": "a", "passed": False, "output": "first wording"}]}
"""


def forget_readers():
    plugins.installed.cache_clear()
    plugins.code_version.cache_clear()
    for name in ("evalpages_tap", "acme", "other"):
        sys.modules.pop(name, None)


@pytest.fixture
def install(here, monkeypatch):
    """Registers a module as pip would."""
    packages = here / "packages"
    packages.mkdir()
    Path("runs").mkdir()
    monkeypatch.syspath_prepend(packages)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def register(module, code, name=None):
        record = packages / f"{module}-1.0.dist-info"
        record.mkdir(exist_ok=True)
        (record / "METADATA").write_text(f"Name: {module}\nVersion: 1.0\n")
        (record / "entry_points.txt").write_text(
            f"[{plugins.GROUP}]\n{name or module} = {module}\n"
        )
        (packages / f"{module}.py").write_text(code)
        monkeypatch.syspath_prepend(packages)  # which also renews Python's listing of it
        forget_readers()

    yield register
    forget_readers()


@pytest.fixture
def tap(install):
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    [(name, module)] = project["entry-points"][plugins.GROUP].items()
    install(module, (EXAMPLE / f"{module}.py").read_text(), name)


def test_the_example_is_read_and_stays_readable_once_stored(tap):
    Path("a.tap").write_text("[12:00] starting\n" + TAP)
    assert "a.tap: tap, 1 run" in cli("validate", "a.tap").stdout
    cli("add", "a.tap")
    shutil.rmtree("packages")
    forget_readers()
    [report] = reports()
    assert (report["success"]["passed"], report["failures"][0]["id"]) == (2, "refund")


def test_a_readers_refusal_names_the_file(tap):
    Path("runs/a.tap").write_text(TAP.replace("1..4", "1..9"))
    assert "a.tap: has 4 tests" in cli("validate", status=2).stderr


def test_it_works_in_worker_processes(tap):
    for number in (1, 2):
        Path(f"runs/r{number}.tap").write_text(TAP + "# padding\n" * 120_000)
    path = os.pathsep.join([str(Path("packages").resolve()), *sys.path])
    command = [*COMMAND, "report", "--all", "--format", "json"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": path})
    assert [run["success"]["passed"] for run in json.loads(output)["runs"]] == [2, 2]


def test_the_cache_notices_a_new_reader_and_an_edited_one(install):
    Path("runs/a.csv").write_text(TABLE)
    cli("build")
    install("acme", CLAIMS_TABLES)
    assert reports()[0]["success"]["items"] == 1
    assert "a.csv: looks odd" in cli("build").stderr
    install("acme", CLAIMS_TABLES.replace("first", "second"))
    cli("build")
    assert files_holding("second wording", "site")
    assert not files_holding("first wording", "site")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import not_installed", "cannot be loaded (ModuleNotFoundError"),
        ("raise SystemExit(0)", "cannot be loaded (SystemExit"),
        ("", "has no attribute 'SUFFIXES'"),
        (CLAIMS_TABLES + "    1 / 0", "ZeroDivisionError: division by zero; acme.py, line 8"),
        (CLAIMS_TABLES + "    yield 5", "a Run or a mapping, not int"),
        (CLAIMS_TABLES + "def read(file): return []", "found no results"),
    ],
)
def test_a_broken_reader_is_named(install, code, cause):
    Path("runs/a.csv").write_text(TABLE)
    install("acme", code)
    message = cli("check", status=2).stderr
    assert "the reader 'acme' of the package acme 1.0" in message
    assert cause in message


def test_a_broken_reader_does_not_let_its_files_be_passed_over(install):
    Path("runs/a.tap").write_text(TAP)
    install("acme", "import not_installed")
    assert "a.tap: may hold results, but the reader 'acme'" in cli("check", status=2).stderr


def test_run_files_need_no_look_up(install):
    Path("runs/a.yml").write_text("format: evalpages/1\nresults: [{id: a, passed: true}]")
    install("acme", "import not_installed")
    cli("build")
    cli("check")
    assert plugins.installed.cache_info().misses == 0


def test_the_settings_choose_between_two_readers(install):
    Path("runs/a.csv").write_text(TABLE)
    install("acme", CLAIMS_TABLES)
    install("other", CLAIMS_TABLES, name="table")
    assert "claimed by the readers acme and other" in cli("check", status=2).stderr
    for name in ("other", "table"):
        settings(sources={"a.csv": {"format": name}})
        assert f"a.csv: {name}, 1 run" in cli("validate").stdout
