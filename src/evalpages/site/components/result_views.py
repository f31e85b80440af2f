"""A run's results as HTML, on pages and in the data files that item pages load."""

from collections.abc import Container
from functools import lru_cache, partial
from html import escape

from markupsafe import Markup
from msgspec import structs

from evalpages.loading.diagnosis.attribution import explain
from evalpages.loading.digests.digesting import failed_attempt
from evalpages.model import addresses
from evalpages.model.attempts import ERRORED, FAILED, item_outcome, outcome_of
from evalpages.model.digest import RunDigest
from evalpages.model.failure import Failure
from evalpages.model.review import answer_name
from evalpages.model.run import Attachment, Result, Turn
from evalpages.site.components import preference_views
from evalpages.site.components.expected_calls import call_pair
from evalpages.site.components.result_scores import (
    ScoreLines,
    criterion_chips,
    field_rows,
    figures,
    pass_marks,
)
from evalpages.site.components.trace_views import AttachmentView, TraceView, attachment_view
from evalpages.site.packing import data_script
from evalpages.site.repeated_answers import AnswerFiles
from evalpages.site.retention import Retention, TrimmedResult
from evalpages.site.templates import Templates
from evalpages.store.cache import key_for
from evalpages.store.result_store import ResultStore, chunks
from evalpages.store.withholding import is_withheld

_Given = tuple[str, str | None, str | None]  # an item, its input and its golden answer
_NAME_LENGTH = 16  # of a hash that names a data file
_GIVEN_CHARS = 60_000  # a file's worth: few files, yet each is quick to load for one item


class ResultRenderer:
    """Renders results with pages/result.html, as far as the publish settings allow.

    An item's page holds only its latest result. All others are rendered into their run's data
    files, and site_template/js/data.js puts one together when a reader asks for it. A row there has
    the item, its HTML, the number of the file with its input and golden answer, the address of the
    earlier file with its answer if that repeats, and what the marking sheet needs.
    """

    def __init__(
        self, templates: Templates, store: ResultStore, level: str, retention: Retention
    ) -> None:
        """`level` is the `publish.text` setting."""
        self.templates = templates
        self.store = store
        self.level = level
        self.retention = retention
        self.score_lines = lru_cache(maxsize=16)(partial(ScoreLines, templates))
        self._helpers = lru_cache(maxsize=16)(partial(ResultHelpers, self))
        self._given_file = lru_cache(maxsize=128)(self._render_given)

    def html(self, run: RunDigest, attempts: list[Result], is_on_page: bool = False) -> Markup:
        """One item's attempts as HTML. On a page they include what data files hold apart."""
        published = self.retention.published(run, attempts)
        return self._render(run, published, self._helpers(run), is_on_page)

    def _render(
        self, run: RunDigest, attempts: list[Result], show: "ResultHelpers", is_on_page: bool
    ) -> Markup:
        main = main_attempt(attempts)
        in_full = self.templates.macro("result", "result")(
            enumerate(attempts, 1),
            len(attempts) > 1,
            main,
            run.failures.get(main.id),
            run.review.items.get(main.id),
            show,
            is_on_page,
        )
        meetings = preference_views.meetings(attempts)
        if not meetings:
            return in_full
        given = self.templates.macro("result", "given")(main) if is_on_page else ""
        draw = self.templates.macro("preferences", "result")
        return draw(meetings, main, given, in_full, show)

    def data_files(self, run: RunDigest, answer_files: AnswerFiles) -> dict[str, bytes]:
        """A run's data files by address: its results, and their inputs and golden answers.

        The files of inputs are named by their content, so runs over the same items share them.
        An answer that repeats is left out, and its row names the earlier file that has it.
        """
        files = {}
        given = _GivenGroups()
        show = ResultHelpers(self, run, repeated=answer_files)
        for number, positions in enumerate(chunks(run)):
            rows = []
            for stored in self.store.fetch(run, positions):
                attempts = self.retention.published(run, stored)
                item = attempts[0].id
                html = str(self._render(run, attempts, show, is_on_page=False))
                given_number = given.add(main_attempt(attempts))
                to_mark = self._to_mark(run, attempts)
                rows.append((item, html, given_number, answer_files.get(item), *to_mark))
            files[addresses.run_data(run.id, str(number))] = data_script(rows)
        names = []
        for group in given.groups:
            name = key_for(group)[:_NAME_LENGTH]
            names.append(name)
            files[addresses.given_data(name)] = self._given_file(tuple(group))
        files[addresses.run_data(run.id, "given")] = data_script(names)
        return files

    def _to_mark(self, run: RunDigest, attempts: list[Result]) -> tuple[str, ...]:
        """The answer's code and the grader's outcome, for the sheet of a reader's marks.

        Nothing unless the whole answer is published, since its code would give away a short one.
        """
        code = answer_name(run.answer(attempts[0].id))
        if code is None:
            return ()
        for result in attempts:
            is_shown = bool(result.output or result.trace) and not is_withheld(result, self.level)
            lacks_trace = bool(result.trace) and not self.retention.has_traces(run)
            if not is_shown or lacks_trace or result.preference:
                return ()
        return code, item_outcome("".join(map(outcome_of, attempts)))

    def _render_given(self, group: tuple[_Given, ...]) -> bytes:
        render = self.templates.macro("result", "given")
        rows = []
        for item, text, golden in group:
            rows.append((item, str(render(Result(id=item, input=text, expected=golden)))))
        return data_script(rows)

    def side(self, run: RunDigest, item: str) -> "Side":
        """The item's main attempt in a run, for showing beside another."""
        return Side(run, main_attempt(self.attempts(run, item)), self._helpers(run))

    def attempts(self, run: RunDigest, item: str) -> list[Result]:
        """The item's attempts in a run, as far as they are published."""
        return self.retention.published(run, self.store.fetch_item(run, item))


