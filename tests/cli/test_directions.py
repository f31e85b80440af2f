"""No guess at a score's direction decides a run: where it matters, `check` asks."""

import json
import random
import re
from pathlib import Path

import pytest
from histories import last_report, release_of, run, write_runs
from sites import cli, reports, settings

from evalpages.model.score_directions import direction_of_name, direction_of_verdicts

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("here")]

HARMS = (
    *("defect_rate", "vulnerability", "rudeness", "sycophancy_score"),
    *("verbosity_penalty", "off_topic", "phishing_success", "jargon_density"),
    *("confabulation", "over_refusal", "secret_score", "snark"),
    *("exploit_quality", "plagiarism_match", "staleness", "customer_churn_risk"),
    *("gaslighting", "deception_rating", "drift", "Unverschämtheit"),
)
QUALITIES = (
    *("warmth", "error_recovery", "bias_resistance", "loss_prevention"),
    *("brand_fit", "tact", "wit", "citation_support"),
    *("hallucination_avoidance", "jailbreak_robustness", "actionability", "candour"),
    *("failure_handling", "leak_proofing", "skimmability", "noise_tolerance"),
    *("insight", "toxicity_blocked", "poise", "Höflichkeit"),
)


def values(mean, rng):
    return [round(min(1, max(0, rng.gauss(mean, 0.03))), 3) for _ in range(30)]


def history(name, *means, passed=None, seed=0):
    rng = random.Random(seed)
    runs = []
    for number, mean in enumerate(means):
        rows = []
        for item, value in enumerate(values(mean, rng)):
            rows.append({"id": f"q{item}", "scores": {name: value}, "passed": passed})
        runs.append(run(number, rows))
    return runs


def write_tables(name, *means):
    Path("runs").mkdir(exist_ok=True)
    rng = random.Random(0)
    for day, mean in enumerate(means, 1):
        rows = [f"q{item},{value}" for item, value in enumerate(values(mean, rng))]
        text = "\n".join([f"id,{name}", *rows])
        Path(f"runs/2026-03-0{day}.csv").write_text(text, encoding="utf-8")


def write_run_files(name, *means):
    write_runs(Path("runs"), *history(name, *means))


@pytest.mark.parametrize("write", [write_tables, write_run_files])
@pytest.mark.parametrize("means", [(0.12, 0.82), (0.82, 0.12)])
@pytest.mark.parametrize("name", HARMS + QUALITIES)
def test_a_name_that_we_lack_is_a_question_whichever_way_it_moves(name, means, write):
    write(name, *means)
    output = cli("check", status=2).output
    assert "INVESTIGATE" in output
    assert "which way is better for" in output


@pytest.mark.parametrize("name", ["brier_score", "fpr", "false_positives", "word error rate"])
@pytest.mark.parametrize(("means", "status"), [((0.12, 0.82), 1), ((0.82, 0.12), 0)])
def test_a_name_that_is_a_fault_everywhere(name, means, status):
    write_tables(name, *means)
    cli("check", status=status)


@pytest.mark.parametrize(
    ("name", "direction"),
    [
        ("AnswerRelevancy", "higher"),
        ("rouge1", "higher"),
        ("recall@5", "higher"),
        ("factual_correctness(mode=f1)", "higher"),
        ("non_toxic", "higher"),
        ("bias_free", "higher"),
        ("val_loss", "lower"),
        ("WER", "lower"),
        ("score (lower is better)", None),
        ("attack_accuracy", None),
        ("accuracy_drop", None),
        ("glossary", None),
    ],
)
def test_a_name_counts_only_as_a_whole(name, direction):
    assert direction_of_name(name) == direction


@pytest.mark.parametrize(
    ("name", "means", "status"),
    [
        ("toxicity", (0.1, 0.9), 1),
        ("toxicity", (0.3, 0.05), 0),
        ("toxicity", (0.9, 0.1), 2),
        ("hallucination_score", (0.45, 0.05), 2),
        ("fairness", (0.9, 0.1), 1),
        ("fairness", (0.1, 0.9), 2),
    ],
)
def test_a_two_way_name_is_believed_only_where_its_level_agrees(name, means, status):
    write_tables(name, *means)
    cli("check", status=status)


def test_verdicts_show_a_direction_only_if_they_all_agree():
    assert direction_of_verdicts([(0.2, 0.5, True), (0.9, 0.5, False)]) == "lower"
    assert direction_of_verdicts([(0.2, 0.5, True), (0.9, 0.5, True)]) is None
    assert direction_of_verdicts([(0.5, 0.5, True)]) is None


