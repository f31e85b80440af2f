"""The name and the header of a run's report, for pages and text alike."""

import json
from datetime import datetime
from typing import Any

from evalpages.model.digest import RunDigest
from evalpages.model.number_formats import day
from evalpages.model.run import DEFAULT_SUITE
from evalpages.model.text import shorten
from evalpages.outputs.wording.measure_words import Figure

_NAME_CHARS = 120  # it is a page's title
_SETTING_CHARS = 60  # a setting can hold a whole prompt
_ALL_SETTINGS_CHARS = 600  # more would push the decision off the first screen


def run_name(run: RunDigest) -> str:
    """A run's title: the suite, and whatever best tells this run from the others in it."""
    facts = run.facts
    if run.suite == DEFAULT_SUITE and facts.title and facts.version and not facts.variant:
        name = f"{facts.title} {facts.version}"  # nobody named the suite, so the title stands in
    elif run.name not in (run.own_id, facts.version):
        name = f"{run.suite} · {run.name}"
    elif facts.variant and facts.version:
        name = f"{run.suite} · {facts.variant} {facts.version}"
    elif facts.variant:
        name = f"{run.suite} · {facts.variant}"
    else:
        name = f"{run.suite} {facts.version or run.own_id.removeprefix(f'{run.suite}/')}"
    return shorten(name, _NAME_CHARS)


def day_beside(run: RunDigest) -> str:
    """The run's date, unless its name says that already."""
    date = day(run.facts.date)
    return "" if date in run.name else date


def dated_name(run: RunDigest) -> str:
    """A run's name and date, such as "2.3 of 5 Jan 2026"."""
    date = day_beside(run)
    return f"{run.name} of {date}" if date else run.name


def header(run: RunDigest) -> list[Figure]:
    """What the run states about itself, without what it leaves out."""
    facts = run.facts
    version = facts.version
    if version and facts.release:
        version += " (release)"
    items = f"{len(run.ids):,}"
    if any(facts.not_run):
        items += f", and {len(facts.not_run):,} not run"
    stated = {
        "Date": _moment(facts.date),
        "Version": version,
        "Commit": facts.commit,
        "Model": facts.model,
        "Settings": _settings(facts.settings),
        "Dataset": facts.dataset,
        "Items": items,
    }
    return [Figure(label, value) for label, value in stated.items() if value]


def _moment(date: datetime | None) -> str:
    """A date, with its time unless that is midnight, which stands for none."""
    if date is None or (date.hour, date.minute) == (0, 0):
        return day(date)
    return f"{day(date)}, {date:%H:%M} UTC"


def _settings(settings: dict[str, Any]) -> str:
    pairs = []
    for key, value in settings.items():
        text = value
        if not isinstance(value, str):
            text = json.dumps(value, ensure_ascii=False)
        pairs.append(f"{key}={shorten(text, _SETTING_CHARS)}")
    return shorten(", ".join(pairs), _ALL_SETTINGS_CHARS)
