"""JUnit XML."""

import subprocess
import sys
from textwrap import dedent

import pytest
from sites import reports
from tool_files import FIXTURES, attempt, has_notice, load_with, outcomes, save, stored

import evalpages


def load_xml(text, folder):
    (folder / "junit.xml").write_text(text)
    return evalpages.load(folder)


def test_outcomes_and_properties_from_pytest():
    [run] = evalpages.load(FIXTURES / "junit")
    assert outcomes(run) == {
        "test_answers::test_needs_provider": "errored",
        "test_answers::test_plural[cat-cats]": "passed",
        "test_answers::test_plural[mouse-mice]": "failed",
        "test_answers::test_translation": "unscored",
    }
    assert (run.suite, run.model, run.notices) == ("answers", "small-model", [])
    mouse = attempt(run, "test_answers::test_plural[mouse")
    assert (mouse.output, mouse.cost_usd, mouse.metadata) == ("mouses", 0.002, {"region": "eu"})
    assert mouse.reason.startswith("AssertionError: assert 'mouses' == 'mice'")


def test_elements_count_and_a_generic_name_gives_way_to_the_folder(tmp_path):
    (tmp_path / "billing").mkdir()
    load_xml(
        '<testsuite name="tests" tests="3"><testcase name="a"/></testsuite>', tmp_path / "billing"
    )
    [run] = evalpages.load(tmp_path)
    assert (run.suite, len(run.results)) == ("billing", 1)
    assert has_notice(run, "count of tests is 3, but its rows hold 1")


def test_a_model_property_splits_the_file(tmp_path):
    case = (
        '<testcase name="a"><properties><property name="model" value="{}"/></properties></testcase>'
    )
    runs = load_xml(f"<testsuite>{case.format('x')}{case.format('y')}</testsuite>", tmp_path)
    assert [(run.variant, len(run.results)) for run in runs] == [("x", 1), ("y", 1)]


def test_long_or_oddly_spaced_parameters_give_short_distinct_ids(tmp_path):
    parameters = ("word " * 400 + "a", "word " * 400 + "b", "a b", "a  b")
    cases = "".join(f'<testcase classname="t" name="ask[{each}]"/>' for each in parameters)
    ids = outcomes(load_xml(f"<testsuite>{cases}</testsuite>", tmp_path)[0])
    assert len(ids) == 4
    assert all(item.startswith("t::ask[") and len(item) < 90 for item in ids)


@pytest.mark.slow
def test_what_a_test_printed_survives_add_and_its_environment_does_not(tmp_path):
    (tmp_path / "a.xml").write_text(
        '<testsuite><testcase name="a"><system-out>asked twice</system-out>'
        "<system-err>--- Captured Err ---\n</system-err>"
        '<properties><property name="env.REGION" value="eu"/></properties></testcase></testsuite>'
    )
    assert stored(tmp_path / "a.xml").results[0].metadata == {"system-out": "asked twice"}


def by_pytest(folder, source, *options):
    """The run from the file that pytest itself writes for these tests."""
    (folder / "test_a.py").write_text(dedent(source), encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "test_a.py", "--junitxml=runs/r.xml", *options]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    [run] = evalpages.load(folder / "runs")
    return run


@pytest.mark.slow
def test_colours_subtests_properties_and_an_exit(tmp_path):
    source = """
        import pytest

        def test_colour():
            assert {"city": "Oslo"} == {"city": "Bergen"}

        def test_parts(subtests):
            for number in range(4):
                with subtests.test(number=number):
                    assert number < 3

        def test_fields(record_property):
            record_property("criteria", {"tone": 2})
            record_property("scores", '{"recall": 0.5}')
            record_property("trace", [{"role": "user", "content": "Hi", "error": None}])

        def test_words(record_property):
            record_property("criteria", "Be polite.")
            record_property("trace", "4bf92f35")

        def test_exit():
            pytest.exit("Out of credit")
    """
    run = by_pytest(tmp_path, source, "--color=yes")
    assert list(outcomes(run).values()) == ["failed", "passed", "failed", "passed"]
    colour, fields, _, words = run.results
    assert "{'city': 'Oslo'} != {'city': 'Bergen'}" in colour.reason
    assert "#x1B" not in colour.reason
    assert (fields.criteria, fields.scores) == ({"tone": 2}, {"recall": 0.5})
    assert fields.trace[0].content == "Hi"
    assert words.metadata == {"criteria": "Be polite.", "trace": "4bf92f35"}
    assert has_notice(run, "pytest was interrupted")
    assert has_notice(run, "counted 4 more than the file's tests")


