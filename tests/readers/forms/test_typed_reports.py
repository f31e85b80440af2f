from pathlib import Path

import pytest
from histories import ROOT
from sites import cli, files_holding, reports, settings
from table_files import workbook

import evalpages

HEAD = {
    "Report title": "Returns bot",
    "Date of run": "2 March 2026",
    "System version tested": "1.10",
    "Model and settings used": "small-1, temperature 0.2",
}
COLUMNS = ["Item identifier", "Result", "Cost (USD)", "Latency (s)", "Steps"]
COLUMNS += ["What went wrong", "ETCLOVG layer", "Owner"]
ROWS = [
    ["greeting", "Pass", "$0.01", "1.5", "2", "", "", ""],
    ["refund", "Fail", "$0.03", "2.5", "4", "It paid twice", "T - Tool interface", "payments"],
]
RUBRIC = (
    "Criterion 1 name: Accuracy\nCriterion 1 points: 6\n"
    "Criterion 2 name: Evidence\nCriterion 2 points: 4\nPassing score: 8\n"
)
DATASET = "Item identifier: a\nTest input: Hello?\n\nItem identifier: b\nCase type: adversarial\n"


def fields(pairs):
    return "".join(f"{label}: {value}\n" for label, value in pairs)


def csv(rows):
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)


def full_width(text):
    return "".join(chr(ord(letter) + 0xFEE0) if letter != " " else "\u3000" for letter in text)


ITEMS = "\n".join(fields(zip(COLUMNS, row, strict=True)) for row in ROWS)
FORM = f"{fields(HEAD.items())}\n{ITEMS}"
TABLE = csv([COLUMNS, *ROWS])
LAYOUTS = {
    "form.txt": FORM,
    "footer.txt": ITEMS + fields(HEAD.items()),
    "bold.md": "# Results\n"
    + "".join("- **{}:**{}\n".format(*line.split(":", 1)) for line in FORM.splitlines() if line),
    "misspelt.txt": FORM.replace("What went wrong", "What went wong").replace("tested", "testd"),
    "numbered.txt": fields(HEAD.items())
    + ITEMS.replace("\n", "\n   ").replace("   Item identifier", "2. Item identifier"),
    "chatty.txt": FORM.replace("Pass", "Pass.").replace("\nItem", "\nNext item\n---\nItem")
    + "\nPass rate: 50%\n\nThanks for reading!",
    "ticks.txt": FORM.replace("Result: Pass", "Pass/Fail: ✅").replace(
        "Result: Fail", "Pass/Fail: ❌"
    ),
    "synonyms.txt": FORM.replace("Result: Fail", "Verdict: Fail"),
    "typo.txt": FORM.replace("Result: Fail", "Answer given: Done.\nReslut: Fail"),
    "word.txt": "".join(f"\uf0b7\t{line}\v" for line in FORM.splitlines() if line),
    "sub-bullets.txt": FORM.replace("\n", "\no\t")
    .replace("o\tItem", "•\tItem")
    .replace("o\t\n", "\n")[:-2],
    "every line numbered.txt": "".join(
        f"{number}. {line}\n" for number, line in enumerate(filter(None, FORM.splitlines()), 1)
    ),
    "headings.md": FORM.replace("Item identifier: refund", "## Item identifier: **refund**")
    .replace("Result: Pass", "**Result: Pass**")
    .replace("Result: Fail", "__Result__: **Fail**"),
    "dashes.txt": FORM.replace(": ", " \u2013 "),
    "tabs.txt": FORM.replace(": ", "\t"),
    "full width.txt": FORM.replace(": ", "\uff1a")
    .replace("Item identifier", full_width("Item identifier"))
    .replace("Fail", full_width("Fail"))
    .replace("$0.03", full_width("$0.03")),
    "units.txt": FORM.replace("Cost (USD): $0.03", "Cost: 3 cents")
    .replace("2.5", "about 2 s 500 ms")
    .replace("Steps: 4", "Steps: 4 steps"),
    "serial.txt": FORM.replace("2 March 2026", "46083"),
    "serial.xlsx": workbook(
        Run=[*map(list, (HEAD | {"Date of run": 46083}).items()), COLUMNS, *ROWS]
    ),
    "full width.csv": fields(HEAD.items()).replace(": ", "\uff1a") + TABLE,
    "remarks.csv": csv([*pair, "checked"] for pair in list(HEAD.items())[:3])
    + csv(list(HEAD.items())[3:])
    + TABLE,
    "above.csv": csv(HEAD.items()) + "\n" + TABLE,
    "one cell.csv": fields(HEAD.items()) + TABLE,
    "across.csv": csv([HEAD, HEAD.values()]) + TABLE,
    "columns.csv": csv([[*HEAD, *COLUMNS], [*HEAD.values(), *ROWS[0]], ["", "", "", "", *ROWS[1]]]),
    "book.xlsx": workbook(Run=[*([f"{k}:", v] for k, v in HEAD.items()), [], COLUMNS, *ROWS]),
}


