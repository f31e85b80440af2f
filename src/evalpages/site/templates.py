"""The files of `site_template`, where a user's own copy of a file wins."""

import hashlib
import re
import traceback
from collections.abc import Callable
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2
import jinja2.ext
from markupsafe import Markup

from evalpages.model import addresses, layers, measures, number_formats
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.settings import TEMPLATE_FOLDER
from evalpages.outputs import lead, run_grid
from evalpages.outputs.wording import (
    accept_words,
    cause_words,
    comparison_words,
    correction_words,
    coverage_words,
    decision_words,
    judge_words,
    left_out_words,
    measure_words,
    preference_words,
    reason_words,
    release_words,
    run_header,
    score_words,
    step_words,
)
from evalpages.outputs.wording.judge_words import judge_prompt
from evalpages.site.components import safe_text
from evalpages.site.components.indicators import Indicators
from evalpages.site.components.safe_text import where_it_differs
from evalpages.store.cache import key_for

_PACKAGE = Path(__file__).parents[1]
# The other scripts and styles build on `base`, and `start` runs them.
_FIRST_ASSET, _LAST_ASSET = "base", "start"
# A user's copy of this template would change nothing, so it is refused.
_RETIRED = "pages/wrappers.html"
# Material's script chooses dark mode by this attribute.
_DARK_RULE = re.compile(r'\[data-md-color-scheme="slate"\]([^{}]*\{[^{}]*\})')


def bundled_folder() -> Path:
    """The built-in `site_template`: in the package of a wheel, or at the top of a checkout."""
    inside = _PACKAGE / TEMPLATE_FOLDER
    if inside.is_dir():
        return inside
    return _PACKAGE.parents[1] / TEMPLATE_FOLDER


def asset_address(name: str, content: bytes) -> str:
    """An address that changes with the content, so that no browser keeps a stale copy."""
    version = hashlib.sha256(content).hexdigest()[:10]
    return f"assets/{version}.{name}"


class Templates:
    """One build's templates, styles and scripts.

    Each file is looked for in the user's folder first, and then in the built-in one. `render` fills
    in a whole page, and `macro` gives one macro as a function for the parts that repeat. An error
    in a user's template is raised with that file's name.
    """

    def __init__(self, project_folder: Path, setting: str | None) -> None:
        own = project_folder / (setting or TEMPLATE_FOLDER)
        if setting and not own.is_dir():
            raise EvalpagesError(Problem("no such folder", str(own), "templates"))
        self.folders = [folder for folder in (own, bundled_folder()) if folder.is_dir()]
        self.files = _files_by_name(self.folders)
        if _RETIRED in self.files:
            cause = "this template is no longer read. Delete it, and restyle its parts in css/"
            raise EvalpagesError(Problem(cause, str(self.files[_RETIRED])))
        self.macro = cache(self._macro)
        self._environment = _new_environment(self.folders)
        self.marks = Indicators(self.macro)
        self._environment.globals["marks"] = self.marks

    @cached_property
    def fingerprint(self) -> str:
        """A hash that changes when any of the files does."""
        return key_for({name: path.read_bytes() for name, path in sorted(self.files.items())})

    def render(self, name: str, **context: Any) -> str:
        """The template `pages/<name>.html`, filled in."""
        try:
            return self._environment.get_template(f"pages/{name}.html").render(context)
        except Exception as error:
            self._explain(name, error)
            raise

    def _macro(self, name: str, macro: str) -> Callable[..., Markup]:
        """A macro of `pages/<name>.html` as a function, which costs far less than a template."""
        try:
            module = self._environment.get_template(f"pages/{name}.html").module
            found: Callable[..., Markup] = self._environment.getattr(module, macro)
        except Exception as error:
            self._explain(name, error)
            raise

        def call(*arguments: object) -> Markup:
            try:
                return found(*arguments)
            except Exception as error:
                self._explain(name, error)
                raise

        return call

    def _explain(self, name: str, error: Exception) -> None:
        """Raise an error that names the user's template, if one can be the cause of this one."""
        if isinstance(error, EvalpagesError):
            return
        if isinstance(error, jinja2.TemplateSyntaxError):
            problem = Problem(str(error.message), str(error.filename), f"line {error.lineno}")
            raise EvalpagesError(problem) from error
        suspects = self._own_templates_behind(name, error)
        if suspects:
            cause = (
                f"{error}. If you copied this template from an earlier release, "
                f"copy it again from {bundled_folder() / 'pages'} or delete it"
            )
            raise EvalpagesError(Problem(cause, " or ".join(map(str, suspects)))) from error

    def _own_templates_behind(self, name: str, error: Exception) -> list[Path]:
        """The user's template nearest to the error: one that was running, or that one imports."""
        templates = {path: key for key, path in self.files.items() if key.startswith("pages/")}
        own = [path for path in templates if not path.is_relative_to(bundled_folder())]
        running = [self.files[f"pages/{name}.html"]]
        for frame in traceback.extract_tb(error.__traceback__):
            if Path(frame.filename) in templates:
                running.append(Path(frame.filename))
        for path in reversed(running):
            if path in own:
                return [path]
            source = path.read_text(encoding="utf-8")
            imported = [each for each in own if templates[each] in source]
            if imported:
                return imported
        return []

    def assets(self) -> dict[str, tuple[str, bytes]]:
        """Each asset's address and content. Names carry a hash, since Pages caches for a while."""
        plotly = find_spec("plotly")  # found without importing it, which takes a third of a second
        assert plotly and plotly.origin
        contents = {
            "style.css": self.styles(),
            "script.js": self._joined("js/"),
            "plotly.js": (Path(plotly.origin).parent / "package_data/plotly.min.js").read_bytes(),
        }
        assets = {}
        for name, content in contents.items():
            assets[name] = (asset_address(name, content), content)
        return assets

    def styles(self) -> bytes:
        """All the style sheets as one."""
        return self._joined("css/")

    def dark_styles(self) -> str:
        """The rules of dark mode, for pages where the browser's own preference chooses it."""
        rules = _DARK_RULE.findall(self.styles().decode())
        return "\n".join(f":root{rule}" for rule in rules)

    def _joined(self, folder: str) -> bytes:
        contents = []
        for name in sorted(self.files, key=_joining_order):
            if name.startswith(folder):
                contents.append(self.files[name].read_bytes())
        return b"\n".join(contents)