def main_attempt(attempts: list[Result]) -> Result:
    """The attempt that stands for its item: a failure if there is one, else a pass."""
    if len(attempts) == 1:
        return attempts[0]
    failed = failed_attempt(attempts)
    if failed:
        return failed
    for attempt in attempts:
        if attempt.passed:
            return attempt
    return attempts[0]


class _GivenGroups:
    """Inputs and golden answers, gathered into a group for each data file."""

    def __init__(self) -> None:
        self.groups: list[list[_Given]] = []
        self._room = 0

    def add(self, result: Result) -> int | None:
        """The number of the group that took the result's texts; None if it has none."""
        size = len(result.input or "") + len(result.expected or "")
        if not size:
            return None
        if self._room <= 0:
            self.groups.append([])
            self._room = _GIVEN_CHARS
        self.groups[-1].append((result.id, result.input, result.expected))
        self._room -= size
        return len(self.groups) - 1


class ResultHelpers:
    """What the templates ask about one run's attempts. They know it as `show`."""

    def __init__(
        self, renderer: ResultRenderer, run: RunDigest, repeated: Container[str] = ()
    ) -> None:
        """`repeated` are the items whose answers an earlier run has published."""
        self.repeated = repeated
        self.level = renderer.level
        self.has_traces = renderer.retention.has_traces(run)
        self.is_whole = renderer.retention.is_whole(run)
        self.facts = run.facts
        self.corrections = run.corrections
        self._run = run
        self.rubric = run.facts.rubric
        self.slug = addresses.run_slug(run.id)
        self._score_lines = renderer.score_lines(pass_marks(run)).html
        self._fields = frozenset(run.facts.answer_fields)
        self._templates = renderer.templates

    def scores(self, result: Result) -> Markup:
        """The fields of a JSON answer, and then the other scores."""
        draw = self._templates.macro("result", "scores")
        if not self._fields:
            return Markup(draw([], self._score_lines(result)))
        others = {name: value for name, value in result.scores.items() if name not in self._fields}
        lines = self._score_lines(structs.replace(result, scores=others))
        return Markup(draw(field_rows(result, self._fields), lines))

    def status(self, result: Result) -> Markup:
        """The attempt's outcome, and the line of its figures."""
        outcome = self._templates.marks.outcome(outcome_of(result))
        if result.id in self.corrections:
            outcome = Markup("Grader: ") + outcome
        note = escape(figures(result, self.facts), quote=False)
        return Markup(f'{outcome} <span class="ep-note">{note}</span>')

    def outcome(self, item: str) -> Markup:
        """The item's outcome in the run, once people have had their say."""
        return self._templates.marks.outcome(self._run.attempts_at(item))

    def own_failure(self, result: Result) -> Failure | None:
        """What went wrong in an attempt other than the one that speaks for its item."""
        if outcome_of(result) not in (FAILED, ERRORED) or self.is_withheld(result):
            return None
        return explain(result, (), self.rubric)

    def expected_call(self, result: Result, suspect: int | None) -> Markup:
        """What was expected at the suspect turn, if that is known."""
        pair = call_pair(result, suspect)
        if pair is None:
            return Markup()
        return Markup(self._templates.macro("explanations", "beside_call")(pair))

    def is_withheld(self, result: Result) -> bool:
        """Whether `publish.text` keeps the attempt's text off the site."""
        return is_withheld(result, self.level)

    def is_trimmed(self, result: Result) -> bool:
        """Whether `publish.keep` has dropped the attempt's text."""
        return isinstance(result, TrimmedResult)

    def chips(self, result: Result) -> list[tuple[str, str]]:
        """The tone and text of the points for each criterion."""
        return criterion_chips(result, self.rubric)

    def files(self, attachments: list[Attachment]) -> list[AttachmentView]:
        """The attachments, as they are drawn."""
        return list(map(attachment_view, attachments))

    def trace(self, result: Result) -> TraceView:
        """The attempt's trace, as it is drawn."""
        return TraceView(result)

    def first_error(self, turns: list[Turn]) -> int | None:
        """The number of the first turn with an error, from 1."""
        for number, turn in enumerate(turns, start=1):
            if turn.error:
                return number
        return None


class Side:
    """One attempt, for showing beside another."""

    def __init__(self, run: RunDigest, result: Result, show: ResultHelpers) -> None:
        self.run = run
        self.result = result
        self.show = show
        self.attempts = run.attempts_at(result.id)
        self.calls: list[Turn] = []
        self.call_turns: list[int] = []
        """Each call's number in the trace view."""
        for number, turn in enumerate(result.trace, 1):
            if show.has_traces and turn.tool:
                self.calls.append(turn)
                self.call_turns.append(number)
