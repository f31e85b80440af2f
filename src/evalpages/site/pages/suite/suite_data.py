"""A suite's history as data, for other programs."""

import json

from evalpages.analysis.compare.ranking import Ranking
from evalpages.analysis.history.timeline import Timeline
from evalpages.model import addresses
from evalpages.outputs.as_json import suite_data
from evalpages.site.pages.overview import Overview, SitePage


def _draft(overview: Overview) -> None:
    for suite in overview.timeline.all_suites.values():
        data = suite_data(suite.name, overview.changes[suite])
        data["variants"] = _variants(overview.rankings.get(suite))
        overview.output.files[addresses.suite(suite.name, "json")] = json.dumps(data).encode()


def _variants(ranking: Ranking | None) -> list[dict[str, object]]:
    if ranking is None:
        return []
    variants: list[dict[str, object]] = []
    for place in ranking.ranked + ranking.unranked:
        entry = place.entry
        variants.append({"variant": entry.line.variant, "run": entry.run.id, "rank": place.rank})
    return variants


def _linkable(timeline: Timeline) -> list[str]:
    return [addresses.suite(name, "json") for name in timeline.all_suites]


PAGE = SitePage(_draft, _linkable)
