"""A classifier's figures, against scikit-learn's, and in each output."""

import csv
import json

import pytest
from histories import ROOT, last_report, run

from evalpages.outputs.as_csv import run_csv
from evalpages.outputs.as_json import report_data
from evalpages.outputs.as_markdown import MarkdownWriter
from evalpages.outputs.as_text import report_text
from evalpages.outputs.badges import Badge

CASES = json.loads((ROOT / "tests/analysis/classes-reference.json").read_text())["cases"]


def labelled(number, truths, predictions, attempts=1):
    rows = []
    for item, (truth, said) in enumerate(zip(truths, predictions, strict=True)):
        rows.append({"id": f"q{item}", "expected": truth, "output": said, "passed": truth == said})
    return run(number, rows * attempts, classifier=True)


def data_of(*args, **options):
    return report_data(last_report(labelled(0, *args, **options)))


@pytest.mark.parametrize("case", CASES, ids=lambda case: str(len(case["truths"])))
def test_figures_equal_scikit_learns(case):
    data = data_of(case["truths"], case["predictions"])
    names = sorted(set(case["truths"]))
    for figure in ("precision", "recall", "f1", "support"):
        found = [data["classes"][name][figure] for name in names]
        assert found == pytest.approx(case[figure], abs=1e-11)
    assert data["macro_f1"] == pytest.approx(case["macro_f1"])
    matrix = [[data["confusion"][truth][said] for said in names] for truth in names]
    assert matrix == case["confusion"]


def test_intervals_are_wilsons_and_f1_follows_the_overlap():
    figures = data_of("a" * 10 + "b" * 10, "a" * 8 + "b" * 12)["classes"]["a"]
    assert (figures["recall_lo"], figures["recall_hi"]) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert figures["f1_lo"] == pytest.approx(2 * 0.4902 / 1.4902, abs=1e-4)


def test_repeating_the_same_answers_narrows_no_interval():
    once = data_of("a" * 10 + "bb", "a" * 8 + "bbbb")["classes"]["a"]
    again = data_of("a" * 10 + "bb", "a" * 8 + "bbbb", attempts=5)["classes"]["a"]
    assert again["support"] == 50
    assert again["recall_lo"] <= once["recall_lo"] + 0.01


def test_a_prediction_outside_the_classes_is_other_and_never_a_class_of_that_name():
    assert data_of("ab", "a!")["confusion"]["b"] == {"a": 0, "b": 0, "other": 1}
    data = data_of(["a", "Other"], ["a", "what?!"])
    assert data["confusion"]["Other"] == {"a": 0, "Other": 0, "other (no class)": 1}


def test_a_large_matrix_lists_only_its_filled_cells():
    names = [f"intent {number}" for number in range(200)]
    data = data_of(names * 2, names + names[1:] + names[:1])
    assert data["confusion"]["intent 7"] == {"intent 7": 1, "intent 8": 1}
    assert data["macro_f1"] == pytest.approx(0.5)


def test_each_output_has_the_figures_beside_the_baselines():
    truths = ["=ham;x"] * 4 + ["sp|am"] * 4
    report = last_report(labelled(0, truths, truths), labelled(1, truths, [*truths[:7], "=ham;x"]))
    assert "recall 75.0% (30.1 to 95.4%), was 100%" in report_text(report, None)
    notes = MarkdownWriter(None).reports([report])
    assert "| `sp\\|am` | 4 |" in notes
    assert "F1, averaged over the classes: 87.3% (was 100%)." in notes
    assert "F1 87.3%" in Badge("s", [report]).message
    last = list(csv.DictReader(run_csv(report.run).splitlines()))[-1]
    assert (last["class"], last["predicted"]) == ("sp|am", "'=ham;x")