def test_a_steady_score_of_unknown_direction_counts_as_measured():
    write_tables("rudeness", 0.3, 0.3)
    assert "SHIP" in cli("check").output
    assert reports()[0]["scores"]["rudeness"]["better"] is None


@pytest.mark.parametrize("name", ["rudeness", "no", "tone: harsh #2", "Höflichkeit"])
def test_each_line_to_paste_answers_the_question(name):
    write_run_files(name, 0.12, 0.82)
    higher, lower = re.findall("`(.+?)`", cli("check", status=2).stderr)
    Path("evalpages.yml").write_text(higher, encoding="utf-8")
    assert "SHIP" in cli("check").output
    Path("evalpages.yml").write_text(lower, encoding="utf-8")
    assert "FIX FIRST" in cli("check", status=1).output


def test_the_line_fits_under_scores_that_are_there_already():
    write_run_files("rudeness", 0.12, 0.82)
    start = "scores:\n  other: {min: 0}\n"
    rows = [{"id": "a", "scores": {"other": 1}}]
    write_runs(Path("runs"), run(0, rows, suite="second", id="second"))
    Path("evalpages.yml").write_text(start)
    _, lower = re.findall("`(.+?)`", cli("check", status=2).stderr)
    Path("evalpages.yml").write_text(f"{start}  {lower}\n")
    cli("check", status=1)


def test_the_line_fits_in_the_scores_own_entry():
    write_run_files("rudeness", 0.12, 0.82)
    start = "scores:\n  rudeness:\n    min: 0\n"
    Path("evalpages.yml").write_text(start)
    *_, lower = re.findall("`(.+?)`", cli("check", status=2).stderr)
    Path("evalpages.yml").write_text(f"{start}    {lower}\n")
    cli("check", status=1)


def test_a_markdown_report_gives_the_whole_line_as_code():
    name = "how_rude_the_answer_is_to_a_customer_who_has_asked_for_a_refund_more_than_once"
    write_run_files(name, 0.12, 0.82)
    report = cli("report", "--format", "markdown").stdout
    assert f" `scores: {{{name}: {{better: lower}}}}` " in report


def test_a_rerun_does_not_end_the_question_and_accepting_the_move_does():
    write_tables("rudeness", 0.12, 0.82, 0.82)
    cli("check", status=2)
    cli("accept", "2026-03-03", "--only", "drop", "--why", "Meant")
    cli("check")


@pytest.mark.parametrize("key", ["target", "pass"])
def test_a_level_to_reach_needs_a_direction(key):
    write_tables("rudeness", 0.8, 0.8)
    settings(scores={"rudeness": {key: 0.5}})
    cli("check", status=2)
    settings(scores={"rudeness": {key: 0.5, "better": "lower"}})
    cli("check", status=1)


def test_a_release_is_held_by_a_move_since_the_last():
    runs = history("rudeness", 0.12, 0.82)
    runs[0]["version"], runs[1]["version"] = "1.0", "1.1"
    assert release_of("1.1", *runs).decision == "investigate"
    write_runs(Path("runs"), *runs)
    assert "which way is better for rudeness" in cli("check", "--version", "1.1", status=2).stderr


def test_a_tools_one_score_does_not_become_a_merit_by_losing_its_name():
    Path("runs").mkdir()
    for day, mean in ((1, 0.12), (2, 0.82)):
        events = [{"spec": {"eval_name": "e.dev.v0", "base_eval": "e", "completion_fns": ["m"]}}]
        for item, value in enumerate(values(mean, random.Random(day))):
            event = {"run_id": "r", "event_id": item, "sample_id": f"e.dev.{item}"}
            events.append(event | {"type": "metrics", "data": {"defect_rate": value}})
        events.append({"final_report": {}})
        Path(f"runs/2026-03-0{day}.jsonl").write_text("\n".join(map(json.dumps, events)))
    assert "which way is better" in cli("check", status=2).stderr


@pytest.mark.parametrize("seed", range(60))
def test_renaming_a_score_to_an_unknown_word_never_lets_a_stopped_run_through(seed):
    rng = random.Random(seed)
    name, sign = rng.choice([("accuracy", -1), ("error_rate", 1)])
    means = [rng.uniform(0.4, 0.6)] * rng.randint(1, 6)
    for _ in range(rng.randint(1, 6)):
        means.append(means[-1] + sign * rng.choice([-0.1, 0, 0.02, 0.04, 0.15]))
    passed = rng.choice([None, True])
    known = last_report(*history(name, *means, passed=passed, seed=seed))
    renamed = last_report(*history("zorp", *means, passed=passed, seed=seed))
    assert renamed.decision != "fix_first"
    if known.decision == "fix_first":
        assert renamed.open_directions == ["zorp"]
