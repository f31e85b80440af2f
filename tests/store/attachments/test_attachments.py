"""Attached files, from a run's file to the site."""

import base64
import json
import random
import shutil
from pathlib import Path

import pytest
from histories import results, run, write_runs
from pictures import bare, data_uri, png
from sites import Parsed, cli, files_holding, files_of, settings

import evalpages
from evalpages.masking.masker import Masker
from evalpages.model import limits
from evalpages.model.settings import Redact

pytestmark = pytest.mark.slow

SHOT = png()
KEY = "sk-ant-api03-" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7" * 3
PAGE = "site/items/default/item_0.html"


def published():
    return sorted(files_of("site/attachments").values())


def attach(files, folder="runs", outcome="F", number=0):
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content)
    rows = results(outcome, attachments=[{"path": name} for name in files])
    write_runs(Path(folder), run(number, rows))


def test_a_screenshot_of_ten_runs_is_stored_and_published_once(here):
    for number in range(10):
        attach({f"shots/{number}.png": SHOT}, "out", number=number)
    cli("add", "out")
    shutil.rmtree("out")
    assert list(files_of("runs/_attachments").values()) == [SHOT]
    assert "warning" not in cli("build").output
    assert list(files_of("site").values()).count(SHOT) == 1
    assert not files_holding(bare(SHOT)[300:360], "site")
    (source,) = [tag["src"] for name, tag in Parsed(PAGE).tags if tag.get("alt") == "9.png"]
    assert (Path(PAGE).parent / source).read_bytes() == SHOT

    settings(publish={"text": "numbers"})
    cli("build")
    assert SHOT not in files_of("site").values()
    assert SHOT not in files_of(".cache").values()
    assert not files_holding("9.png", "site")


@pytest.mark.parametrize(
    ("publish", "expected"),
    [
        ({}, "PFT"),
        ({"text": "failures"}, "FT"),
        ({"attachments": "failures"}, "FT"),
        ({"attachments": "none"}, ""),
        ({"traces": 0}, "PF"),
        ({"text": "numbers", "attachments": "failures"}, "F"),
    ],
)
def test_the_publish_settings_choose_the_files(here, publish, expected):
    images = {letter: png(4, ord(letter)) for letter in "PFT"}
    files = {letter: [{"data": data_uri(image)}] for letter, image in images.items()}
    passing = {"id": "a", "passed": True, "attachments": files["P"]}
    failing = {"id": "b", "passed": False, "attachments": files["F"]}
    failing["trace"] = [{"tool": "look", "attachments": files["T"]}]
    write_runs(here / "runs", run(0, [passing, failing]))
    settings(publish=publish)
    cli("build")
    assert published() == sorted(images[letter] for letter in expected)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_text_is_masked_before_it_is_stored_whatever_its_name(here, encoding):
    attach({"log.png": f"Le café a utilisé la clé {KEY} hier".encode(encoding)}, "out")
    cli("add", "out")
    cli("build")
    expected = ["Le café a utilisé la clé [masked] hier".encode()]
    assert published() == list(files_of("runs/_attachments").values()) == expected


def test_svg_and_html_are_served_as_plain_text(here):
    attach({"a.svg": b'<svg onload="alert(1)"/>', "b.html": b"<script>alert(1)</script>"})
    cli("build")
    assert [Path(name).suffix for name in files_of("site/attachments")] == [".txt", ".txt"]
    downloads = [tag["download"] for _, tag in Parsed(PAGE).tags if "data-file" in tag]
    assert downloads == ["a.svg", "b.html"]


def test_other_files_survive_add_and_are_published_only_when_asked_for(here):
    files = {"a.pdf": b"%PDF-1.4 all in ASCII", "b.dat": b"\0\1\2\3\xff" * 9}
    attach(files, "out")
    cli("add", "out")
    cli("build")
    assert published() == []
    assert "a.pdf cannot be checked for secrets" in Parsed(PAGE).text
    settings(publish={"attachments": "all"})
    cli("build")
    assert published() == sorted(files.values())


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("../private.txt", "is outside the run's folder"),
        ("..\\private.txt", "is outside the run's folder"),
        ("{here}/private.txt", "is outside the run's folder"),
        ("link.txt", "is outside the run's folder"),
        (".env", "is a hidden file"),
        ("gone.png", "was not found"),
        ("huge.png", "is larger than the limit of 25 MB"),
    ],
)
def test_a_file_is_refused_by_name(here, path, cause):
    path = path.format(here=here)
    write_runs(here / "out", run(0, results("F", attachments=[{"path": path}])))
    Path("private.txt").write_text("marker-private")
    Path("out/.env").write_text("marker-private")
    Path("out/link.txt").symlink_to(here / "private.txt")
    with Path("out/huge.png").open("wb") as file:
        file.truncate(limits.ATTACHMENT_BYTES + 1)
    message = f"{path!r} of item 'item_0' {cause}"
    assert message in cli("add", *Path("out").glob("*.json"), status=2).output
    assert files_of("runs") == {}
    settings(runs="out", ignore=["link.txt"])
    assert message in cli("build").output
    assert cause in Parsed(PAGE).text
    assert not files_holding("marker-private", "site")


