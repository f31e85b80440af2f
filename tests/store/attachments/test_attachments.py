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
