"""Home-made files with the fields and numbers of real ones, read in place."""

from collections import defaultdict
from statistics import fmean

import pytest
from histories import SAMPLES
from tool_files import data_of, outcomes

import evalpages

SHAPES = SAMPLES.parent / "shapes"
FOLDERS = [
    *("file-per-item", "foreign-criteria", "items-beside-totals", "score-and-exact-match"),
    *("several-verdict-columns", "variants-in-column-names", "variants-nested-in-rows"),
]

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not SHAPES.exists(), reason="the shapes are not at hand"),
]


@pytest.mark.parametrize("folder", FOLDERS)
def test_items_and_means_with_no_settings(folder):
    cases = data_of(SHAPES / "expected.json")
    [case] = [case for case in cases if case["path"].startswith(f"{folder}/")]
    found = defaultdict(list)
    for run in evalpages.load(SHAPES / folder):
        assert len(outcomes(run)) == case["items"]
        for result in run.results:
            found[f"{run.variant}.correct" if run.variant else "pass rate"].append(result.passed)
            for name, score in result.scores.items():
                found[f"{run.variant}_{name}" if run.variant else name].append(score)
    for name, mean in case["means"].items():
        assert fmean(found[name]) == pytest.approx(mean, abs=1e-6)


def test_totals_alone_are_refused():
    with pytest.raises(evalpages.EvalpagesError, match="totals and no items"):
        evalpages.load(SHAPES / "totals-only")


def test_labels_do_not_displace_a_tables_own_checks(tmp_path):
    lines = ["id,decision_hit,citation_hit,gold_status,status"]
    for number in range(30):
        status = ("approved", "held")[number % 2]
        lines.append(f"q{number},{number % 3 > 0},{number % 5 > 0},{status},{status}")
    (tmp_path / "run.csv").write_text("\n".join(lines))
    [run] = evalpages.load(tmp_path / "run.csv")
    assert run.results[0].scores == {"decision_hit": 0, "citation_hit": 0}
    assert run.results[0].passed is None
