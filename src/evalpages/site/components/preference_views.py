"""Preferences as pages show them: a run's tables, and an item's answers with their judgments."""

from statistics import fmean

from msgspec import Struct

from evalpages.analysis.preferences import EVEN, Pair, Preferences
from evalpages.analysis.stats.contests import rating
from evalpages.model.number_formats import interval, percent
from evalpages.model.preferences import WORTH_TO_B, choices
from evalpages.model.run import Preference, Result
from evalpages.outputs.wording.preference_words import rank_text, tally
from evalpages.site.draft import Draft, PageTable

_GRID_SIDES = 12  # a wider grid cannot be read; the JSON has every pair


class Cell(Struct):
    """How one side did against another."""

    rate: str
    verdict: str
    tally: str


class Ranking(Struct):
    """What preferences.html draws of three or more sides."""

    table: PageTable
    grid: dict[str, list[Cell | None]]


def ranking(page: Draft, preferences: Preferences | None) -> Ranking | None:
    """The table and the grid that rank a run's sides; None unless it has more than two."""
    if preferences is None or len(preferences.sides) == 2:
        return None
    return Ranking(_table(page, preferences), _grid(preferences))


def _table(page: Draft, preferences: Preferences) -> PageTable:
    """Each side's rank, win rate and rating, the strongest first."""
    rows = []
    for each in preferences.standings:
        rate = each.rate
        name = each.name + (" (baseline)" if each.name == preferences.baseline else "")
        span = page.marks.interval_bar(rate.rate or 0, rate.lo or 0, rate.hi or 0)
        span += interval(rate.lo, rate.hi)
        points = "" if each.strength is None else f"{rating(each.strength):,.0f}"
        rows.append((name, rank_text(each), points, percent(rate.rate), span, f"{rate.n:,}"))
    headings = ("Side", "Rank", "#Rating", "#Win rate", "95% interval", "#Items")
    return page.table("ranking", "Ranking", headings, rows)


def _grid(preferences: Preferences) -> dict[str, list[Cell | None]]:
    """How each of the strongest sides did against each other one; None where they never met."""
    cells = {}
    for pair in preferences.pairs:
        for each in (pair, pair.turned()):
            cells[each.b, each.a] = _cell(each)
    sides = [each.name for each in preferences.standings[:_GRID_SIDES]]
    return {side: [cells.get((side, rival)) for rival in sides] for side in sides}


def _cell(pair: Pair) -> Cell:
    return Cell(percent(pair.rate.rate), pair.verdict, tally(pair))


class Meeting(Struct):
    """Two answers to one item, and the attempts that judged them."""

    answers: dict[str, str | None]
    """By side."""
    attempts: list[tuple[Result, Preference]]

    @property
    def winner(self) -> str | None:
        """The side that won most; empty if neither did, and None with no judgment."""
        one, other = self.answers
        worths = []
        for _, preference in self.attempts:
            for choice in choices(preference).values():
                worth = WORTH_TO_B[choice]
                worths.append(worth if preference.b == other else 1 - worth)
        if not worths:
            return None
        if fmean(worths) == EVEN:
            return ""
        return other if fmean(worths) > EVEN else one


def meetings(attempts: list[Result]) -> list[Meeting]:
    """An item's attempts, gathered so that two answers are shown once for both orders."""
    found: dict[frozenset[tuple[str, str | None]], Meeting] = {}
    for result in attempts:
        preference = result.preference
        if preference and preference.a != preference.b:
            answers = {preference.a: preference.answer_a, preference.b: preference.answer_b}
            meeting = found.setdefault(frozenset(answers.items()), Meeting(answers, []))
            meeting.attempts.append((result, preference))
    return list(found.values())