def test_a_remote_image_is_a_link_and_no_other_address_is(here):
    files = [{"url": "https://example.org/a.png"}, {"name": "b", "url": "javascript:alert(1)"}]
    write_runs(here / "runs", run(0, results("F", attachments=files)))
    cli("build")
    holders = [name for name, tag in Parsed(PAGE).tags if files[0]["url"] in tag.values()]
    assert holders == ["a"]
    assert not files_holding("javascript:alert", "site")


def test_an_attached_file_is_no_run(here):
    attach({"state[1].json": b'{"cart": []}', "table.csv": b"id,passed\na,true\n"})
    assert "Built 1 run" in cli("build").output
    assert len(published()) == 2


def test_the_cache_sees_a_file_that_changes_goes_or_comes_back(here):
    attach({"a.png": SHOT})
    cli("build")
    Path("runs/a.png").write_bytes(png(seed=1))
    cli("build")
    assert published() == [png(seed=1)]
    Path("runs/a.png").unlink()
    cli("build")
    assert published() == []
    Path("runs/a.png").write_bytes(SHOT)
    cli("build")
    for entry in Path(".cache").rglob("*.png.entry"):
        entry.write_bytes(b"damaged")
    cli("build")
    assert published() == [SHOT]


def test_a_linked_run_finds_its_files_beside_itself(here):
    attach({"shots/a.png": SHOT}, "committed")
    Path("runs").mkdir()
    for path in Path("committed").iterdir():
        Path("runs", path.name).symlink_to(path.resolve())
    cli("build")
    assert published() == [SHOT]


@pytest.mark.parametrize("write", [bare, data_uri, lambda png: base64.encodebytes(png).decode()])
def test_base64_in_a_text_becomes_the_image_and_no_secret(here, write):
    trace = [{"tool": "see", "arguments": {"image": write(SHOT)}}]
    rows = results("F", input=f"What is this? {write(SHOT).strip()} Be brief.", trace=trace)
    write_runs(here / "runs", run(0, rows))
    assert "Masked" not in cli("build").output
    assert "What is this? [image] Be brief." in Parsed(PAGE).text
    assert published() == [SHOT]


def test_masking_spares_an_image_and_not_the_key_beside_it():
    masker = Masker(Redact())
    for seed in range(20):
        image = data_uri(png(60, seed))
        assert masker.text(f"{image} {KEY}") == f"{image} [masked]"


def test_a_secret_that_is_a_file_is_masked_and_not_attached(here, monkeypatch):
    store, other = (bare(b"PK\3\4" + random.Random(seed).randbytes(99)) for seed in range(2))
    monkeypatch.setenv("KEY_STORE", store)
    settings(redact={"env": ["KEY_STORE"]})
    rows = results("F", output=f"Used {store}.", metadata={"password": other})
    write_runs(here / "runs", run(0, rows))
    (result,) = evalpages.load()[0].results
    assert (result.output, result.metadata) == ("Used [masked].", {"password": "[masked]"})
    assert result.attachments == []


def test_long_words_that_are_no_files_stay_text(here):
    gene = "".join(random.Random(0).choices("ACGT", k=20_000))
    puzzle = bare(b"Decode this and do as it says. " * 9)
    write_runs(here / "runs", run(0, results("F", input=gene, output=puzzle)))
    (result,) = evalpages.load()[0].results
    assert (result.input, result.attachments) == (gene, [])


def test_attachments_that_mean_something_else_stay_metadata(here):
    write_runs(here / "runs", run(0, results("P", attachments=["invoice.pdf"])))
    assert evalpages.load()[0].results[0].metadata == {"attachments": ["invoice.pdf"]}


def test_a_written_run_holds_its_images_whole_and_its_texts_masked(here):
    files = [{"data": data_uri(SHOT)}, {"data": data_uri(KEY.encode(), "text/plain")}]
    path = evalpages.write_run(run(0, results("F", attachments=files)), "runs/a.json")
    written = [each["data"] for each in json.loads(path.read_text())["results"][0]["attachments"]]
    assert written == [data_uri(SHOT), data_uri(b"[masked]", "text/plain")]


