"""Every address on the site, relative to its root. They depend on ids alone."""

import base64
import hashlib
import re
import unicodedata
from functools import lru_cache
from urllib.parse import quote

# Published addresses are linked from elsewhere, so none of them may change.
HOME = "index.html"
FAILURES = "failures.html"
ISSUES = "issues.html"
COMPARE = "compare/index.html"
RELEASES = "releases/index.html"
SCHEMA = "run.schema.json"
CATALOG = "data/catalog.js"
ITEM_INDEX = "data/items.js"

_LONGEST = 64  # two slugs can share a file name, which has room for 255 bytes
_HASH_CHARS = 10  # 50 bits, so that two names of one site do not meet
# No dot at the end, which Windows drops, and no two together, which join two slugs.
_CLEAN = re.compile(r"[a-z0-9]([a-z0-9_-]|\.(?!\.))*(?<!\.)")
# Windows' device names, and the pages that stand for their folder.
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d|index|readme)(\.|$)")


@lru_cache(maxsize=200_000)
def slug(name: str) -> str:
    """A name as part of an address: itself if safe everywhere, else cleaned, with `~` and a hash.

    Capitals count as unsafe, since many file systems ignore case. No clean name holds a `~`, so the
    two kinds never meet.
    """
    if len(name) <= _LONGEST and _CLEAN.fullmatch(name) and not _RESERVED.match(name):
        return name
    digest = hashlib.sha256(name.encode()).digest()
    ending = "~" + base64.b32encode(digest)[:_HASH_CHARS].decode().lower()
    start = readable(name)[: _LONGEST - len(ending)].strip("-")
    return (start or "x") + ending


@lru_cache(maxsize=20_000)
def run_slug(name: str) -> str:
    """A run's id as `slug` gives it, except that `<id>..<suite>` stays readable."""
    own_id, _, suite_name = name.partition("..")
    if len(name) <= _LONGEST and slug(own_id) == own_id and slug(suite_name) == suite_name:
        return name
    return slug(name)


def readable(name: str) -> str:
    """A name in lower-case letters, digits and dashes. Different names can give the same result."""
    letters = unicodedata.normalize("NFKD", name).lower()
    without_accents = re.sub(r"[\u0300-\u036f]", "", letters)
    return re.sub(r"[^a-z0-9]+", "-", without_accents).strip("-")


def suite(name: str, extension: str = "html") -> str:
    """A suite's page, or its history as data."""
    return f"suites/{slug(name)}.{extension}"


def run(run_id: str, extension: str = "html") -> str:
    """A run's page, or the same report in another format."""
    return f"runs/{run_slug(run_id)}.{extension}"


def run_classes(run_id: str) -> str:
    """The page that lists a classifier's items by class."""
    return f"classes/{run_slug(run_id)}.html"


def release(version: str, extension: str = "html") -> str:
    """A release's page, or its decision as data."""
    return f"releases/{slug(version)}.{extension}"


def release_badge(version: str, extension: str) -> str:
    """The badge of a release."""
    return f"badges/releases/{slug(version)}.{extension}"


def items_folder(suite_name: str) -> str:
    """The folder of a suite's item pages."""
    return f"items/{slug(suite_name)}/"


def items_by_score(run_id: str, score: str) -> str:
    """The failure browser, with a run's items from the worst value of a score to the best."""
    return f"{FAILURES}#run={run_slug(run_id)}&score={quote(score, safe='')}"


def score_anchor(score: str) -> str:
    """A score's place on the page of a run or of a suite."""
    return f"score-{slug(score)}"


def item(suite_name: str, item_id: str, run_id: str | None = None) -> str:
    """An item's page, opened at its result in one run if that is given."""
    page = f"{items_folder(suite_name)}{slug(item_id)}.html"
    if run_id is None:
        return page
    return f"{page}#{run_slug(run_id)}"


def turn(suite_name: str, item_id: str, run_id: str, number: int, attempt: int = 0) -> str:
    """An item's page at a turn of that attempt in a run, or of its first failed one. From 1."""
    return f"{item(suite_name, item_id, run_id)}{place(attempt, number)}"


def place(attempt: int = 0, turn_number: int = 0) -> str:
    """What follows the run in an item's address, to open an attempt, a turn or both. From 1."""
    attempt_part = f"/attempt-{attempt}" if attempt else ""
    return attempt_part + (f"/turn-{turn_number}" if turn_number else "")


def attachment(stored_name: str) -> str:
    """An attached file, which is named by its content."""
    return f"attachments/{stored_name}"


def stored_comparison(base_id: str, head_id: str) -> str:
    """The page of a comparison that the build writes out."""
    return f"compare/{run_slug(base_id)}..{run_slug(head_id)}.html"


def lasting_comparison(base_id: str, head_id: str) -> str:
    """Two runs on the page that compares in the browser, which outlives any stored comparison."""
    return f"{COMPARE}#base={run_slug(base_id)}&head={run_slug(head_id)}"


def pooled_comparison(base: tuple[str, bool], head: tuple[str, bool]) -> str:
    """Two variants on that page, each as a run's id and whether earlier runs are pooled with it."""
    names = [run_slug(run_id) + ("~pooled" if is_pool else "") for run_id, is_pool in (base, head)]
    return f"{COMPARE}#base={names[0]}&head={names[1]}"


def latest(suite_name: str, variant: str | None, extension: str) -> str:
    """A fixed address for the newest run of a suite or variant."""
    return f"latest/{_line(suite_name, variant)}.{extension}"


def badge(suite_name: str, variant: str | None, extension: str) -> str:
    """The badge of a suite or variant."""
    return f"badges/{_line(suite_name, variant)}.{extension}"


def _line(suite_name: str, variant: str | None) -> str:
    if variant is None:
        return slug(suite_name)
    return f"{slug(suite_name)}..{slug(variant)}"


def run_data(run_id: str, part: str) -> str:
    """One of the data files that hold a run's results."""
    return f"data/runs/{run_slug(run_id)}/{part}.js"


def given_data(name: str) -> str:
    """A data file with what items were given, which several runs can share."""
    return f"data/given/{name}.js"


def is_shared(address: str) -> bool:
    """Whether the file is one that the data of many runs has in common."""
    return address.startswith("data/given/")


def chart_data(name: str) -> str:
    """A data file with the figure of a long history."""
    return f"data/charts/{name}.js"


def table_data(page: str, table: str) -> str:
    """The rows of a long table on `page`."""
    return f"data/tables/{page.removesuffix('.html')}.{table}.js"


def root_from(page: str) -> str:
    """The prefix that leads from a page back to the root."""
    return "../" * page.count("/")