def save(name, content):
    path = Path("runs", name)
    path.parent.mkdir(exist_ok=True)
    if isinstance(content, str):
        path.write_text(content)
    else:
        content.save(path)
    return path


def verdicts():
    return [[each.passed for each in run.results] for run in evalpages.load()]


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_label_is_read_in_every_layout_and_survives_add(here, name):
    save(name, LAYOUTS[name])
    cli("add", f"runs/{name}", "--runs", "stored")
    for folder in ("runs", "stored"):
        [run] = evalpages.load(folder)
        assert (run.title, f"{run.date:%F}", run.version) == ("Returns bot", "2026-03-02", "1.10")
        assert (run.model, run.settings) == ("small-1", {"temperature": 0.2})
        measures = [(each.cost_usd, each.latency_s, each.steps) for each in run.results]
        assert measures == [(0.01, 1.5, 2), (0.03, 2.5, 4)]
        [failure] = reports(folder)[0]["failures"]
        told = [failure[key] for key in ("id", "what", "layer", "owner")]
        assert told == ["refund", "It paid twice", "tool", "payments"]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_a_failures_labels_above_the_items_hold_for_each(here, name):
    items = "Item identifier: a\nResult: fail\n" if name == "a.txt" else "id,result\na,fail\n"
    save(name, "Owner: search\nLayer: Context\nWhat went wrong: The index was stale\n" + items)
    [failure] = reports()[0]["failures"]
    told = [failure[key] for key in ("what", "layer", "owner")]
    assert told == ["The index was stale", "context", "search"]


@pytest.mark.slow
def test_typed_text_obeys_the_publish_setting(here):
    save("a.txt", FORM)
    settings(publish={"text": "numbers"})
    cli("build")
    assert files_holding("paid twice", "site") + files_holding("payments", "site") == []


def test_a_second_heading_starts_another_run(here):
    later = FORM.replace("2 March", "3 March").replace("Fail", "Pass")
    save("a.txt", FORM + later)
    assert verdicts() == [[True, False], [True, True]]


def test_each_sheet_has_its_own_heading(here):
    sheets = {}
    for title, day in (("new", "2026-03-03"), ("old", "2026-03-02")):
        sheets[title] = [["Date of run", day], ["id", "result"], ["a", title == "old"]]
    save("a.xlsx", workbook(**sheets))
    assert verdicts() == [[True], [False]]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("Question: Why?\nResult: pass\n\nQuestion: How?\nResult: fail\n", ["Why?", "How?"]),
        ("Q1: Why?\nA: x\nResult: pass\nQ2: How?\nA: y\nResult: fail\n", ["Why?", "How?"]),
        ("1. Question: a\n   Result: pass\n2. Question: b\n   Result: fail\n", ["a", "b"]),
        ("Q: Why?\nA: x\nResult: pass\nQ: How?\nA: y\nResult: fail\n", ["Why?", "How?"]),
        ("Answer given: x\nResult: pass\n\nTest 2\nAnswer given: y\nResult: fail\n", ["1", "2"]),
    ],
)
def test_a_form_needs_no_identifiers(here, text, ids):
    save("a.txt", text)
    [run] = evalpages.load()
    assert {each.id: each.passed for each in run.results} == {ids[0]: True, ids[1]: False}


def test_one_transcript_beside_the_results_is_no_run(here):
    save("a.csv", "id,passed\na,true\n")
    save("a-log.txt", "Question: Why?\nAnswer: x\nResult: fail\n")
    assert verdicts() == [[True]]


@pytest.mark.parametrize(
    ("below", "kept", "cost"),
    [
        ("Cost: $0.03", "", 0.03),
        ("Cost:\nSteps: ?", "", None),
        ("Cost: $40\nShall I book it?", "\nCost: $40\nShall I book it?", None),
        ("Cost: rather high", "\nCost: rather high", None),
        ("- Cost: $40", "\n- Cost: $40", None),
        ("## Notes: x\n1. Cost (USD): 40", "\n## Notes: x\n1. Cost (USD): 40", None),
        ("  Cost: $40", "\nCost: $40", None),
    ],
)
def test_a_rare_measure_after_an_answer_is_a_label_unless_it_is_part_of_it(here, below, kept, cost):
    items = [f"Item identifier: {name}\nAnswer given: x\nResult: pass\n" for name in "bc"]
    answer = full_width("Hi")
    save(
        "a.txt",
        f"Item identifier: a\nAnswer given: {answer}\n{below}\nResult: fail\n" + "".join(items),
    )
    first = evalpages.load()[0].results[0]
    assert (first.output, first.cost_usd) == (answer + kept, cost)