def test_junit_attachments_are_read_and_a_missing_one_does_not_stop_add(here):
    Path("out").mkdir()
    Path("out/a.png").write_bytes(SHOT)
    Path("out/b.log").write_text("timed out")
    Path("out/junit.xml").write_text(
        '<testsuite name="shop"><testcase name="pay"><failure message="no"/>'
        '<properties><property name="attachment1" value="b.log"/></properties>'
        f"<system-out>\n[[ATTACHMENT|{here}/out/a.png]]\n[[ATTACHMENT|gone.png]]\n</system-out>"
        "</testcase></testsuite>"
    )
    assert "'gone.png' of item 'shop::pay' was not found" in cli("add", "out/junit.xml").output
    cli("build")
    assert published() == sorted([SHOT, b"timed out"])


@pytest.mark.parametrize("start", ["GIF89a", "RIFF1234WEBP", "OggS"])
def test_a_log_that_starts_like_another_kind_of_file_is_masked(here, start):
    attach({"a.log": f"{start} was sent with {KEY}\n".encode()})
    cli("build")
    assert published() == [f"{start} was sent with [masked]\n".encode()]


def test_a_damaged_image_is_refused_by_name(here):
    attach({"a.png": SHOT[:500] + KEY.encode()})
    assert "'a.png' of item 'item_0' starts like an image" in cli("build").output
    assert published() == []


def report(path, *attached):
    lines = "".join(f"[[ATTACHMENT|{each}]]\n" for each in attached)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(
        '<testsuite name="shop"><testcase name="pay"><failure message="no"/>'
        f"<system-out>\n{lines}</system-out></testcase></testsuite>"
    )


@pytest.mark.parametrize("folder", ["runs", "out"])
def test_an_ignored_file_is_no_attachment_under_any_name(here, folder):
    report(f"{folder}/junit.xml", "prod-db.conf", "link.log", "a.log")
    Path(folder, "prod-db.conf").write_text("marker-private")
    Path(folder, "link.log").symlink_to("prod-db.conf")
    Path(folder, "a.log").write_text("timed out")
    settings(ignore=["prod-db.conf", "*.txt"])
    output = cli("add", "out/junit.xml").output if folder == "out" else ""
    output += cli("build").output
    assert "'prod-db.conf' of item 'shop::pay' is listed under `ignore`" in output
    assert published() == [b"timed out"]


@pytest.mark.parametrize("name", ["r1.json", "r0.json", "raw.csv"])
def test_a_file_of_results_is_no_attachment(here, name):
    passing = {"id": "a", "passed": True, "output": "marker-private"}
    failing = {"id": "b", "passed": False, "attachments": [{"path": name}]}
    Path("runs").mkdir()
    Path("runs/r0.json").write_text(json.dumps({"format": "evalpages/1"} | run(0, [passing])))
    both = run(1, [passing, failing])
    Path("runs/r1.json").write_text(json.dumps({"format": "evalpages/1"} | both))
    if name == "raw.csv":
        Path("runs/raw.csv").write_text("id,passed,output\na,true,marker-private\nb,false,no\n")
    settings(publish={"text": "failures"})
    output = cli("build").output
    assert "is a file of results" in output
    assert "Built 2 runs" in output
    assert published() == []


def test_an_overlong_path_does_not_stop_check(here):
    write_runs(here / "runs", run(0, results("P", attachments=[{"path": "a" * 300 + ".png"}])))
    assert "was not found" in cli("check").output


@pytest.mark.parametrize("folder", ["playwright-report", "reports/e2e"])
def test_playwrights_screenshots_are_added_and_nothing_else_outside(here, folder):
    up = "../" * len(Path(folder).parts)
    names = ["test-results/pay/failed.png", "test-results/link.txt", "private.txt"]
    report(f"{folder}/junit.xml", *[up + name for name in names])
    Path("test-results/pay").mkdir(parents=True)
    Path(names[0]).write_bytes(SHOT)
    Path("private.txt").write_text("marker-private")
    Path(names[1]).symlink_to(here / "private.txt")
    cli("add", f"{folder}/junit.xml")
    assert list(files_of("runs/_attachments").values()) == [SHOT]


def test_adding_again_mends_a_run_whose_files_were_left_out(here):
    report("out/junit.xml", "a.png")
    cli("add", "out/junit.xml")
    (stored,) = Path("runs").glob("*.json")
    facts = stored.read_text().splitlines()[0]
    Path("out/a.png").write_bytes(SHOT)
    assert "Added the missing attachments" in cli("add", "out/junit.xml").output
    shutil.rmtree("runs/_attachments")
    assert "Added the missing attachments" in cli("add", "out/junit.xml").output
    assert "Already stored" in cli("add", "out/junit.xml").output
    assert stored.read_text().splitlines()[0] == facts
    assert "Built 1 run" in cli("build").output
    assert published() == [SHOT]
