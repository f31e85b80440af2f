"""`evalpages review`, and `add` taking the sheet back."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest
import yaml
from histories import run
from sites import cli, files_of, reports, settings

from evalpages.loading.project import Project
from evalpages.model.withheld import hidden_id

pytestmark = pytest.mark.usefixtures("here")

RESAVED = Path(__file__).parent / "review_sheets"  # by LibreOffice 7.4, from the run of `store`
RUN = "2026-03-02"
REVIEW = Path(f"runs/{RUN}.review.yml")
IDS = ["refund", "007", "1.10", "1.1", "=1+1", "no", "café"]
VERDICTS = {"refund": "pass", "007": "pass", "1.10": "fail", "=1+1": "fail", "no": "pass"}
MEANT = {item: word == "pass" for item, word in VERDICTS.items()}


def store(output="=2+2; oui,\n“sûr”"):
    rows = []
    for number, item in enumerate(IDS):
        rows.append({"id": item, "input": f"Q{number}?", "output": output, "passed": number > 1})
    Path("runs").mkdir(exist_ok=True)
    Path("runs/0.json").write_text(json.dumps(run(0, rows, id=RUN)))


def rows_of(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write(name, rows, delimiter=",", title=""):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        file.write(title)
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return name


def filled(verdicts, name="s.csv", note="", **form):
    Path(name).unlink(missing_ok=True)
    cli("review", "latest", "-o", name)
    rows = rows_of(name)
    for row in rows:
        item = row["id"].lstrip("'")
        if item in verdicts:
            row.update(your_verdict=verdicts[item], your_note=note)
    return write(name, rows, **form)


def review():
    (digest,) = Project().read().runs
    return digest.review


def verdicts():
    return {item: note.passed for item, note in review().items.items()}


@pytest.fixture(autouse=True)
def _stored(here):
    store()


@pytest.mark.parametrize("form", [{}, {"delimiter": ";"}, {"title": "March, by Ann\r\n\r\n"}])
def test_a_sheet_becomes_verdicts_with_the_fingerprint_of_their_answers(form):
    assert "Added 5 verdicts" in cli("add", filled(VERDICTS, note="no", **form)).stdout
    assert verdicts() == MEANT
    note = review().items["refund"]
    assert (note.answer, note.note) == (f"a{Project().read().runs[0].answer('refund'):08x}", "no")
    before = files_of("runs")
    assert "Already stored 5" in cli("add", "s.csv").stdout
    assert files_of("runs") == before


@pytest.mark.parametrize("name", ["resaved.xlsx", "resaved.csv"])
def test_a_sheet_saved_again_by_libreoffice_gives_the_same(name):
    cli("add", RESAVED / name)
    assert verdicts() == MEANT


@pytest.mark.parametrize(("yes", "no"), [(" Passed.", "FAIL"), ("TRUE", "0"), ("✔️", "bad")])
def test_other_spellings(yes, no):
    cli("add", filled({"refund": yes, "007": no, "no": "-"}))
    assert verdicts() == {"refund": True, "007": False}


@pytest.mark.parametrize("day", ["3/2/26", "02.03.2026", "2026-03-02T00:00:00", "2 Mar 2026"])
def test_a_run_id_that_a_spreadsheet_saved_as_a_date(day):
    cli("add", write("s.csv", [row | {"run": day} for row in rows_of(filled(VERDICTS))]))
    assert verdicts() == MEANT


def test_a_date_that_fits_two_runs_is_refused():
    write("s.csv", [row | {"run": "3/2/26"} for row in rows_of(filled(VERDICTS))])
    Path("runs/1.json").write_text(json.dumps(run(1, "PF", id="2026-02-03")))
    assert "names no single stored run" in cli("add", "s.csv", status=2).stderr


def test_the_rate_changes_and_a_new_sheet_still_shows_the_grader():
    cli("add", filled({"refund": "pass", "007": "pass"}))
    assert Project().read().runs[0].attempts == ("P",) * len(IDS)
    cli("review", RUN, "-o", "again.csv", "--failures")
    assert [row["grader_outcome"] for row in rows_of("again.csv")] == ["failed", "failed"]


def test_text_stays_text_and_secrets_are_masked():
    secret = "sk-ant-api03-" + "aB3xK9mQ" * 6
    store(f"=cmd() \x07 {secret} " + "long " * 9000)
    cli("review", RUN)
    cells = [cell for row in openpyxl.load_workbook("review.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if cell.value} == {"s"}
    assert not any(secret in cell.value or len(cell.value) > 32_000 for cell in cells if cell.value)
    cli("add", filled({"no": "pass"}, note=secret))
    assert rows_of("s.csv")[0]["answer"].startswith("'=cmd()")
    assert secret not in REVIEW.read_text()


def test_every_bad_row_is_named_and_nothing_is_stored():
    store("one line")
    rows = sorted(rows_of(filled(VERDICTS)), key=lambda row: row["input"])
    rows[0]["id"] = "refunds"
    rows[1]["your_verdict"] = "agree"
    rows[2]["answer_code"] = "a00000001"
    rows[4]["run"] = "other"
    errors = cli("add", write("s.csv", rows), status=2).stderr
    assert f"line 2: {RUN} has no item 'refunds'; did you mean 'refund'?" in errors
    assert "line 3: your_verdict is 'agree'" in errors
    assert "line 4: the answer to '1.10' has changed" in errors
    assert "line 6: no stored run has the id 'other'" in errors
    assert not REVIEW.exists()


def test_what_the_review_holds_is_kept():
    REVIEW.write_text(
        "# seen\nwhy: fine\nitems:\n  007: &same {owner: billing}\n  refund: *same\n"
        "  1.10:\n    note: ask Ann  # soon\n"
    )
    cli("add", filled({"007": "pass", "1.10": "fail"}))
    items = review().items
    assert verdicts() == {"007": True, "refund": None, "1.10": False}
    assert (items["007"].owner, items["refund"].owner) == ("billing", "billing")
    assert (items["1.10"].note, review().why) == ("ask Ann", "fine")
    assert "# seen" in REVIEW.read_text()
    assert "# soon" in REVIEW.read_text()


@pytest.mark.parametrize("names", [([], []), (["--by", "Ann"], ["--by", "Bo"])])
def test_two_who_disagree_are_both_kept_until_it_is_settled(names):
    cli("add", filled({"refund": "pass"}, "a.csv", "fine"), *names[0])
    said = cli("add", filled({"refund": "fail"}, "b.csv", "rude"), *names[1]).stdout
    assert "People disagree on refund" in said
    note = review().items["refund"]
    assert note.passed is None
    assert [(each.passed, each.note) for each in note.opinions] == [(True, "fine"), (False, "rude")]
    cli("add", "a.csv", "--settle", *names[0])
    cli("add", "b.csv", *names[1])
    assert verdicts() == {"refund": True}


def test_a_named_person_changes_their_own_verdict_and_no_other():
    for by, word in [("Ann", "fail"), ("ann", "pass")]:
        cli("add", filled({"refund": word}), "--by", by)
    assert verdicts() == {"refund": True}
    for by, word in [("Bo", "pass"), ("Bo", "fail")]:
        cli("add", filled({"refund": word}), "--by", by)
    assert verdicts() == {"refund": None}


def test_a_sample_is_recorded_once_it_is_whole():
    cli("review", RUN, "-o", "s.csv", "--sample", 3)
    rows = [row | {"your_verdict": "pass"} for row in rows_of("s.csv")]
    assert "2 verdicts for the 3 at random" in cli("add", write("s.csv", rows[:2])).stderr
    assert review().sample == []
    cli("add", write("s.csv", rows))
    assert sorted(review().sample) == sorted(row["id"].lstrip("'") for row in rows)


def test_failures_are_no_random_sample():
    cli("review", RUN, "-o", "s.csv", "--failures", "--sample", 5)
    rows = rows_of("s.csv")
    assert {row["id"] for row in rows} == {"refund", "'007"}
    assert "sample" not in rows[0]


@pytest.mark.parametrize("name", ["runs/s.csv", "runs/s.xlsx"])
def test_a_sheet_in_the_runs_folder_is_no_run_and_is_not_overwritten(name):
    before = reports("--all")
    cli("review", RUN, "-o", name)
    assert reports("--all") == before
    assert "is a review sheet" in cli("validate").stderr
    assert "already there" in cli("review", RUN, "-o", name, status=2).stderr
    assert "no row has a verdict" in cli("add", name, status=2).stderr


def test_withheld_text_can_be_marked_and_hidden_ids_outlast_the_setting():
    question = "What does my doctor say about the scan?"
    row = {"id": question, "input": question, "output": "All clear", "passed": False}
    Path("runs/0.json").write_text(json.dumps(run(0, [row], id=RUN)))
    settings(publish={"text": "numbers"})
    cli("review", RUN, "-o", "s.csv")
    (row,) = rows_of("s.csv")
    assert (row["id"], row["answer"]) == (hidden_id(question), "All clear")
    cli("add", write("s.csv", [row | {"your_verdict": "pass"}]))
    assert list(yaml.safe_load(REVIEW.read_text())["items"]) == [hidden_id(question)]
    settings()
    assert verdicts() == {question: True}


def test_a_run_of_preferences_gets_no_sheet():
    rows = [{"id": "q", "preference": {"winner": "a"}}]
    Path("runs/0.json").write_text(json.dumps(run(0, rows)))
    assert "compares pairs of answers" in cli("review", "r0", status=2).stderr


def test_an_agent_s_answer_comes_before_its_calls():
    trace = [{"role": "assistant", "tool": "refund", "arguments": {"sum": 5}}]
    rows = [{"id": "q", "output": "Done.", "trace": trace, "passed": True}]
    Path("runs/0.json").write_text(json.dumps(run(0, rows)))
    cli("review", "r0", "-o", "s.csv")
    (row,) = rows_of("s.csv")
    assert row["answer"] == 'Done.\n\nBefore this answer:\n[called refund {"sum": 5}]'