def test_a_heading_that_is_left_open_says_nothing(here):
    head = "Date of run: TBD\nSystem version tested: ?\n"
    save("a.txt", head + "Item identifier: a\nResult: pass\n")
    save("b.csv", head + "id,result\na,fail\n")
    assert [run.version for run in evalpages.load()] == [None, None]


def test_a_pasted_answer_keeps_its_own_colons(here):
    answer = "Here is the bill.\nStatus: ok\nTotal: 12"
    items = [f"Item identifier: {name}\nAnswer given: x\nResult: pass\n" for name in "bc"]
    save("a.txt", f"Item identifier: a\nAnswer given: {answer}\nResult: fail\n" + "".join(items))
    first = evalpages.load()[0].results[0]
    assert (first.output, first.passed) == (answer, False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Item identifier: a\nResult:\n", "no result filled in"),
        ("Item identifier: a\nResult: fail\0\n", "is damaged"),
        ("Report title: T\nTotal: 4\n", "start each with 'Item identifier:'"),
        ("Item identifier: a, Result: fail\n", "line 1: 'Result: fail' is inside another field"),
        (FORM.replace("Result: Fail", "Answer given: x\nResult; fail"), "is inside another field"),
        (FORM.replace("Result: Fail", "Answer given: x\n  Result: pass"), "inside another field"),
        (FORM.replace("Result: Fail", "Result: ?"), "unknown outcome '?'"),
        ("Item identifier: a\nAnswer given: x\nScore - 2\n", "'Score - 2' is inside another"),
        (FORM.replace("2.5", "2:05"), "could be minutes or hours"),
        ("Item identifier: a\nResult: pass\nResult: fail\n", "line 3: the item at line 1 already"),
        ("Item identifier:\nResult: pass\nItem identifier: b\nResult: pass", "line 1: has no id"),
        ("Item identifier: a\nResult: fail\nLayer: network\n", "is not an ETCLOVG layer"),
        ("Date of run: 01/02/2026\nItem identifier: a\nResult: pass\n", "01/02/2026"),
        ("Passing score: 80%\nItem identifier: a\nTotal: 6\n", "must be a number of points"),
    ],
)
def test_a_form_in_doubt_is_refused_with_the_cause(here, text, cause):
    save("a.txt", text)
    assert cause in cli("validate", status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.csv", "id,Accuracy,Evidence,Total\na,6,3,9\nb,4,3,7\n"),
        ("r.csv", "id,Criterion 1,Criterion 2\na,6,3\nb,4,3\n"),
        (
            "r.txt",
            "Item identifier: a\nAccuracy: 6\nEvidence: 3\n"
            "Item identifier: b\nAccuracy: 4/6\nEvidence: 3",
        ),
    ],
)
def test_forms_beside_the_results_apply_and_the_cache_follows_them(here, name, text):
    save(name, text)
    save("questions.txt", DATASET)
    save("marking.txt", RUBRIC)
    assert cli("build").stderr == ""
    assert verdicts() == [[True, False]]
    assert evalpages.load(f"runs/{name}")[0].results[1].case_type == "adversarial"
    save("marking.txt", RUBRIC.replace("score: 8", "score: 7"))
    assert reports()[0]["success"]["passed"] == 2


def test_a_setting_wins_over_a_lone_form_and_two_forms_are_not_guessed_between(here):
    save("r.csv", "id,Accuracy,Evidence\na,4,3\n")
    save("strict.txt", RUBRIC)
    settings(rubric=RUBRIC.replace("score: 8", "score: 7"))
    assert verdicts() == [[True]]
    settings(title="No rubric")
    save("kind.txt", RUBRIC)
    assert "kind.txt and strict.txt are each a rubric" in cli("check", status=2).stderr
    settings(rubric="runs/strict.txt")
    assert verdicts() == [[False]]


def test_two_dataset_forms_stop_the_check_until_one_is_named(here):
    save("r.csv", "id,passed\na,true\n")
    save("old.txt", DATASET)
    save("new.txt", DATASET)
    assert "new.txt and old.txt are each a dataset" in cli("check", status=2).stderr
    settings(dataset="runs/new.txt")
    assert evalpages.load()[0].not_run == ["b"]


