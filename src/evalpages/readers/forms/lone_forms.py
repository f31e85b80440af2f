"""A dataset, rubric or judge form that lies beside results, and applies with no setting."""

from collections import defaultdict
from pathlib import Path

from msgspec import Struct, structs

from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.settings import Definitions, Settings
from evalpages.parsing.definitions import load_dataset, load_judge, load_rubric
from evalpages.readers.forms.form_kinds import RESULTS, kind_of_file

_LOADERS = {"dataset": load_dataset, "rubric": load_rubric, "judge": load_judge}


class LoneForms(Struct):
    """The forms of the folders that hold results."""

    definitions: dict[Path, Definitions] = {}
    """By folder."""
    files: set[Path] = set()
    used: dict[Path, str] = {}
    """Each file that was read, with its kind."""
    problems: list[Problem] = []
    warnings: list[str] = []


def read_lone_forms(results: list[Path], others: list[Path], settings: Settings) -> LoneForms:
    """The forms among `others`. One that the settings name is left to them, but for typed results.

    `init --forms` names its forms for one suite, and puts the results form beside them.
    """
    folders = {path.parent for path in results}
    typed = {path.parent for path in results if kind_of_file(path) == RESULTS}
    named = {Path(file).resolve() for file in settings.files}
    by_place = defaultdict(list)
    for path in others:
        if path.parent in typed or (path.parent in folders and path.resolve() not in named):
            kind = kind_of_file(path)
            if kind in _LOADERS:
                by_place[path.parent, kind].append(path)
    forms = LoneForms()
    for (folder, kind), paths in by_place.items():
        forms.files.update(paths)
        if len(paths) > 1:
            is_settled = all(path.resolve() in named for path in paths)
            if not is_settled and getattr(settings.default_definitions, kind) is None:
                forms.problems.append(_rivals(folder, kind, paths))
            continue
        try:
            read = _LOADERS[kind](paths[0].name, folder, forms.warnings, settings.site.encoding)
        except EvalpagesError as error:
            forms.problems += error.problems
            continue
        forms.used[paths[0]] = kind
        setattr(forms.definitions.setdefault(folder, Definitions()), kind, read)
    return forms


def _rivals(folder: Path, kind: str, paths: list[Path]) -> Problem:
    names = " and ".join(path.name for path in paths)
    cause = (
        f"{names} are each a {kind}, and only one can apply to the results beside them; "
        f"keep one in this folder, or name one as `{kind}` in the settings"
    )
    return Problem(cause, str(folder))


def with_forms(settings: Settings, forms: Definitions) -> Settings:
    """The settings, with the forms wherever they name nothing of that kind."""

    def filled(own: Definitions) -> Definitions:
        return Definitions(
            own.dataset or forms.dataset, own.rubric or forms.rubric, own.judge or forms.judge
        )

    by_suite = {suite: filled(own) for suite, own in settings.definitions_by_suite.items()}
    return structs.replace(
        settings,
        definitions_by_suite=by_suite,
        default_definitions=filled(settings.default_definitions),
    )
