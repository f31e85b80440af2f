"""A change is put down to what changed, and a comparison says what it left out."""

from pathlib import Path

import pytest
from histories import last_report, results, run, timeline, write_runs
from sites import cli

from evalpages.analysis.history.dataset_health import dataset_health
from evalpages.loading.digests.checksums import answer_checksums
from evalpages.model.digest import fingerprints
from evalpages.model.run import Result, Turn
from evalpages.outputs.wording import cause_words

pytestmark = pytest.mark.usefixtures("here")

INSPECT_LOGS = Path(__file__).parent / "new-prompt-and-judge"
LANDS = ("Peru", "Chile", "Kenya", "Japan")


def test_a_fingerprint_is_of_what_the_system_produced_and_keeps_its_value():
    told = [Turn(role="system", content="Be brief."), Turn(role="user", content="Peru?")]
    call = Turn(tool="atlas", arguments={"land": "Peru"}, content="Lima", latency_s=2)

    def fingerprint(output, *trace):
        items = [[Result(id="a", output=output, trace=list(trace))], [Result(id="b", output="b")]]
        return fingerprints(answer_checksums(items))[0]

    assert fingerprint(None, *told) == 0
    assert fingerprint("Lima", *told, Turn(role="assistant", content="Lima")) == fingerprint("Lima")
    assert (fingerprint("Lima"), fingerprint("Lima", *told, call)) == (1567001619, 2203461247)


def test_inspects_identical_answers_are_the_gradings_when_prompt_and_judge_change():
    said = cli("compare", *map(str, sorted(INSPECT_LOGS.glob("*.eval")))).stdout
    assert "+50.0 from the grading (2 regraded items)" in said
    assert "+25.0 from the system or the grading (1 item)" in said
    assert "cannot be told apart" in said
    assert "judge's instructions" in said and "system prompt" in said


def test_new_answers_under_a_new_judge_are_not_put_down_to_the_system():
    before = run(0, results("FF", output="a"), judge={"model": "strict"})
    after = run(1, results("PP", output="b"), judge={"model": "kind"})
    [sentence] = cause_words.sentences(last_report(before, after).comparison)
    assert "+100.0 from the system or the grading (2 items)." in sentence


@pytest.mark.parametrize("template", ["Think. {} Be brief.", '"Think.\n{}\nAnswer:"'])
def test_a_rendered_prompt_column_is_no_edit_of_the_dataset(template):
    for name, form, lands in (("a", "Tell me: {}", LANDS), ("b", template, (*LANDS[:3], "Mali"))):
        rows = [f"q{n},{form.format(land)},{name},{name == 'b'}" for n, land in enumerate(lands)]
        Path(f"{name}.csv").write_text("\n".join(["id,prompt,output,passed", *rows]))
    said = cli("compare", "a.csv", "b.csv").stdout
    assert "+75.0 from the system (3 items) and +25.0 from the dataset (1 edited item)" in said
    assert "prompt around each input" in said


def test_the_banner_names_the_settings_that_changed():
    before = run(0, "P" * 30, settings={"temperature": 0, "top_p": 1})
    after = run(1, "F" * 30, settings={"temperature": 1, "top_p": 1})
    assert cause_words.leading(last_report(before, after).comparison) == [
        "The setting temperature changed between the two runs."
    ]


@pytest.mark.parametrize(
    ("letters", "facts", "note"),
    [
        ("P" * 20, {"settings": {"seed": 7}}, "Pooled for b: r2, r1."),
        ("P" * 20, {"commit": "abcdef1"}, "Not pooled for b: r1, which differs in the commit."),
        ("P" * 19, {}, "Not pooled for b: r1, which differs in the items."),
    ],
)
def test_pooling_says_why_it_is_off(letters, facts, note):
    runs = run(0, "P" * 20, variant="a"), run(1, letters, variant="b", **facts)
    write_runs(Path("runs"), *runs, run(2, "P" * 20, variant="b"))
    assert note in cli("compare", "a", "b").stdout


@pytest.mark.slow
def test_a_datasets_health_needs_no_answers():
    write_runs(Path("runs"), *(run(number, "PF", suite="s") for number in range(3)))
    cli("build")
    assert any("Never fail (1)" in page.read_text() for page in Path("site").rglob("*.html"))


def test_case_and_a_full_stop_make_no_other_answer():
    answers = enumerate(("Canberra", "Canberra.", "canberra"))
    runs = [run(n, results("FP" if n else "FF", output=a), variant=f"v{n}") for n, a in answers]
    health = dataset_health(timeline(*runs).suites["s"])
    assert health.suspect_golden == ["item_0"]
    assert [each.item for each in health.graded_both_ways] == ["item_1"]


def test_a_pull_requests_page_tells_its_own_faults_from_the_main_lines():
    good, broken = "P" * 39 + "F", "F" * 12 + "P" * 27 + "F"
    main = [run(n, results(each, output="fine")) for n, each in enumerate((good, good, broken))]
    long_answer = "word " * 2000 + "So the total is 41."
    branch = run(3, results(broken[:20] + "E" + broken[21:], output=long_answer), branch="fix")
    write_runs(Path("runs"), *main, branch)
    html = cli("report", "--run", "r3", "--format", "html").stdout
    assert "Earlier on the main line:" in html and ">Main line:" not in html
    assert "Fails on the main line too, in its latest run, r2." in html
    assert "So the total is 41." in html
    crashes, others = html.split("Newly errored (1)")[1].split("Other failures (1)")
    assert "item_20" in crashes and "item_39" in others
