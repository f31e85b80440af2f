"""A run's results as HTML, rendered once into the data files that item pages load."""

from collections.abc import Iterator
from itertools import pairwise

from markupsafe import Markup

from evalpages.digest import RunDigest, outcome_of
from evalpages.loading import shelf
from evalpages.loading.cache import Cache
from evalpages.loading.digesting import failed_attempt
from evalpages.loading.withholding import is_withheld
from evalpages.model import Result
from evalpages.outputs import numbers
from evalpages.site import marks, texts
from evalpages.site.page import data_script
from evalpages.site.templates import Templates


class ResultRenderer:
    def __init__(
        self, templates: Templates, cache: Cache, level: str, with_traces: set[str]
    ) -> None:
        """`level` is the `publish.text` setting, and `with_traces` the runs that keep traces."""
        self.templates = templates
        self.cache = cache
        self.level = level
        self.with_traces = with_traces

    def html(self, run: RunDigest, attempts: list[Result], is_on_page: bool = False) -> Markup:
        item = attempts[0].id
        return Markup(
            self.templates.render(
                "result",
                attempts=attempts,
                telling=telling_attempt(attempts),
                failure=run.failures.get(item),
                note=run.review.items.get(item),
                show=_Shown(self, run, is_on_page),
            )
        )

    def chunks(self, run: RunDigest) -> Iterator[bytes]:
        for start, end in pairwise([*shelf.shelf_of(run).chunk_starts, len(run.ids)]):
            items = shelf.fetch(run, range(start, end), self.cache)
            yield data_script({each[0].id: str(self.html(run, each)) for each in items})

    def telling(self, run: RunDigest, item: str) -> Result:
        return telling_attempt(shelf.fetch_item(run, item, self.cache))

    def side(self, run: RunDigest, result: Result) -> "Side":
        return Side(run, result, _Shown(self, run, is_on_page=False))


def telling_attempt(attempts: list[Result]) -> Result:
    """The one to read first: a failure if there is one, else a pass."""
    return failed_attempt(attempts) or next((a for a in attempts if a.passed), attempts[0])


class _Shown:
    """What the templates ask about one run's attempts."""

    def __init__(self, renderer: ResultRenderer, run: RunDigest, is_on_page: bool) -> None:
        self.level = renderer.level
        self.has_traces = run.id in renderer.with_traces
        self.rubric = run.facts.rubric
        self.is_on_page = is_on_page

    def outcome(self, result: Result) -> Markup:
        return marks.outcome(outcome_of(result))

    def is_withheld(self, result: Result) -> bool:
        return is_withheld(result, self.level)

    def has_rendered_view(self, result: Result) -> bool:
        """Rendering is slow, so data files hold it for failures only."""
        is_wanted = self.is_on_page or result.passed is False
        return is_wanted and texts.looks_like_markdown(result.output or "")

    def figures(self, result: Result) -> str:
        found = []
        if result.score is not None:
            found.append(f"score {result.score:g}")
        if result.cost_usd is not None:
            found.append(numbers.dollars(result.cost_usd) + " estimated" * result.cost_estimated)
        if result.latency_s is not None:
            found.append(numbers.seconds(result.latency_s))
        if result.steps is not None:
            found.append(numbers.count(result.steps, "step"))
        if result.hit_limit:
            found.append("reached the limit")
        if result.input_tokens is not None:
            found.append(f"{result.input_tokens:,} tokens in")
        if result.output_tokens is not None:
            found.append(f"{result.output_tokens:,} tokens out")
        if result.human_passed is not None:
            found.append(f"human label: {'pass' if result.human_passed else 'fail'}")
        return " · ".join(found)

    def chips(self, result: Result) -> list[tuple[str, str]]:
        """Each criterion's tone and text; with a rubric, the total too."""
        possible = {c.name: c.points for c in self.rubric.criteria} if self.rubric else {}
        chips = []
        for name, points in result.criteria.items():
            if name in possible:
                tone = "passed" if points == possible[name] else "mixed" if points else "failed"
                chips.append((tone, f"{name} {points:g}/{possible[name]:g}"))
            else:
                chips.append(("", f"{name} {numbers.trimmed(points, 3)}"))
        if self.rubric and possible.keys() <= result.criteria.keys():
            total, needed = (
                sum(result.criteria[name] for name in possible),
                self.rubric.passing_score,
            )
            ending = "" if needed is None else f", {needed:g} to pass"
            chips.append(("", f"Total {total:g}/{self.rubric.possible:g}{ending}"))
        return chips


class Side:
    """One attempt, for showing beside another."""

    def __init__(self, run: RunDigest, result: Result, show: _Shown) -> None:
        self.run = run
        self.result = result
        self.show = show
        self.attempts = run.attempts_at(result.id)
        self.calls = [turn for turn in result.trace if turn.tool] if show.has_traces else []
