"""Input that is too long or too large ends well, in a process with capped memory and CPU time."""

import random
import subprocess
from pathlib import Path

import pytest
import yaml
from histories import ROOT, run, write_runs
from PIL import Image
from sites import COMMAND, settings

pytestmark = pytest.mark.slow

resource = pytest.importorskip("resource")

MEMORY_BYTES = 2 * 1024**3
CPU_SECONDS = 60
CALLS = 5000
LONG = "x" * 300


def set_caps():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def capped(*arguments, status):
    done = subprocess.run(
        [*COMMAND, *arguments], capture_output=True, text=True, preexec_fn=set_caps, check=False
    )
    assert "Traceback" not in done.stderr
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def project(here):
    write_runs(here / "runs", run(0, "PF"))


def calls(tool, numbers):
    return [{"tool": tool, "arguments": {"shop": "one", "order": number}} for number in numbers]


def built_with(expected, trace):
    row = {"id": "a", "passed": False, "expected_calls": expected, "trace": trace}
    write_runs(Path("runs"), run(0, [row]))
    capped("build", status=0)
    return Path("site/runs/r0.html").read_text()


@pytest.mark.parametrize(
    ("trace", "account"),
    [
        (calls("refund", range(CALLS, 2 * CALLS)), f"with order {CALLS}, expected 0"),
        (calls("cancel", range(CALLS)), "which was not expected, and never called refund"),
        (calls("refund", [*range(CALLS)] * 2), "once too often"),
    ],
    ids=["other arguments", "another tool", "each twice"],
)
def test_thousands_of_unmatched_calls(here, trace, account):
    assert account in built_with(calls("refund", range(CALLS)), trace)


def test_the_one_wrong_call_among_thousands_in_another_order_is_found(here):
    numbers = [-1 if number == 1234 else number for number in range(CALLS)]
    random.Random(0).shuffle(numbers)
    page = built_with(calls("refund", range(CALLS)), calls("refund", numbers))
    assert "with order -1, expected 1234" in page


@pytest.mark.parametrize("pattern", ["a{1000000000}", "((a{1000}){1000}){1000}"])
@pytest.mark.parametrize("place", ["redact", "layer_rules", "known-issues.yml"])
def test_a_pattern_too_large_to_compile(project, place, pattern):
    if place == "redact":
        settings(redact={"patterns": [pattern]})
    elif place == "layer_rules":
        settings(layer_rules=[{"match": pattern, "layer": "tool"}])
    else:
        Path("runs", place).write_text(yaml.safe_dump([{"title": "Slow", "match": pattern}]))
    message = capped("check", status=2)
    assert place in message
    assert "too large to compile" in message


@pytest.mark.parametrize("setting", ["runs", "logo", "templates", "dataset", "rubric", "judge"])
def test_an_overlong_path_in_a_setting(project, setting):
    settings(**{setting: f"{LONG}.yml"})
    message = capped("build", status=2)
    assert LONG[:40] in message
    assert "too long" in message


@pytest.mark.parametrize("command", ["add", "validate", "report"])
def test_an_overlong_path_as_an_argument(project, command):
    assert LONG[:40] in capped(command, f"{LONG}.json", status=2)


def test_overlong_text_that_looks_like_a_path_is_only_text(here):
    name = f"{LONG}.txt"
    Path("cases.yml").write_text(yaml.safe_dump([{"id": name, "input": name}]))
    settings(dataset="cases.yml")
    rows = [{"id": name, "passed": False, "input": name}]
    facts = {"suite": LONG, "variant": LONG, "dataset": name, "version": LONG}
    write_runs(here / "runs", *(run(n, rows, **facts) | {"id": f"{n}{LONG}"} for n in (0, 1)))
    capped("build", status=0)
    capped("compare", f"0{LONG}", f"1{LONG}", status=0)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("run.html", "{% import", "{{ addresses.run_page(1, 2, 3, 4, 5) }}{% import"),
        ("run.html", "{% import", "{{ numbers.percent('a', 1, 2, 3, 4) }}{% import"),
        ("run.html", "{% import", "{% import 'pages/gone.html' as gone %}{% import"),
        ("indicators.html", "macro outcome(", "macro outcome() %}{% endmacro %}{% macro other("),
        ("parts.html", "{% macro ", "{% macro old_"),
    ],
    ids=["function gone", "other arguments", "file gone", "macro changed", "macros renamed"],
)
def test_an_outdated_template_is_named(project, name, old, new):
    text = (ROOT / "site_template/pages" / name).read_text()
    assert old in text
    own = Path("site_template/pages", name)
    own.parent.mkdir(parents=True)
    own.write_text(text.replace(old, new))
    message = capped("build", status=2)
    assert f"error: {own}: " in message.replace(f"{Path.cwd()}/", "")
    assert "earlier release" in message


def test_a_small_file_of_many_pixels_is_left_out(here):
    write_runs(
        here / "runs", run(0, [{"id": "a", "passed": False, "attachments": [{"path": "big.png"}]}])
    )
    Image.new("1", (9000, 9000)).save("runs/big.png")
    assert "50 million pixels" in capped("build", status=0)
