import gzip

import pytest

from evalpages.model import limits
from evalpages.model.errors import EvalpagesError
from evalpages.parsing.documents import parse_data, parse_xml, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_line_ends(tmp_path, encoding):
    path = tmp_path / "file"
    path.write_bytes("café\r\n€5\r".encode(encoding))
    assert read_text(path) == "café\n€5\n"


def test_binary_content_is_refused(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\0\0")
    with pytest.raises(EvalpagesError, match="is not text"):
        read_text(path)


def test_half_a_surrogate_pair_is_replaced():
    assert parse_data(r'["\ud83d", "\ud83d\ude00"]', ".json") == ["\ufffd", "😀"]


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        (".json", "[" * 200_000, "nested more than 100 levels"),
        (".json", '{"a": [1,', "may be cut short"),
        (".jsonl", '{"a": 1}\n{"a": }\n{"a": 1}\n{a}', "(?s)line 2, .*line 4, "),
        (".json", " \n", "is empty"),
    ],
    ids=lambda value: value[:20],
)
def test_refused_documents(suffix, text, message):
    with pytest.raises(EvalpagesError, match=message):
        parse_data(text, suffix)


def test_xml_entities_are_refused():
    with pytest.raises(EvalpagesError, match="entities"):
        parse_xml('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>')


@pytest.mark.parametrize(
    ("encoding", "question"),
    [
        ("gbk", "中国的首都是哪里"),
        ("cp950", "中國的首都是哪裡"),
        ("cp932", "日本の首都はどこですか"),
        ("cp949", "한국의 수도는 어디입니까"),
        ("cp874", "เมืองหลวงของประเทศไทย"),
        ("cp1250", "Příliš žluťoučký kůň"),
        ("cp1251", "Какая столица России"),
        ("cp1252", "Où est mon résumé"),
        ("cp1253", "Ποια είναι η πρωτεύουσα"),
        ("cp1254", "Aşağıdaki soruyu yanıtlayın: Türkiye'nin başkenti neresidir"),
        ("cp1255", "מהי עיר הבירה"),
        ("cp1256", "ما هي عاصمة مصر"),
        ("utf-8", "\x1b[31mé\x1b[0m" * 9),
    ],
)
def test_windows_code_pages(tmp_path, encoding, question):
    text = f"id,input,pass\na,{question},true\n"
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


@pytest.mark.parametrize("saved_as", ["cp1251", "utf-8", "utf-16"])
def test_a_pinned_encoding_leaves_unicode_alone(tmp_path, saved_as):
    text = "q,What is the answer here,true\n" * 200 + "a,Привет,true\n"
    (tmp_path / "file").write_bytes(text.encode(saved_as))
    assert read_text(tmp_path / "file", "cp1251") == text


def test_gzip_that_is_cut_short_or_too_large(tmp_path, monkeypatch):
    path = tmp_path / "file.csv.gz"
    packed = gzip.compress(b"a" * 2000)
    path.write_bytes(packed[:-9])
    with pytest.raises(EvalpagesError, match="cut-short gzip"):
        read_text(path)
    path.write_bytes(packed)
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(EvalpagesError, match="unpacks past the limit"):
        read_text(path)


@pytest.mark.parametrize("suffix", [".json", ".yml"])
def test_data_pasted_with_its_code_fence(suffix):
    assert parse_data('\n```json\n{"a": "```"}\n```\n', suffix) == {"a": "```"}


@pytest.mark.parametrize(
    ("text", "cause"), [("[1,\n]", "comma"), ("// mine\n[1]", "allows no comments")]
)
def test_json_edited_by_hand_gets_the_cause(text, cause):
    with pytest.raises(EvalpagesError, match=cause):
        parse_data(text, ".json")
