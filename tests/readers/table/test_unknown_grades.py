import json
import re
from pathlib import Path

import pytest

import evalpages


def read_as_advised(name, content):
    Path("runs").mkdir()
    Path("runs", name).write_text(content)
    with pytest.raises(evalpages.EvalpagesError) as refusal:
        evalpages.load()
    advice = re.findall(r"`(\w+: \{.*?\})`", str(refusal.value))
    Path("evalpages.yml").write_text("\n".join(advice))
    [run] = evalpages.load()
    return run.results


def test_a_nested_number_of_unknown_meaning(here):
    data = {
        str(number): {"query": f"Do {number}", "summary": {"turns_max": 9, "max_reward": reward}}
        for number, reward in enumerate([0.5, 1.0])
    }
    assert [each.score for each in read_as_advised("a.json", json.dumps(data))] == [0.5, 1]


def test_attempts_under_an_unknown_key(here):
    data = [
        {"idx": 7, "texts": ["a", "b"], "infos": [{"r": 0}, {"r": 1}]},
        {"idx": 8, "texts": ["c", "d"], "infos": [{"r": 0}, {"r": 0}]},
    ]
    results = read_as_advised("a.json", json.dumps(data))
    found = [(each.id, each.passed, each.metadata["texts"]) for each in results]
    assert found == [("7", False, "a"), ("7", True, "b"), ("8", False, "c"), ("8", False, "d")]


def test_a_label_with_words_of_its_own(here):
    results = read_as_advised("a.csv", "id,label\na,safe\nb,misquote\nc,safe\n")
    assert [each.passed for each in results] == [True, False, True]
