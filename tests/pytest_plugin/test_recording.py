"""The plugin under a real pytest, in a project of its own."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path
from textwrap import dedent

import pytest
from histories import ROOT
from sites import cli, files_holding, settings

import evalpages

PLUGIN = "evalpages.pytest_plugin"
XDIST = ("-p", "xdist.plugin", "-n", "2")
RERUNS = ("-p", "pytest_rerunfailures", "--reruns", "2")
STORE = ("--evalpages", "runs")

pytestmark = pytest.mark.usefixtures("here")


def write(source, name="test_a.py"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("import os, pytest\n" + dedent(source), encoding="utf-8")


def run_pytest(*arguments, status=0):
    """Plugins load by name alone, so it is all the same whether ours is installed."""
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "TMPDIR": str(Path.cwd())}
    command = [sys.executable, "-m", "pytest", "-p", PLUGIN, *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def outcomes(run):
    found = []
    for result in run.results:
        word = {True: "passed", False: "failed", None: "errored" if result.error else "none"}
        found.append((result.id.removeprefix("test_a::test_"), word[result.passed]))
    return found


def test_the_first_page_gives_a_site_with_scores_and_traces():
    page = (ROOT / "docs/pytest.md").read_text()
    source, commands = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    assert len(source.splitlines()) <= 10
    Path("test_capitals.py").write_text(source)
    testing, building = map(shlex.split, commands.splitlines())
    assert "evalpages: stored the run as " in run_pytest(*testing[1:])
    cli(*building[1:])
    assert files_holding("atlas", "site")
    (run,) = evalpages.load("runs")
    assert run.results[1].id in page
    assert [result.scores["correctness"] for result in run.results] == [0, 1]
    assert [result.passed for result in run.results] == [None, None]


@pytest.mark.slow
def test_it_is_inert_until_asked_for():
    write("""
        import sys
        def test_a(record_eval): record_eval(output="a")
        LOADED = {name for name in sys.modules if name.startswith("evalpages.")}
        def test_b(): assert not [name for name in LOADED if "loading" in name or "readers" in name]
    """)
    assert "evalpages:" not in run_pytest()
    run_pytest(*STORE, "--collect-only")
    assert not Path("runs").exists()


def test_the_entry_point_has_the_name_that_p_takes():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["entry-points"]["pytest11"] == {PLUGIN: PLUGIN}


EVERY_ENDING = """
    import unittest
    from helpers import grade, hang
    @pytest.fixture
    def no_key(): raise OSError("no key")
    @pytest.fixture
    def leaky(): yield; raise OSError("leak")
    def is_short(text): assert len(text) < 9
    def test_pass(): pass
    def test_fail(record_eval): record_eval(passed=True); assert 1 == 2
    def test_raise(): raise OSError("down")
    def test_setup(no_key): pass
    def test_teardown(leaky, record_eval): record_eval(score=1)
    def test_both(leaky): assert False
    def test_skip(record_eval): record_eval(score=1); pytest.skip("no GPU")
    @pytest.mark.xfail
    def test_xfail(): assert False
    @pytest.mark.xfail(run=False)
    def test_never(): pass
    def test_scores(record_eval): record_eval(scores={"f": 0.5, "lost": float("nan"), "ok": True})
    def test_scores_crash(record_eval): 1 / 0
    def test_slow(record_eval): hang()
    def test_stated(record_eval): record_eval(passed=False, output="half \\ud83d")
    def test_helper(record_eval): record_eval(scores={"f": 1}); is_short("a")
    @pytest.mark.parametrize("n", [0, 1])
    def test_hidden(record_eval, n): record_eval(scores={"f": n}); grade(n)
    def test_bad(record_eval): record_eval(scores={"f": "high"})
    def test_loop(record_eval): record_eval(id="x"); record_eval(id="y")
    def test_checks(record_eval, subtests):
        record_eval(output="whole")
        for n in (0, 1):
            with subtests.test(n=n): assert n
    def test_cases(record_eval, subtests):
        for n in (0, 1):
            with subtests.test(f"case {n}"): record_eval(output=n); assert n
    class Old(unittest.TestCase):
        def test_sub(self):
            for n in (0, 1):
                with self.subTest(n=n): self.assertTrue(n)
        def test_skip(self): self.skipTest("later")
