import os
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from histories import ROOT, SAMPLES, write_runs
from hostile import hostile_runs
from sites import COMMAND, SWE_BENCH, make_history

SUB_PATH = "/sub/path/"
QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# These start a browser, build a site or run the Action, so a test that uses one is marked slow.
SLOW_FIXTURES = {"browser", "built", "site", "hub", "own_project"}
SITE_INPUTS = {
    "example": lambda _: ROOT / "runs",
    "inspect": lambda _: SAMPLES / "inspect",
    "swe-bench": lambda _: SWE_BENCH,
    "nightly": lambda folder: make_history(100, 500, folder),
    "hostile": lambda folder: write_runs(folder, *hostile_runs()),
}


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses by the marks
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def own_surroundings(tmp_path_factory):
    """No test writes a cache into the checkout, or takes facts from a real CI job."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVALPAGES_CACHE", str(tmp_path_factory.mktemp("cache")))
        for name in [name for name in os.environ if name.startswith(("GITHUB_", "CI_"))]:
            patch.delenv(name)
        yield


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty current folder, with a cache of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("EVALPAGES_CACHE")
    return tmp_path


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None and os.environ.get("CI"):
        pytest.fail("browser tests must run in CI, but there is no chromium on PATH")
    if path is None:
        pytest.skip("no chromium on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)  # a busy machine takes seconds to load Plotly
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)


@pytest.fixture
def open_page(browser):
    """Makes pages, and fails the test on any console error or request to another host."""
    contexts, faults = [], []

    def check_host(request):
        address = urlsplit(request.url)
        if address.scheme in ("http", "https") and address.hostname != "127.0.0.1":
            faults.append(f"asked for {request.url}")

    def check_message(message):
        if message.type in ("error", "warning"):
            faults.append(f"{message.text} at {message.location['url']}")

    def make(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        page.on("request", check_host)
        page.on("console", check_message)
        page.on("pageerror", lambda error: faults.append(str(error)))
        return page

    yield make
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(open_page):
    return open_page()


class SubPathHandler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        inside = path.startswith(SUB_PATH)
        return super().translate_path(path[len(SUB_PATH) - 1 :] if inside else "/outside/the/site")

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    """Serves a folder on loopback under a sub-path, as GitHub Pages does for a project."""
    servers = []

    def start(folder):
        handler = partial(SubPathHandler, directory=str(folder))
        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.05,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}{SUB_PATH}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Builds each named site once for all the tests that only read it."""
    sites = {}

    def site(name):
        if name not in sites:
            folder = tmp_path_factory.mktemp(name)
            (folder / "evalpages.yml").touch()
            config = (ROOT if name == "example" else folder) / "evalpages.yml"
            runs = SITE_INPUTS[name](folder / "runs")
            # In a process of its own, so that large sites are built by parallel workers.
            command = ["build", runs, "-o", folder / "site", "--config", config, "--no-cache"]
            subprocess.run([*COMMAND, *command], check=True, capture_output=True)
            sites[name] = folder / "site"
        return sites[name]

    return site
