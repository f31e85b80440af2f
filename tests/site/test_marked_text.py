"""With `text: numbers`, a marker in every column and field of every kind of file goes nowhere."""

import csv
import json
import random
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from click.testing import CliRunner
from histories import ROOT, results, run, write_runs
from sites import everything_in, files_holding, reports, settings

import evalpages
from evalpages.cli.main import main
from evalpages.model.withheld import hidden_id

pytestmark = pytest.mark.slow

FIXTURES = ROOT / "tests/fixtures"
# The marker names its field, so that a failure says where the leak began.
MARKER = re.compile(r"zq([a-z0-9]+?)qz")


# The phrases that name a suite or a run, and so are published.
RUN_NAMES = {"junit": "name", "promptfoo": "description", "native": "title"}
TEXTLESS = {"swe-bench", "mt-bench"}


def marker(field):
    return f"zq{re.sub('[^a-z0-9]', '', str(field).lower())}qz"


def said(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False).output


def leaks():
    """By field, the first place at which its marker is published, cached or printed."""
    places = {"build": said("build", "--keep-going")}
    commands = ["validate", "check --fail-on investigate", "accept latest --why Known"]
    forms = ("text", "markdown", "json", "jsonl", "junit", "html")
    commands += [f"report --all --format {form}" for form in forms]
    for command in commands:
        places[command] = said(*command.split())
    for folder in Path().iterdir():
        if folder.is_dir() and folder.name not in ("runs", "new"):
            for name, content in everything_in(folder):
                places[f"{folder}/{name}"] = content.decode(errors="replace")
    assert any(place.startswith(".cache") for place in places), list(places)[:12]
    places["add"] = said("add", "runs", "--runs", "stored")
    found = {}
    for place, text in places.items():
        for match in MARKER.finditer(text.lower()):
            found.setdefault(match[1], f"{place}: {text[max(match.start() - 80, 0) : match.end()]}")
    return found


def marked(value, field, texts):
    """The value with a marker in each phrase, and in each word that is an item's text."""
    if isinstance(value, dict):
        return {key: marked(entry, key, texts) for key, entry in value.items()}
    if isinstance(value, list):
        return [marked(entry, field, texts) for entry in value]
    if not isinstance(value, str):
        return value
    if value.startswith(("{", "[")):  # data inside a cell
        return re.sub(r"(?<=[a-z]) (?=[a-z])", f" {marker(field)} ", value)
    if re.search("[A-Za-z]{2} [A-Za-z]", value) or value in texts:
        return f"{marker(field)} {value}"
    return value


def mark_file(path, texts):
    if path.suffix == ".json":
        path.write_text(json.dumps(marked(json.loads(path.read_text()), "top", texts)))
    elif path.suffix == ".jsonl":
        rows = [json.loads(line) for line in path.read_text().splitlines() if line]
        path.write_text("\n".join(map(json.dumps, marked(rows, "top", texts))))
    elif path.suffix == ".yml":
        path.write_text(re.sub(r"\b(input|output|reason): ", r"\1: zq\1qz ", path.read_text()))
    elif path.suffix == ".csv":
        with path.open(newline="") as file:
            rows = list(csv.DictReader(file))
        write_table(path, marked(rows, "top", texts))
    elif path.suffix == ".xml":
        tree = ElementTree.parse(path)
        for element in tree.iter():
            element.attrib = marked(element.attrib, element.tag, texts)
            element.text = marked(element.text, element.tag, texts)
        tree.write(path)


def write_table(path, rows):
    with Path(path).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize("tool", sorted(path.name for path in FIXTURES.iterdir() if path.is_dir()))
def test_no_text_of_a_tools_file_is_published(here, tool):
    shutil.copytree(FIXTURES / tool, "runs")
    texts = set()
    for loaded in evalpages.load("runs"):
        for result in loaded.results:
            texts.update((result.input, result.expected, result.output))
    texts = {text for text in texts if text and len(text) > 2 and text.isalpha()}
    for path in Path("runs").rglob("*.*"):
        mark_file(path, texts)
    settings(publish={"text": "numbers"})
    found = leaks()
    found.pop(RUN_NAMES.get(tool), None)
    assert "no problems" in said("validate")
    assert MARKER.search(repr(evalpages.load("runs"))) or tool in TEXTLESS
    assert not found, json.dumps(found)


def phrase(column, number):
    """A short text, or one too long for an id, with its marker at any place in it."""
    chance = random.Random(f"{column} {number}")
    words = chance.choices(["is", "the", "loan", "of", "Ana", "due"], k=chance.choice([1, 4, 30]))
    words.insert(chance.randrange(min(len(words), 5) + 1), f"{marker(column)}{number}")
    return " ".join(words)


def rows_of(columns, day=0):
    """Six rows. `id` recurs, so that ids are built from several columns."""
    rows = []
    for number in range(6):
        row = {}
        for column in columns.split():
            row[column] = phrase(column, number % 2 if column == "id" else number)
        if "category" in row:
            row["category"] = f"kind {number % 3}"  # a tag, and so published
        rows.append(row | {"passed": number > 2 * day})
    return rows


