"""The runs in the files that were named to `evalpages add`."""

from pathlib import Path

from msgspec import Struct, structs

from evalpages.loading.discovery import REVIEW_NAME
from evalpages.loading.grades.pricing import forget_estimates
from evalpages.loading.history import History
from evalpages.loading.loading import load_runs
from evalpages.loading.project import Project
from evalpages.model.digest import RunDigest
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.ordering import natural
from evalpages.model.review import Review
from evalpages.model.run import Run, RunFacts
from evalpages.readers.registry import NATIVE


class Incoming(Struct, eq=False):
    """A run to be stored: ungraded, masked, and with no estimated cost."""

    file: Path
    digest: RunDigest
    run: Run
    shards: list["Incoming"] = []
    """The runs that it was joined from, if any."""

    @property
    def parts(self) -> list["Incoming"]:
        """The runs as their files hold them."""
        return self.shards or [self]


def read_incoming(
    project: Project, named: list[Path], stated: RunFacts
) -> tuple[list[Incoming], list[History]]:
    """Read the named files: each run once, or else raise with every problem.

    A stated id is left to the caller. A review names its run by the file's own id, and shards would
    all claim a stated one.
    """
    stated = structs.replace(stated, id=None)
    histories = []
    problems = []
    claimed: set[Path] = set()
    found: dict[tuple[Path, int], Incoming] = {}
    reviews = [path for path in named if REVIEW_NAME.fullmatch(path.name)]
    for path in sorted(set(named) - set(reviews), key=lambda path: natural(str(path))):
        if path.resolve().is_relative_to(project.runs.resolve()):
            problems.append(Problem("is in the runs folder already", str(path)))
            continue
        try:
            history, runs = load_runs(path, project.settings, stated, graded=False)
        except EvalpagesError as error:
            problems += error.problems
            continue
        histories.append(history)
        problems += _lost_attachments(history)
        claimed |= history.claimed
        for place, each in _by_place(history, runs).items():
            forget_estimates(each.run, project.settings.site.prices)
            # A file may be named twice: by a link, or with its folder.
            found.setdefault(place, each)
    # A pattern such as out/* also names reviews, and the files that belong to another one's run.
    claimed_names = set(map(str, claimed))
    problems = [problem for problem in problems if problem.file not in claimed_names]
    incoming = [each for each in found.values() if each.file not in claimed]
    reviewed = sum(each.digest.review != Review() for each in incoming)
    if not problems and len(reviews) > reviewed:
        cause = "is a review; name the results that it lies beside, and it is stored with them"
        problems = [Problem(cause, str(path)) for path in reviews]
    for each in incoming:
        if each.file.resolve().is_relative_to(project.runs.resolve()):
            problems.append(Problem("is in the runs folder already", str(each.file)))
    if problems:
        raise EvalpagesError(*problems)
    return incoming, histories


def _lost_attachments(history: History) -> list[Problem]:
    """A problem for each attachment that a run file cannot store.

    Only a run file stops for this, since its owner can mend it.
    """
    problems = []
    for file, reading in history.readings.items():
        if reading.format == NATIVE:
            problems += [Problem(cause, str(file)) for cause in reading.refused_attachments]
    return problems


def _by_place(history: History, runs: list[Run]) -> dict[tuple[Path, int], Incoming]:
    """Each run by its real file and its number in that file."""
    whole = dict(zip(history.runs, runs, strict=True))
    found = {}
    for file, reading in history.readings.items():
        for number, digest in enumerate(reading.runs):
            if digest in whole:
                found[file.resolve(), number] = Incoming(file, digest, whole[digest])
    return found