def test_tries_before_a_rerun_are_no_passes(tmp_path):
    tried = '<testcase name="b"/>' * 2 + '<testcase name="b"><failure/></testcase>'
    xml = f'<testsuite name="pytest" tests="2"><testcase name="a"/>{tried}</testsuite>'
    assert outcomes(load_xml(xml, tmp_path)[0]) == {"pytest::a": "passed", "pytest::b": "failed"}


def test_parameters_meet_the_dataset(tmp_path):
    items = [{"id": name, "input": f"Ask {name}"} for name in ("a-1", "café", "7", "unused")]
    items[0]["case_type"] = "adversarial"
    save(tmp_path / "items.json", items)
    names = ("ask[a-1]", "tone[large-a-1]", r"ask[caf\xe9]", "ask[7]", "sum[7-8]")
    cases = "".join(f'<testcase name="{name}"/>' for name in names)
    (tmp_path / "r.xml").write_text(f"<testsuite>{cases}</testsuite>")
    [run] = load_with(tmp_path / "r.xml", tmp_path, dataset="items.json")
    found = [attempt(run, name) for name in names]
    assert [result.input for result in found] == ["Ask a-1", "Ask a-1", "Ask café", "Ask 7", None]
    assert (found[1].case_type, found[1].group) == ("adversarial", "a-1")
    assert run.not_run == ["unused"]


@pytest.mark.parametrize("text", ["all", "none"])
def test_a_recorded_id_and_a_review_under_the_tests_name(here, text):
    save(here / "evalpages.yml", {"publish": {"text": text}})
    save(here / "runs/r.review.json", {"items": {"t::ask[my bill]": {"layer": "tool"}}})
    (here / "runs/r.xml").write_text(
        '<testsuite><testcase classname="t" name="ask[my bill]"><failure/><properties>'
        '<property name="id" value="q7"/></properties></testcase></testsuite>'
    )
    [failure] = reports()[0]["failures"]
    assert (failure["id"], failure["layer"]) == ("q7", "tool")


@pytest.mark.parametrize(
    ("tests", "failures", "is_complete"), [(4, 3, True), (2, 1, True), (5, 3, False), (4, 4, False)]
)
def test_surefire_may_count_each_rerun(tests, failures, is_complete, tmp_path):
    cases = '<testcase name="a"/><testcase name="b"><failure/><rerunFailure/><rerunFailure/>'
    xml = (
        f'<testsuite name="s" tests="{tests}" failures="{failures}">{cases}</testcase></testsuite>'
    )
    [run] = load_xml(xml, tmp_path)
    assert outcomes(run) == {"s::a": "passed", "s::b": "failed"}
    assert (run.notices == []) == is_complete


@pytest.mark.slow
def test_a_failure_with_a_failed_teardown_is_one_attempt(tmp_path):
    source = """
        import pytest
        @pytest.fixture
        def leaky(): yield; raise OSError("leak")
        def test_a(leaky, record_property): record_property("output", "No."); assert 1 == 2
    """
    (tmp_path / "test_a.py").write_text(dedent(source))
    command = [sys.executable, "-m", "pytest", "--junitxml=junit.xml"]
    subprocess.run(command, cwd=tmp_path, capture_output=True)
    [run] = evalpages.load(tmp_path / "junit.xml")
    [result] = run.results
    assert (result.passed, result.output, run.notices) == (False, "No.", [])
    assert "1 == 2" in result.reason
    assert "leak" in result.reason


def on_two_hosts(failing, passing, folder):
    suite = '<testsuite name="s" hostname="{}"><testcase name="a">{}</testcase></testsuite>'
    suites = suite.format(failing, "<failure/>") + suite.format(passing, "")
    return load_xml(f"<testsuites>{suites}</testsuites>", folder)[0]


def test_a_test_is_an_item_on_each_host(tmp_path):
    run = on_two_hosts("linux", "macos", tmp_path)
    assert outcomes(run) == {"s::a [linux]": "failed", "s::a [macos]": "passed"}
    assert {result.group for result in run.results} == {"s::a"}
    assert run.former_ids == {"s::a": "s::a [linux]"}


def test_a_ci_machine_is_named_and_leaves_the_id_alone(tmp_path):
    run = on_two_hosts("fv-az12-3", "fv-az45-6", tmp_path)
    assert outcomes(run) == {"s::a": "failed passed"}
    assert run.results[0].reason == "It failed on the host fv-az12-3."
