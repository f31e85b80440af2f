"""What Chromium fetches and how long it takes, on a built benchmark site."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Page, sync_playwright

QUERIES = ["timed out", "context length", "item_00042", "e", "the object class", "nothingmatches"]
QUERIES += ['"timed out"', '"the object"', '"of the" "is not" class', "**", "9999"]
TIME_A_QUERY = """(query) => {
  const input = document.querySelector("[name=q]");
  const start = performance.now();
  input.value = query;
  input.dispatchEvent(new Event("input"));
  document.body.getBoundingClientRect();
  return performance.now() - start;
}"""
# Counts the runs whose failures had arrived when the first row appeared.
WATCH_FIRST_ROW = """new MutationObserver(() => {
  if (window.firstRow || !document.querySelector("[data-name=failures] tbody tr")) return;
  const files = [...evalpages.loaded.keys()].filter((url) => url.endsWith("/failures.js"));
  window.firstRow = { ms: performance.now(), files: files.length };
}).observe(document, { childList: true, subtree: true });"""
PAINTED_AT = """() => document.querySelector(".ep-chosen") && new Promise((done) => {
  requestAnimationFrame(() => setTimeout(() => done(performance.now())));
})"""


@contextmanager
def chromium() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        yield browser.new_page(viewport={"width": 1280, "height": 800})


def result_kb(page: Page, site: Path, run: str) -> float:
    """The data fetched to open one result."""
    urls: list[str] = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(f"{(site / 'items/synthetic/item_00042.html').as_uri()}#{run}")
    page.wait_for_selector(f'.ep-dots [id="{run}"][aria-current]')
    files = [Path(unquote(urlsplit(url).path)) for url in urls if "/data/" in url]
    return sum(file.stat().st_size for file in files) / 1000


def last_turn_ms(page: Page, site: Path) -> tuple[float, float]:
    """Until the last of 2,000 spans is open and painted: on the clock, and the page's CPU time."""
    page.goto("about:blank")
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.goto(f"{(site / 'items/default/long.html').as_uri()}#spans/turn-2000", wait_until="commit")
    painted_ms = page.wait_for_function(PAINTED_AT).json_value()
    metrics = session.send("Performance.getMetrics")["metrics"]
    session.detach()
    (cpu_s,) = [metric["value"] for metric in metrics if metric["name"] == "TaskDuration"]
    return painted_ms, cpu_s * 1000


def is_readable_before_plotly(page: Page, run_page: Path) -> bool:
    page.goto(run_page.as_uri(), wait_until="networkidle")
    return page.is_visible(".ep-answer") and page.evaluate("!window.Plotly")


def failure_browser(page: Page, site: Path) -> tuple[dict[str, float], float]:
    """When the first rows showed, and the slowest query in ms once everything is loaded."""
    page.add_init_script(WATCH_FIRST_ROW)
    page.goto((site / "failures.html").as_uri())
    page.wait_for_selector('.ep-failures[aria-busy="false"]', timeout=120_000)
    first_row = page.evaluate("window.firstRow")
    page.fill("[name=q]", "first")
    page.wait_for_selector('.ep-failures[aria-busy="false"]', timeout=120_000)
    return first_row, max(page.evaluate(TIME_A_QUERY, query) for query in QUERIES)
