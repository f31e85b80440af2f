"""Files with the fields and numbers of real ones from other tools, read in place."""

from collections import defaultdict
from statistics import fmean

import pytest
from histories import SAMPLES
from tool_files import data_of, outcomes

import evalpages

SHAPES = SAMPLES.parent / "shapes"
# For each folder, our names for those of its expected means that we call otherwise.
FOLDERS = {
    "ragas-csv": {},
    "ragas-json": {},
    "azure-ai": {"outputs.groundedness.groundedness": "groundedness"},
    "mlflow": {"answer_correctness/v1/score": "answer_correctness/v1"},
    "adk": {},
    "evalplus": {},
    "mt-bench": {"score (an item is a question and a turn; -1 is a judge error)": "rating"},
    "bfcl": {},
    "skill-scenarios": {},
    "skill-configs": {},
    "skill-grading": {},
    "ctrf": {},
}

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not SHAPES.exists(), reason="the shapes are not at hand"),
]


@pytest.mark.parametrize("folder", FOLDERS)
def test_items_and_means_with_no_settings(folder):
    cases = data_of(SHAPES / "expected.json")
    [case] = [case for case in cases if case["path"].startswith(f"{folder}/")]
    runs = evalpages.load(SHAPES / folder)
    found = defaultdict(list)
    for run in runs:
        assert len(outcomes(run)) == case["items"]
        for result in run.results:
            if result.passed is not None:
                found["pass rate"].append(result.passed)
            for name, score in result.scores.items():
                found[name if len(runs) == 1 else run.variant].append(score)
    for name, mean in case["means"].items():
        assert fmean(found[FOLDERS[folder].get(name, name)]) == pytest.approx(mean, abs=1e-6)
