"""The few `gh api` calls that the action makes, answered from the file MOCK_GH_STATE."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("command", choices=["api"])
parser.add_argument("path")
parser.add_argument("--method", default="GET")
for option in ("--jq", "--field", "--input"):
    parser.add_argument(option)
for flag in ("--paginate", "--silent"):
    parser.add_argument(flag, action="store_true")
call = parser.parse_args()

# As `gh help environment` gives it: the host chooses which variable holds the token.
host = os.environ.get("GH_HOST", "github.com")
is_cloud = host == "github.com" or host.endswith(".ghe.com")
token = os.environ.get("GH_TOKEN" if is_cloud else "GH_ENTERPRISE_TOKEN")
if (host, token) != (os.environ["GITHUB_SERVER_URL"].partition("://")[2], "token-of-the-job"):
    sys.exit(f"gh: Bad credentials for {host} (HTTP 401)")

file = Path(os.environ["MOCK_GH_STATE"])
state = json.loads(file.read_text())
if call.method != "GET" and state["read_only"]:
    sys.exit("gh: Resource not accessible by integration (HTTP 403)")
body = Path(call.field.removeprefix("body=@")).read_text() if call.field else None

answer = {}
match call.method, *call.path.removeprefix("repos/team/project").split("/")[1:]:
    case ("GET",) if state["repository"]:
        answer = state["repository"]
    case "GET", "compare", _ if state["against_main"] == "outage":
        sys.exit("gh: Bad Gateway (HTTP 502)")
    case "GET", "compare", _ if state["against_main"]:
        answer = {"status": state["against_main"]}
    case "GET", "pages" if state["pages"]:
        answer = {"html_url": "https://team.example/project/"} | state["pages"]
    case "POST", "pages", "deployments":
        deployment = json.load(sys.stdin)
        if deployment["pages_build_version"] in state["refused_versions"]:
            sys.exit("gh: Bad Request (HTTP 400)")
        state["deployments"].append(deployment)
    case "POST", "pages", "deployments", name, "cancel":
        state["cancelled"].append(name)
    case "POST", "pages", "builds":
        state["builds"] += 1
    case "GET", "pages", "deployments", _ if state["status_errors"]:
        state["status_errors"] -= 1
        file.write_text(json.dumps(state))
        sys.exit("gh: Bad Gateway (HTTP 502)")
    case "GET", "pages", "deployments", _:
        answer = {"status": state["status"]}
    case "GET", "issues", "7", "comments":
        answer = state["comments"]
    case "POST", "issues", "7", "comments":
        author = {"login": "github-actions[bot]"}
        state["comments"].append({"id": len(state["comments"]), "user": author, "body": body})
    case "PATCH", "issues", "comments", number:
        state["comments"][int(number)]["body"] = body
    case _:
        sys.exit("gh: Not Found (HTTP 404)")

if call.method != "GET":
    file.write_text(json.dumps(state))
if call.jq:
    subprocess.run(["jq", "-r", call.jq], input=json.dumps(answer), text=True, check=True)
elif not call.silent:
    print(json.dumps(answer))