def _joining_order(name: str) -> tuple[bool, bool, bool, str]:
    """A script's or style sheet's sort key: `base`, ours, the user's extra files, and `start`."""
    stem = Path(name).stem
    is_extra = not (bundled_folder() / name).exists()
    return stem != _FIRST_ASSET, stem == _LAST_ASSET, is_extra, name


def _files_by_name(folders: list[Path]) -> dict[str, Path]:
    """Every file by its path within its folder. Where two folders have it, the earlier wins."""
    files = {}
    for folder in reversed(folders):
        for path in sorted(folder.rglob("[!.]*")):
            if path.is_file():
                files[path.relative_to(folder).as_posix()] = path
    return files


def _new_environment(folders: list[Path]) -> jinja2.Environment:
    """A Jinja environment with escaping on, and the modules and filters that templates use."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folders),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,  # folding constants is a quarter of compiling
        undefined=jinja2.StrictUndefined,
        extensions=[_WithoutIndentation],
    )
    environment.globals.update(
        addresses=addresses,
        cause_words=cause_words,
        comparison_words=comparison_words,
        coverage_words=coverage_words,
        left_out_words=left_out_words,
        decision_words=decision_words,
        judge_prompt=judge_prompt,
        judge_words=judge_words,
        layers=layers,
        leads=lead,
        measure_words=measure_words,
        measures=measures,
        preference_words=preference_words,
        numbers=number_formats,
        release_words=release_words,
        run_grid=run_grid,
        correction_words=correction_words,
        score_words=score_words,
        accept_words=accept_words,
        reason_words=reason_words,
        step_words=step_words,
        run_header=run_header,
    )
    environment.filters.update(
        brief=safe_text.brief,
        linked=safe_text.linked,
        markdown=safe_text.markdown,
        verbatim=safe_text.verbatim,
        where_it_differs=where_it_differs,
    )
    environment.tests["markdown"] = safe_text.looks_like_markdown
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


class _WithoutIndentation(jinja2.ext.Extension):
    """Strips the templates' indentation, which would be a tenth of each page."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"(?m)^[ \t]+", "", source)
