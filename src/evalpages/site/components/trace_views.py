"""An attempt's trace and its attached files, laid out for pages/trace.html.

A trace's rows are in the order of its tree, each with a bar on a time line.
"""

from collections import Counter
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from evalpages.model import addresses, file_kinds, limits
from evalpages.model.number_formats import count, dollars, megabytes, seconds
from evalpages.model.run import Attachment, Result, Turn
from evalpages.model.traces import TurnTree, turn_costs
from evalpages.store.attachments import stored_files

_DEEPEST = 8  # further in, a name would have no room on a phone
_AGENTS_LISTED = 8
# Addresses are written for an item's page. site_template/js/traces.js mends them for others.
_ROOT = addresses.root_from(addresses.item("suite", "item"))
_KB = 1000


class TurnRow(NamedTuple):
    """One turn of a trace. `bar` is its start and length, in percent of the time line."""

    number: int
    turn: Turn
    name: str
    kind: str
    """One of tool, agent, model and other."""
    agent: str | None
    """The agent that takes over here, unless that is the row's name."""
    depth: int
    bar: tuple[float, float] | None
    figures: str
    is_orphan: bool


class TraceView:
    """What the `trace` macro of trace.html draws."""

    def __init__(self, result: Result) -> None:
        self._tree = tree = TurnTree(result.trace)
        started = [turn for turn in tree.turns if turn.start_s is not None]
        self._start = min((turn.start_s or 0 for turn in started), default=0)
        ends = [(turn.start_s or 0) + (turn.latency_s or 0) for turn in started]
        self.seconds = max(ends, default=0) - self._start
        """The length of the time line; 0 without one."""
        self.is_tree = len(tree.children) > 1 or self.seconds > 0
        self._own_costs = turn_costs(tree, result)
        self._costs = tree.with_inner(self._own_costs)
        self._is_cost_rough = result.cost_estimated or (
            self.is_tree and self._own_costs != tree.costs
        )
        self.rows = self._rows()
        self.orphans = sum(row.is_orphan for row in self.rows)

    def agents(self) -> list[tuple[int, str, str]]:
        """The dearest of several agents, each as its first turn's number, name and figures."""
        tree = self._tree
        first: dict[str, int] = {}
        spent: dict[str, Counter[str]] = {}
        for index in tree.order:
            agent = tree.agents[index]
            if agent:
                first.setdefault(agent, index + 1)
                own = {"cost": self._own_costs[index] or 0, "time": tree.clock_seconds[index] or 0}
                spent.setdefault(agent, Counter()).update(own)
        if len(first) < 2:
            return []
        listed = []
        for agent in sorted(first, key=lambda name: (-spent[name]["cost"], -spent[name]["time"])):
            cost, time = spent[agent]["cost"], spent[agent]["time"]
            figures = [seconds(time) if time else "", dollars(cost) if cost else ""]
            listed.append((first[agent], agent, ", ".join(filter(None, figures))))
        return listed[:_AGENTS_LISTED]

    def _rows(self) -> list[TurnRow]:
        tree = self._tree
        depths: dict[int | None, int] = {None: -1}
        rows = []
        for index in tree.order:
            turn, parent = tree.turns[index], tree.parents[index]
            depths[index] = min(depths[parent] + 1, _DEEPEST)
            name, kind = self._name_and_kind(index)
            row = TurnRow(
                number=index + 1,
                turn=turn,
                name=name,
                kind=kind,
                agent=turn.agent if index in tree.handovers and kind != "agent" else None,
                depth=depths[index],
                bar=self._bar(turn),
                figures=self._figures(index),
                is_orphan=turn.parent is not None and parent is None,
            )
            rows.append(row)
        return rows

    def _name_and_kind(self, index: int) -> tuple[str, str]:
        turn = self._tree.turns[index]
        if turn.tool:
            return turn.tool, "tool"
        is_model_turn = self._tree.is_model_turn(index)
        is_wrapper = index in self._tree.children and not is_model_turn
        if turn.agent and (turn.role == "agent" or (is_wrapper and index in self._tree.handovers)):
            return turn.agent, "agent"
        if is_model_turn:
            return turn.model or turn.role or "message", "model"
        return turn.role or "message", "other"

    def _bar(self, turn: Turn) -> tuple[float, float] | None:
        if turn.start_s is None or not self.seconds:
            return None
        start = 100 * (turn.start_s - self._start) / self.seconds
        return round(start, 2), round(100 * (turn.latency_s or 0) / self.seconds, 2)

    def _figures(self, index: int) -> str:
        """What the turn took. In a tree that includes the turns inside it, and tokens are apart."""
        turn = self._tree.turns[index]
        found = []
        if turn.attachments:
            found.append(count(len(turn.attachments), "attachment"))
        if turn.latency_s is not None:
            found.append(seconds(turn.latency_s))
        if not self.is_tree:
            found += self.tokens(turn)
        cost = self._costs[index] if self.is_tree else turn.cost_usd
        if cost is not None:
            found.append(f"about {dollars(cost)}" if self._is_cost_rough else dollars(cost))
        return " · ".join(found)

    def tokens(self, turn: Turn) -> list[str]:
        """The turn's tokens in and out, as far as it states them."""
        counts = {"in": turn.input_tokens, "out": turn.output_tokens}
        return [f"{n:,} tokens {way}" for way, n in counts.items() if n is not None]

    def details(self, turn: Turn) -> str:
        """What an open turn of a tree says besides its row."""
        found = self.tokens(turn)
        if turn.start_s is not None:
            found.insert(0, f"Started at {seconds(turn.start_s)}")
        return " · ".join(found)


class AttachmentView(NamedTuple):
    """What the `files` macro of pages/trace.html draws."""

    kind: Literal["image", "download", "link", "absent"]
    name: str
    address: str = ""
    note: str = ""
    saved_as: str = ""


def attachment_view(attachment: Attachment) -> AttachmentView:
    """A collected attachment as it is shown: an image, a download, a link, or why it is absent."""
    stored = stored_files.name_of(attachment)
    if stored is None and attachment.url:
        return AttachmentView("link", attachment.name or attachment.url, attachment.url)
    if stored is None:
        return AttachmentView("absent", attachment.name or "A file", note=attachment.left_out or "")
    address = _ROOT + addresses.attachment(stored)
    if file_kinds.is_image(stored):
        return AttachmentView("image", attachment.name or "Image", address)
    name = attachment.name or "File"
    saved_as = name
    if not PurePosixPath(name).suffix:
        saved_as += PurePosixPath(stored).suffix
    return AttachmentView("download", name, address, _size(attachment.size or 0), saved_as)


def _size(size: int) -> str:
    if size >= limits.MB:
        return megabytes(size)
    return f"{max(1, round(size / _KB))} kB"