def write_rows(path, shape, rows):
    first = next(iter(rows[0]))
    if shape == "csv":
        write_table(f"{path}.csv", rows)
    elif shape == "jsonl":
        Path(f"{path}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    elif shape == "yaml":
        Path(f"{path}.yml").write_text(yaml.safe_dump(rows))
    else:
        data = {
            "nested": {"about": phrase("about", 0), "report": {"cases": rows}},
            "columns": {column: [row[column] for row in rows] for column in rows[0]},
            "keyed": {row[first]: {key: row[key] for key in list(row)[1:]} for row in rows},
        }
        Path(f"{path}.json").write_text(json.dumps(data[shape]))


TEXT_COLUMNS = "question answer expected reason context notes comment group system_prompt other"
LAYOUTS = [
    *("task answer", "name answer", "test_case answer", "scenario response", "prompt output"),
    *("id question", "id category question", "category question", f"id {TEXT_COLUMNS}"),
    *("description title summary"),
]
SHAPES = ["jsonl", "yaml", "nested", "columns", "keyed"]


@pytest.mark.parametrize(
    ("shape", "columns"),
    [("csv", layout) for layout in LAYOUTS] + [(shape, f"task {TEXT_COLUMNS}") for shape in SHAPES],
)
def test_no_cell_of_a_table_is_published(here, shape, columns):
    Path("runs").mkdir()
    for day in range(2):
        write_rows(f"runs/2026-03-0{day + 1}", shape, rows_of(columns, day))
    settings(publish={"text": "numbers"})
    found = leaks()
    assert "2 runs, no problems" in said("validate")
    assert not found, json.dumps(found)


@pytest.mark.parametrize("column", ["prompt", "system_prompt", "persona", "instructions", "other"])
@pytest.mark.parametrize("is_stored", [False, True])
def test_a_text_that_splits_a_table_does_not_name_its_variants(here, column, is_stored):
    rows = []
    for number in range(2):
        rows += [row | {column: f"{marker(column)} says {number}"} for row in rows_of("question")]
    Path("new").mkdir()
    write_table("new/2026-03-01.csv", rows)
    settings(publish={"text": "numbers"})
    if is_stored:
        assert not MARKER.search(said("add", "new"))
    else:
        Path("new").rename("runs")
    found = leaks()
    assert "no problems" in said("validate")
    assert not found, json.dumps(found)


def test_no_line_of_a_form_is_published(here):
    Path("runs").mkdir()
    labels = "Item identifier|Answer given|What went wrong|Test input|Golden reference answer"
    labels += "|What this tests|Pass condition|Notes|Task being graded|Criterion . description"
    labels += "|Judge instructions|Criterion list|Material supplied.*|Output format requested"
    for form in ("results", "dataset", "rubric", "judge"):
        text = (ROOT / f"src/evalpages/cli/starter_files/{form}.txt").read_text()
        text = re.sub(r"(?s)Item identifier:\n.*|Criterion 4 .*?\n\n", "", text).replace(
            "Result:", "Result: fail"
        )
        text = re.sub(
            rf"(?m)^({labels}):", lambda line: f"{line[0]} the {marker(line[1])} of", text
        )
        Path(f"runs/{form}.txt").write_text(text)
    assert marker("Test input") in repr(evalpages.load("runs"))
    settings(publish={"text": "numbers"})
    found = leaks()
    assert not found, json.dumps(found)


@pytest.mark.parametrize("level", ["failures", "numbers"])
def test_hidden_items_pair_and_answer_to_the_ids_that_their_files_give(here, level):
    names = [f"Is zq{name}qz due?" for name in ("broke", "excused", "known", "fine")]
    broke, excused, known, fine = names
    Path("runs").mkdir()
    for day, verdicts in ((1, "1001"), (2, "0001")):
        rows = [{"task": name, "passed": mark} for name, mark in zip(names, verdicts, strict=True)]
        write_table(f"runs/2026-03-0{day}.csv", rows)
    write_table("dataset.csv", [{"id": name, "input": "zqinputqz"} for name in names])
    notes = {broke: {"layer": "tool"}, fine: {"what_went_wrong": "zqnoteqz"}}
    if level == "numbers":
        notes[broke]["what_went_wrong"] = "zqnoteqz"
    Path("runs/2026-03-02.review.yml").write_text(yaml.safe_dump({"items": notes}))
    Path("runs/known-issues.yml").write_text(yaml.safe_dump([{"title": "Old", "items": [known]}]))
    named = {"must_pass": [broke, excused], "accepted_failures": [excused], "critical": [fine]}
    settings(dataset="dataset.csv", **named)
    [whole] = reports()
    settings(dataset="dataset.csv", publish={"text": level}, **named)
    [withheld] = reports()
    assert "must_pass" in withheld["decision"]["rules"]
    assert withheld["decision"]["rules"] == whole["decision"]["rules"]
    assert withheld["comparison"]["broke"] == [hidden_id(broke)]
    assert "warning" not in said("validate")
    assert set(leaks()) <= ({"input"} if level == "failures" else set())


def test_only_an_image_goes_out_beside_withheld_text(here):
    Path("runs").mkdir()
    Path("runs/zqnameqz.log").write_text("zqlogqz")
    Path("runs/zqnameqz.pdf").write_text("%PDF-1.4 zqpdfqz")
    files = [{"path": f"zqnameqz.{ending}"} for ending in ("log", "pdf")]
    write_runs(here / "runs", run(0, results("F", attachments=files)))
    settings(publish={"text": "numbers", "attachments": "all"})
    found = leaks()
    assert not found, json.dumps(found)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,passed\na,true\nb,false\nc,zqverdictqz it\'s "so"\n'),
        ("a.csv", "id,passed,cost_usd,latency_s\na,true,1,1\nb,false,zqcostqz,zqtimeqz\n"),
        ("a.csv", "id,passed,date,case_type,layer\na,true,zqdateqz,zqtypeqz,zqlayerqz\n"),
        ("a.json", '{"Is zqkeyqz due?": {"passed": "zqwordqz"}, "b c": {"passed": true}}'),
        ("a.json", '{"format": "evalpages/1", "results": [{"id": "a", "passed": ["zqlistqz"]}]}'),
        (
            "a.json",
            '{"format": "evalpages/1", "results": [{"id": "zq idqz zqidqz", "score": "x"}]}',
        ),
        ("a.json", '[{"id": "a", "input": "zqcutqz'),
        ("a.jsonl", '{"id": "a", "passed": true}\nzqlineqz is not JSON\n{"id": "b"}'),
        ("a.yml", "results:\n- id: a\n  input: zqyamlqz: b: c\n  passed: true\n"),
        ("a.yml", "results:\n- id: a\n  input: *zqaliasqz\n  output: !zqtagqz x\n"),
        ("a.yml", "Is zqtwiceqz due: true\nIs zqtwiceqz due: false\n"),
        ("a.xml", "<testsuite><testcase name='a zqnameqz' time='zqtimeqz'/></testsuite>"),
        ("dataset.csv", "id,input\nIs zqtwiceqz due,a\nIs zqtwiceqz due,b\n"),
        ("dataset.csv", "id,input,case_type\nIs zqunrunqz due,zqinputqz,zqtypeqz\n"),
        ("2026-03-01.review.yml", "items:\n  Is zqgoneqz due: {layer: zqlayerqz}\n"),
        ("2026-03-01.review.yml", "items:\n  Is zqgoneqz due: {layer: tool}\n"),
    ],
)
def test_no_message_about_a_bad_file_quotes_it(here, name, content):
    Path("runs").mkdir()
    Path("runs/2026-03-01.csv").write_text("id,passed\na,true\n")
    Path("runs", name).write_text(content)
    settings(publish={"text": "numbers"})
    found = leaks()
    assert not found, json.dumps(found)


