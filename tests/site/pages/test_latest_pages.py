import json
from pathlib import Path

import pytest
from histories import run, write_runs
from sites import Parsed, cli

pytestmark = pytest.mark.slow


def test_latest_addresses_badges_and_previews(here):
    write_runs(here / "runs", run(0, "PF", variant="a"), run(1, "PP", variant="b"))
    cli("build", "--site-url", "https://example.org/evals")
    assert json.loads(Path("site/latest/default.json").read_text())["id"] == "r0"
    assert list(Parsed("site/latest/default.html").links()) == ["../runs/r0.html"]
    assert list(Parsed("site/latest/default..a.html").links()) == ["../runs/r0.html"]
    badge = json.loads(Path("site/badges/default..b.json").read_text())
    assert badge == {"schemaVersion": 1, "label": "b", "message": "100% · ship", "color": "1a7f37"}
    assert "2 variants · investigate" in Path("site/badges/default.svg").read_text()
    preview = {
        a["property"]: a["content"] for _, a in Parsed("site/runs/r1.html").tags if "property" in a
    }
    assert preview["og:url"] == "https://example.org/evals/runs/r1.html"
    assert preview["og:description"].startswith("Ship. Measured 2 items. First run: 2 items passed")
    assert "/evals/index.html" in Parsed("site/404.html").links()
