"""What a suite's variants show together."""

from evalpages.analysis.suite import Suite
from evalpages.model.attempts import pass_share


def unsolved(suite: Suite) -> list[str]:
    """Items that some variant's latest run failed and none passed."""
    latest = [line.entries[-1] for line in suite.lines]
    items = []
    for item in suite.items:
        attempts = ""
        for entry in latest:
            attempts += entry.run.attempts_at(item)
        if pass_share(attempts) == 0:
            items.append(item)
    return items
