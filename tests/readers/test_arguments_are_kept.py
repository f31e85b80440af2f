"""A reader changes neither its file's parsed content nor the settings."""

from contextlib import suppress
from dataclasses import FrozenInstanceError

import pytest
from histories import ROOT

from evalpages.model.errors import EvalpagesError
from evalpages.model.settings import Settings
from evalpages.readers.registry import read_runs
from evalpages.readers.remarks import Remarks
from evalpages.readers.source import RESULT_SUFFIXES, Source

FIXTURES = ROOT / "tests/fixtures"
FILES = sorted(path for path in FIXTURES.rglob("*") if path.suffix in RESULT_SUFFIXES)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.relative_to(FIXTURES).as_posix())
def test_reading_leaves_the_content_and_the_settings(path):
    source = Source(path, FIXTURES, Settings())
    before = repr(source.data)  # as text, since NaN is not equal to itself
    with suppress(EvalpagesError):  # a part of a run is refused when it is read alone
        read_runs(source, Remarks())
    assert repr(source.data) == before
    assert source.settings == Settings()


@pytest.mark.parametrize("name", ["rule", "data", "settings", "warnings"])
def test_nothing_can_be_set_on_a_source(name):
    with pytest.raises(FrozenInstanceError):
        setattr(Source(FILES[0], FIXTURES, Settings()), name, None)
