"""Running commands, and reading what they built."""

import gzip
import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import msgspec
import pytest
import yaml
from click.testing import CliRunner
from histories import ROOT, SAMPLES

from evalpages.cli.main import main

SWE_BENCH = SAMPLES / "swebench/SWE-bench__swe-bench.github.io/extracted"
needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="../shared/samples is not here")
COMMAND = [sys.executable, "-m", "evalpages"]
DATA_START = '\ufeffevalpages.receive("'.encode("utf-16-le")


def cli(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def reports(*arguments):
    return json.loads(cli("report", "--format", "json", *arguments).stdout)["runs"]


def settings(**values):
    Path("evalpages.yml").write_text(yaml.safe_dump(values))


def make_history(runs, items, folder, *options):
    script = [sys.executable, ROOT / "bench/make_history.py", runs, items, folder, *options]
    subprocess.run(list(map(str, script)), check=True)
    return folder


def files_of(folder):
    found = (path for path in sorted(Path(folder).rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def unpacked(script):
    """The JSON in a data script. Fails on any other packing, in which a leak could hide."""
    assert script.startswith(DATA_START)
    escaped = script[len(DATA_START) :].removesuffix('")'.encode("utf-16-le"))
    first, *rest = escaped.removesuffix(b"\x01").split(b"\x01")
    return gzip.decompress(first + b"".join(bytes([part[0] ^ 0x80]) + part[1:] for part in rest))


def unpacked_entry(content):
    """A cache entry's content, with that of each data script in it."""
    plain = gzip.decompress(content[4:])
    parts, waiting = [plain], [msgspec.msgpack.decode(plain)]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting.extend(value.values() if isinstance(value, dict) else value)
        elif isinstance(value, bytes) and value.startswith(DATA_START):
            parts.append(unpacked(value))
    return b"\n".join(parts)


def everything_in(folder):
    """Every file's name and content, with the data scripts and the cache's entries unpacked."""
    for name, content in files_of(folder).items():
        parts = [name.encode(), content]
        if re.search(r"(^|/)data/.*\.js$", name) or content.startswith(DATA_START):
            parts.append(unpacked(content))
        elif re.search(r"(^|/)\w+\.entry$", name):  # an attached file's has two endings
            parts.append(unpacked_entry(content))
        yield name, b"\n".join(parts)


def files_holding(text, folder):
    needle = text.lower().encode()
    return [name for name, content in everything_in(folder) if needle in content.lower()]


class Parsed(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.words = [], []
        self.feed(Path(path).read_text(encoding="utf-8"))
        self.ids = [attributes["id"] for _, attributes in self.tags if "id" in attributes]
        self.text = " ".join(" ".join(self.words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.words.append(data)

    def links(self):
        for _, attributes in self.tags:
            yield from (attributes[key] for key in ("href", "src") if key in attributes)


class Crawl:
    def __init__(self, site):
        self.site = Path(site).resolve()
        self.pages = {path: Parsed(path) for path in self.site.rglob("*.html")}
        self.pages.pop(self.site / "404.html", None)  # its links start at the host's root

    def faults(self):
        found = []
        for path, page in self.pages.items():
            found += [f"{path}: repeats an id"] * (len(page.ids) != len(set(page.ids)))
            inside = {link for link in page.links() if not urlsplit(link).scheme}
            found += [f"{path}: {link}" for link in inside if not self.resolves(link, path)]
            sources = (a["data-source"] for _, a in page.tags if "data-source" in a)
            found += [f"{path}: {name}" for name in sources if not (self.site / name).is_file()]
        return found

    def resolves(self, link, start=None):
        start = start or self.site / "index.html"
        address = urlsplit(link)
        target = (start.parent / unquote(address.path)).resolve() if address.path else start
        if not (target.is_file() and target.is_relative_to(self.site)):
            return False
        if "=" in address.fragment:
            folders = {"base": "runs", "head": "runs", "run": "runs", "suite": "suites"}
            named = parse_qs(address.fragment).items()
            return all(
                (self.site / folders[key] / f"{name.removesuffix('~pooled')}.html").is_file()
                for key, (name,) in named
                if key != "score"
            )
        if not address.fragment or address.fragment in self.pages[target].ids:
            return True
        # Only the latest result is on an item's page. Its script opens the turns of earlier ones.
        turn = re.fullmatch(r"([^/]+)(/attempt-[1-9]\d*)?(/turn-[1-9]\d*)?", address.fragment)
        shown = [tag["data-run"] for _, tag in self.pages[target].tags if "data-run" in tag]
        return (
            bool(turn) and turn[1] in self.pages[target].ids and (turn[2] or turn[1] not in shown)
        )
