import pytest
from histories import ROOT

from evalpages.model.errors import EvalpagesError
from evalpages.parsing.definitions import load_dataset, load_rubric
from evalpages.readers.forms.form_kinds import kind_of_file


def test_a_misspelt_label_is_read_as_meant(tmp_path):
    warnings = []
    form = "Item identifier: a\nTest input: x\nNote: z\nPass conditon: y"
    item = load_dataset(form, tmp_path, warnings).items["a"]
    assert (item.input, item.pass_condition) == ("x\nNote: z", "y")
    assert warnings == ["dataset: line 4: 'Pass conditon' is read as 'Pass condition'"]


def test_a_merge_conflict_is_refused(tmp_path):
    form = "Item identifier: a\nTest input: x\n<<<<<<< HEAD\ny\n=======\nz\n>>>>>>> main\n"
    with pytest.raises(EvalpagesError, match="line 3: starts a merge conflict"):
        load_dataset(form, tmp_path, [])


def test_colour_codes_pasted_from_a_terminal_do_not_hide_a_label(tmp_path):
    form = "Item identifier: a\nTest input: x\n\x1b[1mCase type:\x1b[0m edge\n"
    item = load_dataset(form, tmp_path, []).items["a"]
    assert (item.input, item.case_type) == ("x", "edge")


@pytest.mark.parametrize(
    "form",
    [
        "1.\tItem identifier\uff1a**a**\n•\tCase type: **Adversarial**.\n•\tTest input: Why?\n"
        "•\tGolden reference answer: So.\n\nTest 2\n",
        "Item identifier: a\n1. Test input: Why?\n2. Case type: adversarial\n"
        "Golden reference answer: So.",
        "Notes: from March\n\nItem identifier: a\nCase type: adversarial (injection)\n"
        "Question: Why?\nExpected answer: So.\nNotes:",
        "Item identifier: a\nCase type: adversarial\nDifficulty: hard\nTest input: Why?\n"
        "Golden reference answer: So.\nNotes:\nItem identifier:\nCase type: ?",
    ],
)
def test_a_dataset_typed_in_a_hurry(tmp_path, form):
    [item] = load_dataset(form, tmp_path, []).items.values()
    assert (item.id, item.case_type) == ("a", "adversarial")
    assert (item.input, item.expected) == ("Why?", "So.")


def test_a_dataset_without_identifiers_is_known_and_says_what_it_lacks(tmp_path):
    (tmp_path / "d.txt").write_text("Test input: Why?\nGolden reference answer: So.\n")
    assert kind_of_file(tmp_path / "d.txt") == "dataset"
    with pytest.raises(EvalpagesError, match="has no identifiers"):
        load_dataset("d.txt", tmp_path, [])


@pytest.mark.parametrize(
    "form",
    [
        "1. Criterion #1 name: **Accuracy**\nCriterion #1 points: \uff16 pts\n"
        "2. Criteria 2 name: Evidence\nCriteria 2 points: max 4 marks\n"
        "Criterion 3 name: n/a\nCriterion 3 points: -\n\n"
        "Total: 10\nPassing score: 8 out of 10 points\n\nThanks!\n",
        "Criterion 1 name: Accuracy\nCriterion 1 points: 6\nCriterion 2 name: Evidence\n"
        "Criterion 2 points: 4\nCriterion 2 description: x\n3. Passing score: 8",
        "Criterion 1: Accuracy - 6 pts\nCriterion 2: Evidence, 4 points\nPass score: 8",
        (ROOT / "docs/forms.md").read_text().split("```text\n")[2].split("```")[0],
    ],
)
def test_a_rubric_typed_in_a_hurry(tmp_path, form):
    (tmp_path / "r.txt").write_text(form)
    assert kind_of_file(tmp_path / "r.txt") == "rubric"
    rubric = load_rubric("r.txt", tmp_path, [])
    points = {criterion.name: criterion.points for criterion in rubric.criteria}
    assert (points, rubric.passing_score) == ({"Accuracy": 6, "Evidence": 4}, 8)


def test_a_pass_mark_under_an_unknown_label_is_not_dropped(tmp_path):
    with pytest.raises(EvalpagesError, match="Needs: 3"):
        load_rubric("Criterion 1 name: A\nCriterion 1 points: 4\n\nNeeds: 3", tmp_path, [])
