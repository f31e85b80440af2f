"""The job's token goes to the server that issued it, and to no other."""

import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from action_runner import TOKEN, Job, git, run

pytestmark = pytest.mark.slow

HEADER = "Basic " + b64encode(f"x-access-token:{TOKEN}".encode()).decode()


@pytest.fixture
def start_server():
    """Starts local servers that note each request's credentials, and have no repository."""
    servers = []

    def start(redirect=None):
        seen = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                seen.append(self.headers["Authorization"])
                self.send_response(302 if redirect else 404)
                if redirect:
                    self.send_header("Location", redirect + self.path)
                self.end_headers()

        server = HTTPServer(("127.0.0.1", 0), Handler)
        servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        return f"http://127.0.0.1:{server.server_port}", seen

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def prepare(hub, **env):
    job = Job(hub, {"results.json": run()})
    job.env |= {"no_proxy": "127.0.0.1"} | env
    return job.run({"results": "results.json"}, only=["prepare"])


def test_gh_is_given_the_jobs_server_and_token_whatever_the_job_has_set(hub):
    outcome = prepare(hub, GH_HOST="other.example", GH_ENTERPRISE_TOKEN="of-the-other")
    assert outcome.status == 0, outcome.log  # the mock refuses any other host or token


def test_git_follows_no_redirect_with_the_token(hub, start_server):
    other, seen_by_other = start_server()
    own, seen_by_own = start_server(redirect=other)
    assert "cannot read the branch" in prepare(hub, GITHUB_SERVER_URL=own).log
    assert (seen_by_own, seen_by_other) == ([HEADER], [])


def test_a_mirror_that_the_runner_names_gets_no_token(hub, start_server):
    mirror, seen_by_mirror = start_server()
    own, _ = start_server()
    config = hub.folder / "gitconfig"
    git(hub.folder, "config", "--file", config, f"url.{mirror}/.insteadOf", f"{own}/")
    prepare(hub, GITHUB_SERVER_URL=own, GIT_CONFIG_GLOBAL=str(config))
    assert seen_by_mirror == [None]
