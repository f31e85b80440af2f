"""Writing a file safely."""

import os

import pytest

from evalpages import EvalpagesError
from evalpages.store.run_file import write_new


def test_other_content_is_never_overwritten(tmp_path):
    path = tmp_path / "run.json"
    write_new(path, b"one")
    write_new(path, b"one")
    with pytest.raises(EvalpagesError, match="never overwritten"):
        write_new(path, b"two")
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("run.json", b"one")]


def test_a_failed_write_leaves_no_run(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_new(tmp_path / "run.json", b"one")
    assert [each for each in tmp_path.iterdir() if not each.name.startswith(".")] == []
