"""`evalpages init`: the files a new project starts from."""

import json
import shlex
import subprocess
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from evalpages.model.settings import SiteSettings
from evalpages.parsing.settings_file import DEFAULT_NAMES, find_settings, load_settings

GITLAB_INCLUDED = ".gitlab/evalpages.yml"  # for a project that has a pipeline already
_FORMS = ("dataset.txt", "rubric.txt", "judge.txt", "results.txt")
_USUAL_BRANCHES = ("main", "master")  # those whose pushes start the workflow as it is written
_NOT_RESULTS = ("starter.yml", ".gitkeep", ".DS_Store")  # a runs folder with only these is empty


def write_starter(config: Path, ci: str, *, with_forms: bool) -> Iterable[tuple[Path, bool]]:
    """Write the starter files beside `config`. Returns each, and whether it was new."""
    folder = config.parent
    if config.name == DEFAULT_NAMES[0]:
        # A new evalpages.yml would hide an existing evalpages.yaml.
        config = find_settings(folder) or config
    settings = load_settings(config if config.exists() else None, [])
    runs = folder / settings.site.runs
    texts = {config: _template("settings.yml")}
    if with_forms:
        texts[config] += "\n" + _template("form_settings.yml")
        for name in _FORMS:
            texts[folder / "evals" / "forms" / name] = _template(name)
    if not _has_own_results(runs):
        texts[runs / "starter.yml"] = _template("run.yml")
    if ci == "gitlab":
        texts[_pipeline_path(folder)] = _pipeline(config, settings.site)
    else:
        workflow = folder / ".github" / "workflows" / "evalpages.yml"
        texts[workflow] = _workflow(config, settings.site.main_branch)
    return [(path, _write_if_absent(path, text)) for path, text in texts.items()]


def _template(name: str) -> str:
    return (files("evalpages.cli") / "starter_files" / name).read_text(encoding="utf-8")


def _workflow(config: Path, main_branch: str | None) -> str:
    text = _template("workflow.yml")
    branch = main_branch or _default_branch(config.parent)
    if branch and branch not in _USUAL_BRANCHES:
        # A trigger cannot say "the default branch", and has to name it.
        text = text.replace(json.dumps(_USUAL_BRANCHES), json.dumps([*_USUAL_BRANCHES, branch]))
    if main_branch:
        quoted = main_branch.replace("'", "''")
        text = text.replace("github.event.repository.default_branch", f"'{quoted}'")
    if config.name not in DEFAULT_NAMES:
        text = text.replace("# config: evalpages.yml", f"config: {json.dumps(config.name)}")
    return text


def _pipeline_path(folder: Path) -> Path:
    usual = folder / ".gitlab-ci.yml"
    if usual.exists() and b"EVALPAGES_DATA_BRANCH" not in usual.read_bytes():
        return folder / GITLAB_INCLUDED
    return usual


def _pipeline(config: Path, site: SiteSettings) -> str:
    text = _template("gitlab.yml").replace('"runs"', json.dumps(site.runs))
    if site.main_branch:
        text = text.replace('"$CI_DEFAULT_BRANCH"', shlex.quote(site.main_branch))
        text = text.replace("$CI_DEFAULT_BRANCH", json.dumps(site.main_branch))
    if config.name not in DEFAULT_NAMES:
        flag = shlex.quote(f"--config={config.name}")
        text = text.replace('command evalpages "$@"', f'command evalpages "$@" {flag}')
    return text


def _default_branch(folder: Path) -> str | None:
    """The remote's default branch, else the current one."""
    for ref in ("refs/remotes/origin/HEAD", "HEAD"):
        command = ["git", "-C", str(folder), "symbolic-ref", "--short", ref]
        try:
            done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
        except (OSError, subprocess.CalledProcessError):
            continue
        return done.stdout.strip().removeprefix("origin/")
    return None


def _has_own_results(runs: Path) -> bool:
    if not runs.is_dir():
        return runs.exists()
    return any(path.name not in _NOT_RESULTS for path in runs.iterdir())


def _write_if_absent(path: Path, text: str) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = path.open("x", encoding="utf-8", newline="\n")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(text)
    except BaseException:
        path.unlink()  # or the next try would keep the cut file as the user's own
        raise
    return True
