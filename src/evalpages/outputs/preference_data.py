"""A run's preferences as plain data. Every key here is a promise to other programs."""

from typing import Any

from evalpages.analysis.report import Report
from evalpages.analysis.stats.rates import Rate


def pairs_data(report: Report) -> list[dict[str, Any]]:
    """An entry for every two sides that met, as seen by `b`."""
    preferences = report.summary.preferences
    entries = []
    for pair in preferences.pairs if preferences else ():
        entry = {"suite": report.run.suite, "run": report.run.id, "a": pair.a, "b": pair.b}
        counts = {"wins": pair.wins, "ties": pair.ties, "losses": pair.losses}
        entries.append(entry | counts | _rate("win_rate", pair.rate) | {"verdict": pair.verdict})
    return entries


def run_data(report: Report) -> dict[str, Any] | None:
    """The pairs, the sides from the strongest down, and the checks of the judge."""
    preferences = report.summary.preferences
    if preferences is None:
        return None
    sides = []
    for each in preferences.standings:
        ranks = {"best_rank": each.best_rank, "worst_rank": each.worst_rank}
        sides.append(
            {"name": each.name, **_rate("win_rate", each.rate), "strength": each.strength, **ranks}
        )
    agreement = []
    for judge in preferences.agreements:
        kappa = judge.kappa(judge.rate.rate)
        agreement.append(
            {"judge": judge.judge or None, **_rate("rate", judge.rate), "kappa": kappa}
        )
    data: dict[str, Any] = {"baseline": preferences.baseline, "pairs": pairs_data(report)}
    data |= {"sides": sides, "agreement": agreement, "position": None}
    position = preferences.position(report.settings.thresholds)
    if position:
        keys = ("n", "consistency", "lean", "lo", "hi", "verdict")
        data["position"] = {key: getattr(position, key) for key in keys}
        data["position"]["matters"] = preferences.could_lean_decide(report.settings.thresholds)
    return data


def _rate(name: str, rate: Rate) -> dict[str, Any]:
    return {"n": rate.n, name: rate.rate, "lo": rate.lo, "hi": rate.hi}