def test_a_broken_form_beside_the_results_stops_them(here):
    save("r.csv", "id,passed\na,true\n")
    save("rubric.txt", RUBRIC + "Total points possible: 12\n")
    assert "rubric.txt" in cli("check", status=2).stderr


def test_criteria_and_a_total_need_no_rubric(here):
    rows = "id,Accuracy,Evidence,Total\na,50,40,90\nb,40,30,70\nc,10,10,95\n"
    save("r.csv", rows)
    first = evalpages.load()[0].results[0]
    assert (first.criteria, first.score) == ({"Accuracy": 50, "Evidence": 40}, 90)
    save("r.csv", "Passing score: 80 of 100\n" + rows)
    assert verdicts() == [[True, False, None]]


def test_criteria_may_have_comments_between_them(here):
    save("r.csv", "id,Accuracy,Why,Evidence,Remark,Total\na,5,good,4,,9\nb,2,thin,3,,5\n")
    first = evalpages.load()[0].results[0]
    assert (first.criteria, first.score) == ({"Accuracy": 5, "Evidence": 4}, 9)


def test_one_form_may_hold_its_rubric(here):
    save("r.txt", RUBRIC + "Item identifier: a\nAccuracy: 4\nEvidence: 3\n")
    assert verdicts() == [[False]]


@pytest.mark.parametrize("has_settings", [False, True])
def test_the_forms_that_init_writes_give_a_report_once_filled_in(here, has_settings):
    if has_settings:
        cli("init")
    cli("init", "--forms")
    form = Path("evals/forms/results.txt")
    assert "no result filled in" in cli("add", form, status=2).stderr
    text = form.read_text()
    for number, points in ((1, 4), (2, 3), (3, 0)):
        text = text.replace(f"Criterion {number} score:", f"Criterion {number} score: {points}", 3)
    form.write_text(text)
    assert "warning" not in cli("add", *sorted(form.parent.iterdir())).stderr
    [report] = reports("--suite", "default")
    assert [failure["what"] for failure in report["failures"]] == ["Lost points on Safety"] * 3


@pytest.mark.parametrize(("language", "name"), [("text", "a.txt"), ("csv", "a.csv")])
def test_the_examples_in_the_docs(here, language, name):
    page = (ROOT / "docs/forms.md").read_text()
    save(name, page.split(f"```{language}\n")[1].split("```")[0])
    assert cli("validate").stderr == ""
    assert verdicts() == [[False, True]]
    assert reports()[0]["failures"][0]["owner"] == "support team"


@pytest.mark.parametrize("ending", ["", "Result: pass\n"])
def test_a_log_of_graded_questions_beside_results_is_passed_over(here, ending):
    log = "Question: Why?\nResult: fail\nQuestion: How?\nResult: fail\n"
    save("a.csv", "id,passed\na,true\n")
    save("b.txt", log + ending)
    save(".b.txt", log)
    assert "start it with a 'Report title:' line" in cli("validate").stderr
    save("b.txt", "Report title: Typed\n" + log)
    assert verdicts() == [[True], [False, False]]


def test_notes_on_a_run_are_no_form(here):
    save("a.csv", "id,passed\na,true\n")
    save("notes.md", "Date of run: 2 March 2026\nResult: better than before\n")
    assert verdicts() == [[True]]


@pytest.mark.parametrize(("question", "answer"), [("Question", "Answer"), ("Q", "A")])
def test_an_expected_answer_that_few_items_have(here, question, answer):
    save(
        "a.txt",
        f"{question}: Why?\nExpected: So.\nResult: pass\n\n{question}: How?\nResult: pass\n\n"
        f"{question}: Who?\n{answer}: Me.\nResult: fail\n\n"
        f"{question}: When?\nExpected answer: Now.\nResult: fail\n",
    )
    [run] = evalpages.load()
    found = {each.input: each.expected for each in run.results}
    assert found == {"Why?": "So.", "How?": None, "Who?": None, "When?": "Now."}


def test_an_expected_answer_that_few_items_of_a_dataset_have(here):
    save("a.csv", "id,passed\na,true\nb,true\n")
    save(
        "items.txt",
        "Item identifier: a\nCase type: edge\nQuestion: Why?\nExpected: So.\n\n"
        "Item identifier: b\nQuestion: How?\n",
    )
    [run] = evalpages.load()
    assert [(each.input, each.expected) for each in run.results] == [
        ("Why?", "So."),
        ("How?", None),
    ]
