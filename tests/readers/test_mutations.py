"""Whatever is done to a file, loading gives runs or our own error."""

import json
import struct
import tracemalloc
from random import Random

import pytest
from tool_files import FIXTURES, copied, data_of, fixture, load_data, save

import evalpages
from evalpages import EvalpagesError
from evalpages.model import limits
from evalpages.parsing.archives import zipfile

pytestmark = pytest.mark.slow

FILES = sorted(path for path in FIXTURES.glob("*/**/*") if path.is_file())
ROUNDS = 8
ODD_VALUES = (
    None,
    True,
    -1,
    0.5,
    1e308,
    10**30,
    float("nan"),
    "",
    "x",
    "../..",
    [],
    [None],
    [[1]],
    {},
    {"a": {}},
)


def damaged(content, random):
    if random.random() < 0.4:
        return content[: random.randrange(len(content))]
    changed = bytearray(content)
    for _ in range(random.randint(1, 3)):
        changed[random.randrange(len(changed))] ^= 1 << random.randrange(8)
    return bytes(changed)


def reshape(data, random):
    """Delete one value, or swap it for one of another type. Shallow ones are likelier."""
    while data:
        key = random.choice(list(data) if isinstance(data, dict) else range(len(data)))
        if isinstance(data[key], dict | list) and data[key] and random.random() < 0.8:
            data = data[key]
        elif random.random() < 0.3:
            del data[key]
            return
        else:
            data[key] = random.choice(ODD_VALUES)
            return


def write_reshaped(original, path, random):
    if original.suffix != ".eval":
        data = data_of(original)
        reshape(data, random)
        save(path, data)
        return
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(path, "w") as new:
        members = {name: json.loads(old.read(name)) for name in old.namelist()}
        reshape(members, random)
        for name, data in members.items():
            new.writestr(name, json.dumps(data))


def test_there_are_files_to_mutate():
    assert FILES


@pytest.mark.parametrize("original", FILES, ids=lambda path: path.relative_to(FIXTURES).as_posix())
def test_any_mutation_gives_runs_or_a_message_naming_a_file(original, tmp_path):
    relative = original.relative_to(FIXTURES)
    folder, path = copied(relative.parts[0], tmp_path), tmp_path / relative
    has_companions = relative.parts[0] in ("lm-eval", "harbor", "terminal-bench")
    random = Random(relative.as_posix())
    for number in range(ROUNDS):
        if number % 4 and original.suffix in (".json", ".jsonl", ".eval"):
            write_reshaped(original, path, random)
        else:
            path.write_bytes(damaged(original.read_bytes(), random))
        try:
            assert evalpages.load(folder if has_companions else path)
        except EvalpagesError as error:
            assert error.problems
            assert all(problem.file and problem.cause for problem in error.problems)


def zip_of_spaces(path, megabytes, method):
    with (
        zipfile.ZipFile(path, "w", method, compresslevel=1) as file,
        file.open("header.json", "w") as member,
    ):
        for _ in range(megabytes):
            member.write(b" " * limits.MB)
    return path


def test_a_zip_bomb_is_refused_by_its_stated_size(tmp_path):
    bomb = zip_of_spaces(tmp_path / "bomb.eval", 260, zipfile.ZIP_ZSTANDARD)
    with pytest.raises(EvalpagesError, match="260 MB, past the limit"):
        evalpages.load(bomb)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD])
def test_a_zip_bomb_with_a_lying_header_is_not_unpacked(tmp_path, method):
    bomb = zip_of_spaces(tmp_path / "bomb.eval", 60, method)
    content = bytearray(bomb.read_bytes())
    for size_field in (22, content.rindex(b"PK\x01\x02") + 24):
        struct.pack_into("<I", content, size_field, limits.MB)
    bomb.write_bytes(content)
    tracemalloc.start()
    try:
        with pytest.raises(EvalpagesError, match="damaged"):
            evalpages.load(bomb)
        assert tracemalloc.get_traced_memory()[1] < 30 * limits.MB
    finally:
        tracemalloc.stop()


def test_packing_methods_without_a_bound_are_refused(tmp_path):
    with pytest.raises(EvalpagesError, match="neither deflate nor zstd"):
        evalpages.load(zip_of_spaces(tmp_path / "bomb.eval", 1, zipfile.ZIP_BZIP2))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (
            "a.xml",
            '<!DOCTYPE a [<!ENTITY e "x"><!ENTITY f "&e;&e;">]><testsuite name="&f;"/>',
            "entities",
        ),
        (
            "a.xml",
            '<!DOCTYPE a [<!ENTITY e SYSTEM "b.txt">]><testsuite>&e;</testsuite>',
            "entities",
        ),
        ("a.xml", "<testsuite>" * 5000 + "</testsuite>" * 5000, "nested more than"),
        ("a.json", "[" * 200_000 + "]" * 200_000, "nested more than"),
    ],
    ids=["growing entities", "outside entity", "deep XML", "deep JSON"],
)
def test_entities_and_deep_nesting_are_refused(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(EvalpagesError, match=cause):
        evalpages.load(tmp_path)


def test_deep_nesting_inside_a_result_is_refused(tmp_path):
    report = data_of(fixture("pydantic-evals/report.json"))
    report["cases"][0]["inputs"] = json.loads("[" * 300 + "]" * 300)
    with pytest.raises(EvalpagesError, match="nested more than"):
        load_data(report, tmp_path)