def test_no_message_about_the_dataset_in_the_settings_quotes_it(here):
    Path("items.csv").write_text("id,input\nIs zqtwiceqz due,a\nIs zqtwiceqz due,b\n")
    settings(dataset="items.csv", publish={"text": "numbers"})
    message = said("validate")
    assert "error: items.csv" in message
    assert not MARKER.search(message)


def test_a_tag_that_is_a_sentence_is_hidden_and_settings_still_name_it(here):
    topic = "Should zqtopicqz be told of her diagnosis?"
    rows = [{"id": "a", "passed": False, "tags": [topic, "health"]}, {"id": "b", "passed": True}]
    write_runs(Path("runs"), run(0, rows))
    settings(publish={"text": "numbers"}, must_pass=[topic.upper()])
    checked = CliRunner().invoke(main, ["check"])
    assert (checked.exit_code, "must_pass" in checked.output) == (1, True)
    evalpages.build()
    assert files_holding("health", Path("site"))
    assert not files_holding("zqtopicqz", Path("site"))
    assert not MARKER.search(checked.output)


@pytest.mark.parametrize("level", ["failures", "numbers"])
@pytest.mark.parametrize("sides", ["model", "system"])
def test_no_text_of_a_preference_is_published(here, level, sides):
    names = {
        "model": ("new", "old"),
        "system": ("Be zqsideqz as the new one", "Be zqsideqz as the old one"),
    }
    rows = []
    for number in range(12):
        row = {
            column: phrase(column, number)
            for column in ("question", "answer_a", "answer_b", "rationale", "other")
        }
        row |= dict(zip((f"{sides}_a", f"{sides}_b"), names[sides], strict=True))
        rows.append(row | {"winner": "b"})
    if level == "numbers":
        rows[0]["winner"] = "zqwinnerqz, I think"
    Path("runs").mkdir()
    write_table("runs/2026-03-01.csv", rows)
    for stated, outcome in ((names[sides][0], "ship"), (None, "fix_first")):
        settings(publish={"text": level}, baseline=stated)
        assert reports()[0]["decision"]["outcome"] == outcome
    found = leaks()
    assert not found, json.dumps(found)