"""


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), XDIST], ids=["alone", "xdist"])
def test_every_ending(options):
    write(EVERY_ENDING)
    # A lambda's source is not followed, so this check and this timeout are out of sight.
    hidden = "grade = lambda n: n or pytest.fail()\nhang = lambda: pytest.fail('Timeout (>1s)')"
    write(hidden, "helpers.py")
    write("pytest.skip('no GPU', allow_module_level=True)", "test_b.py")
    printed = run_pytest(*STORE, *options, status=1)
    (run,) = evalpages.load("runs")
    expected = [
        ("pytest::test_b", "none"),
        *[("pass", "passed"), ("fail", "failed"), ("raise", "failed"), ("setup", "errored")],
        *[("teardown", "errored"), ("both", "failed"), ("skip", "none"), ("xfail", "failed")],
        *[("never", "none"), ("scores", "none"), ("scores_crash", "errored"), ("stated", "failed")],
        *[("helper", "passed"), ("hidden[0]", "failed"), ("hidden[1]", "passed")],
        *[("slow", "errored"), ("bad", "errored"), ("x", "errored"), ("checks", "failed")],
        *[("cases[case 0]", "failed"), ("cases[case 1]", "passed")],
        *[("test_a.Old::test_sub", "failed"), ("test_a.Old::test_skip", "none")],
    ]
    assert sorted(outcomes(run)) == sorted(expected)
    results = {result.id.removeprefix("test_a::test_"): result for result in run.results}
    assert results["scores"].scores == {"f": 0.5, "ok": 1}
    assert results["skip"].reason == "Skipped.\n\nno GPU"
    assert (results["checks"].output, results["cases[case 1]"].output) == ("whole", "1")
    assert "record_eval: scores.f" in results["bad"].error
    assert "two values for 'id'" in printed
    assert [notice for notice in run.typed_notices if notice.kind == "unfinished"] == []


@pytest.mark.slow
@pytest.mark.parametrize("options", [RERUNS, RERUNS + XDIST], ids=["alone", "xdist"])
def test_each_try_of_a_rerun_is_an_attempt(options):
    pytest.importorskip("pytest_rerunfailures")
    write("""
        tries = []
        def test_flaky(record_eval):
            tries.append(1)
            record_eval(output=len(tries), cost_usd=1)
            assert len(tries) == 2
    """)
    run_pytest(*STORE, *options)
    (run,) = evalpages.load("runs")
    assert [(each.output, each.passed) for each in run.results] == [("1", False), ("2", True)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "options", "status"),
    [
        ("raise KeyboardInterrupt", (), 2),
        ("raise KeyboardInterrupt", XDIST, 2),
        ("pytest.exit('enough', returncode=0)", (), 0),
        ("assert False", ("-x",), 1),
        ("os._exit(9)", (), 9),
        ("os._exit(9)", (*XDIST[:3], "1", "--max-worker-restart=0"), 1),
        ("(", (), 2),
        ("(", XDIST, 1),
    ],
)
def test_the_gate_sees_an_unfinished_run(body, options, status):
    source = "def test_a(): pass\ndef test_b(): {}\ndef test_c(): pass"
    write(source.format("pass"))
    run_pytest(*STORE)
    write(source.format(body))
    run_pytest(*STORE, *options, status=status)
    assert len(list(Path("runs").iterdir())) == 2
    assert "unfinished" in cli("check", status=1).stdout


@pytest.mark.slow
def test_a_crashed_worker_errors_its_test_alone():
    write("def test_a(): os._exit(9)\ndef test_b(): pass")
    run_pytest(*STORE, *XDIST, status=1)
    (run,) = evalpages.load("runs")
    assert outcomes(run) == [("a", "errored"), ("b", "passed")]
    assert run.notices == []


@pytest.mark.slow
def test_names_properties_and_the_dataset_are_those_of_junit():
    Path("items.yml").write_text("[{id: q1, input: Why, tags: [hard]}, {id: q2}, {id: q3}]")
    settings(suites={"support": {"dataset": "items.yml"}})
    source = """
        @pytest.mark.parametrize("case", ["q1", "q2", "a::b/c.py [é]", "long  prompt " * 20])
        class TestChat:
            def test_it(self, case, record_property):
                record_property("scores", {"f": 0.5})
                record_property("model", "small")
                record_property("colour", "red")
    """
    write(source, "evals/test_chat.py")
    run_pytest(*STORE, "--junitxml=junit.xml", "-o", "junit_suite_name=support")

    def read(path):
        (run,) = evalpages.load(path)
        items = [(r.id, r.input, r.tags, r.scores, r.metadata, r.passed) for r in run.results]
        return run.suite, run.variant, run.not_run, items

    assert read("runs") == read("junit.xml")
    assert read("runs")[:3] == ("support", "small", ["q3"])


@pytest.mark.slow
def test_it_is_stored_as_add_would(monkeypatch):
    monkeypatch.setenv("GITHUB_SHA", "a" * 40)
    monkeypatch.setenv("OUR_KEY", "made-up-secret-value")
    settings(redact={"env": ["OUR_KEY"]})
    write("""
        @pytest.mark.parametrize("model", ["small", "large"])
        def test_a(record_eval, model):
            call = {"id": "1", "function": {"name": "find", "arguments": '{"q": 1}'}}
            chat = [{"role": "assistant", "tool_calls": [call]}]
            chat.append({"role": "tool", "tool_call_id": "1", "content": os.environ["OUR_KEY"]})
            record_eval(id="q", model=model, trace=chat, passed=True)
            os.chdir("/")
    """)
    for _ in range(2):
        run_pytest(*STORE, "--evalpages-version=2.0", "--evalpages-suite=chat")
    runs = evalpages.load("runs")
    assert sorted(run.variant for run in runs) == ["large", "large", "small", "small"]
    assert {(run.suite, run.version, run.commit) for run in runs} == {("chat", "2.0", "a" * 40)}
    (turn,) = runs[0].results[0].trace
    assert (turn.tool, turn.arguments) == ("find", {"q": 1})
    assert files_holding("made-up-secret-value", ".") == []


@pytest.mark.slow
def test_bad_settings_stop_it_before_any_test():
    settings(redact={"env": ["NOT_SET_ANYWHERE"]})
    write("def test_a(): open('ran', 'w').close()")
    assert "NOT_SET_ANYWHERE" in run_pytest(*STORE, status=4)
    assert not Path("ran").exists()


@pytest.mark.slow
def test_results_that_cannot_be_stored_are_kept_and_fail_the_gate():
    write("def test_a(record_property): record_property('cost_usd', 'lots')")
    kept = re.search(r"unmasked, in (.*);", run_pytest(*STORE, status=4))[1]
    assert "unfinished" in cli("check", status=1).stdout
    (file,) = Path(kept).iterdir()
    file.write_text(file.read_text().replace("lots", "7"))
    cli("add", kept)
    assert evalpages.load("runs")[-1].results[0].cost_usd == 7


@pytest.mark.slow
def test_a_session_with_no_test_does_not_leave_the_run_before_standing():
    write("def test_a(): pass")
    run_pytest(*STORE)
    run_pytest(*STORE, "-k", "nothing", status=5)
    assert "pytest found no test to run" in cli("check", status=1).stdout


@pytest.mark.slow
def test_a_check_in_another_file_gives_a_green_run_its_verdicts():
    helpers = """
        def grade(answer): compare(answer)
        def compare(answer): assert answer
        def measure(answer): return len(answer)
        class Base:
            def judge(self, answer): grade(answer)
    """
    write(helpers, "helpers.py")
    write("import helpers\n@pytest.fixture\ndef rate(): return helpers.grade", "conftest.py")
    write("""
        import helpers, statistics
        from helpers import grade
        def test_name(record_eval): grade("a")
        def test_module(record_eval): helpers.grade("a")
        def test_fixture(record_eval, rate): rate("a")
        def test_object(record_eval): helpers.Base().judge("a")
        def test_none(record_eval): statistics.mean([helpers.measure("a")])
        class TestIt(helpers.Base):
            def test_method(self, record_eval): self.judge("a")
    """)
    run_pytest(*STORE)
    (run,) = evalpages.load("runs")
    assert [word for _, word in outcomes(run)] == [*["passed"] * 4, "none", "passed"]


TWO_MODELS = """
    @pytest.mark.parametrize("client", {clients})
    @pytest.mark.parametrize("n", range(3))
    def test_a(record_eval, client, n):
        name = client if isinstance(client, str) else client["name"]
        if name == "large" and n in {down}: raise OSError("down")
        record_eval(id=n, model=name, passed=True)
