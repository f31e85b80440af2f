"""The date that a file's name gives its run."""

import re
from datetime import datetime

from evalpages.model.run import RunFacts
from evalpages.parsing.dates import moment_in_name

# lm-eval writes the slash of `acme/model` as `__`, and other tools keep only what follows it.
_AFTER_PROVIDER = re.compile(r"[/:]|__")


def date_from_name(path: str, run: RunFacts) -> datetime | None:
    """The date in `gpt-4o-2024-08-06.json` is the model's, if the run names that model."""
    judge = run.judge.model if run.judge else None
    for model in (run.model, judge, run.settings.get("user")):
        if not isinstance(model, str):
            continue
        for part in _AFTER_PROVIDER.split(model):
            if moment_in_name(part):
                path = re.sub(re.escape(part), "model", path, flags=re.IGNORECASE)
    return moment_in_name(path)
