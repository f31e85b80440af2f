import pytest
from tool_files import load_data

import evalpages
from evalpages.model import limits


@pytest.mark.parametrize("name", ["r.json", "r.csv", "r.xlsx", "r.eval", "r.parquet", "r.csv.gz"])
def test_a_git_lfs_pointer_is_named(tmp_path, name):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12345\n"
    (tmp_path / name).write_text(pointer)
    with pytest.raises(evalpages.EvalpagesError, match="Git LFS pointer"):
        evalpages.load(tmp_path)


def nested_run(depth):
    value = 1
    for _ in range(depth):
        value = {"inner": value}
    result = {"id": "a", "passed": False, "metadata": value}
    return {"format": "evalpages/1", "metadata": value, "settings": value, "results": [result]}


@pytest.mark.slow
def test_metadata_that_is_read_can_be_built(tmp_path):
    with pytest.raises(evalpages.EvalpagesError, match="nested more than"):
        load_data(nested_run(limits.NESTING + 1), tmp_path / "deeper")
    load_data(nested_run(limits.NESTING), tmp_path / "runs")
    assert evalpages.build(tmp_path / "runs", tmp_path / "site", cache=False).exists()