"""
NAMES = ["small", "large"]
CLIENTS = [{"name": name} for name in NAMES]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("clients", "down", "options"), [(NAMES, [0, 1, 2], ()), (CLIENTS, [0], XDIST)]
)
def test_a_test_that_raises_before_it_names_its_model(clients, down, options):
    write(TWO_MODELS.format(clients=clients, down=down))
    run_pytest(*STORE, *options, status=1)
    errors = {}
    for run in evalpages.load("runs"):
        assert len(run.results) == 3
        errors[run.model] = sum(bool(result.error) for result in run.results)
    assert errors == {"small": 0, "large": len(down)}


@pytest.mark.slow
def test_the_source_tells_the_model_that_a_test_did_not_get_to_record():
    write("""
        class Client:
            def __init__(self): self.name = "medium"
        @pytest.fixture
        def client(): return Client()
        def test_small(record_eval): record_eval(model="small", passed=True)
        def test_medium(record_eval, client): 1 / 0; record_eval(model=client.name)
        def test_large(record_eval): 1 / 0; record_eval(model="large")
    """)
    run_pytest(*STORE, status=1)
    assert {run.model: outcomes(run) for run in evalpages.load("runs")} == {
        "small": [("small", "passed")],
        "medium": [("medium", "errored")],
        "large": [("large", "errored")],
    }


@pytest.mark.slow
def test_a_model_that_no_test_got_to_name_stops_the_gate():
    write(TWO_MODELS.format(clients=CLIENTS, down=[0, 1, 2]))
    run_pytest(*STORE, status=1)
    assert "3 tests ended before naming a model" in cli("check", status=1).stdout
    [small] = [run for run in evalpages.load("runs") if run.model == "small"]
    assert [result.passed for result in small.results] == [True] * 3


@pytest.mark.slow
@pytest.mark.parametrize(("version", "status"), [((7, 0, 0), 0), ((6, 2, 5), 4)])
def test_it_loads_without_the_names_that_older_pytests_lack(version, status):
    source = f"del pytest.Parser, pytest.TerminalReporter\npytest.version_tuple = {version}"
    write(source, "old.py")
    write("def test_a(): pass")
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "old", "-p", PLUGIN]
    assert subprocess.run(command, env=environment, capture_output=True).returncode == 0
    done = subprocess.run([*command, *STORE], env=environment, capture_output=True)
    assert done.returncode == status
