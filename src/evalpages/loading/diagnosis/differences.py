"""The first difference that matters between what an agent did and what was expected of it."""

from collections import OrderedDict, defaultdict
from collections.abc import Hashable, Iterator
from itertools import chain
from typing import NamedTuple

from evalpages.loading.diagnosis.arguments import Mismatch, mismatches, shown
from evalpages.model.run import ExpectedCall, Result, Turn
from evalpages.model.text import shorten
from evalpages.model.traces import is_look_up

_ERROR_CHARS = 90  # leaves room for the call that it is about
_AGENT_ROLES = ("assistant", "agent", "ai", "model")

# How surely a difference explains a failure, the surest first. Within one, the earliest wins.
_DID_WRONG, _LEFT_OUT, _NEVER_SAID, _RIGHT_CALL_FAILED, _SLIGHT = range(5)


class Difference(NamedTuple):
    """One way in which an agent departed from what was expected, and where the trace shows it."""

    rank: int
    turn: int
    """Counted from 1; 0 when there is no trace."""
    what: str
    expected: ExpectedCall | None = None
    """The call that should have been made there, if any should."""

    @property
    def is_about_a_call_made(self) -> bool:
        """Whether the turn holds the call at fault, and is not just where the agent ended."""
        return self.rank not in (_LEFT_OUT, _NEVER_SAID)

    @property
    def is_tools_fault(self) -> bool:
        """The agent made the very call that was expected, and it returned an error."""
        return self.rank == _RIGHT_CALL_FAILED


class _Pair(NamedTuple):
    """An expected call, and the turn of the call that was made for it."""

    turn: int
    expected: ExpectedCall
    mismatches: list[Mismatch]


def first_difference(result: Result) -> Difference | None:
    """The difference that best explains a failure.

    None when nothing was expected, nothing differs, or too little was recorded to tell.
    """
    found = _unsaid(result)
    if result.expected_calls is not None and result.trace:
        found += _call_differences(result.expected_calls, result.trace)
    return min(found, key=lambda each: (each.rank, each.turn), default=None)


def _call_differences(expected: list[ExpectedCall], trace: list[Turn]) -> list[Difference]:
    succeeded = {}
    errored = {}
    for number, turn in enumerate(trace, 1):
        if turn.tool and turn.error:
            errored[number] = turn
        elif turn.tool:
            succeeded[number] = turn
    waiting = list(expected)
    found = []
    pairs = _take_pairs(waiting, succeeded)
    for pair in pairs:
        if pair.mismatches:
            found.append(_wrong_argument(pair))
    for pair in _take_pairs(waiting, errored):
        found.append(_failed_call(pair, trace[pair.turn - 1]))
    paired = _CallIndex()
    for position, pair in enumerate(pairs):
        paired.add(position, pair.expected.tool, pair.expected.arguments)
    for number, turn in succeeded.items():
        if not is_look_up(turn.tool or ""):
            alike = [pairs[position] for position in paired.alike(turn.tool, turn.arguments)]
            found.append(_surplus_call(number, turn, alike, waiting))
    if waiting:
        found.append(_missing_call(waiting[0], trace))
    return found


def _take_pairs(waiting: list[ExpectedCall], calls: dict[int, Turn]) -> list[_Pair]:
    """Pair expected calls with those of the same tool, the most alike first, and remove both."""
    unpaired = dict(enumerate(waiting))
    index = _CallIndex()
    for number, turn in calls.items():
        index.add(number, turn.tool, turn.arguments)
    pairs = []

    def candidates(position: int) -> Iterator[_Pair]:
        expected = unpaired[position]
        for number in index.alike(expected.tool, expected.arguments):
            yield _Pair(number, expected, _mismatches(calls[number], expected))

    def take(position: int, pair: _Pair | None) -> None:
        if pair and position in unpaired and pair.turn in calls:
            del unpaired[position], calls[pair.turn]
            index.remove(pair.turn)
            pairs.append(pair)

    # Right calls first. An expected call without arguments accepts any, so it chooses last.
    for position in sorted(unpaired, key=lambda position: not waiting[position].arguments):
        right = (pair for pair in candidates(position) if not pair.mismatches)
        take(position, next(right, None))
    wrong = [(position, pair) for position in unpaired for pair in candidates(position)]
    for position, pair in sorted(wrong, key=lambda each: _unlikeness(each[1])):
        take(position, pair)
    # In a long trace, others may have taken all the calls that one was compared with.
    for position in list(unpaired):
        take(position, min(candidates(position), key=_unlikeness, default=None))
    waiting[:] = unpaired.values()
    return pairs


def _mismatches(turn: Turn, expected: ExpectedCall) -> list[Mismatch]:
    """The call's wrong arguments, the gravest first. A trace that records none shows none."""
    if turn.arguments is None:
        return []
    return sorted(mismatches(turn.arguments, expected.arguments), key=lambda each: each.is_slight)


def _unlikeness(pair: _Pair) -> tuple[bool, int, int]:
    """A key that sorts the pairs whose calls are most alike first."""
    grave = [each for each in pair.mismatches if not each.is_slight]
    is_about_another_thing = _is_about_another_thing(pair.expected, grave)
    return is_about_another_thing, len(grave), len(pair.mismatches)


def _is_about_another_thing(expected: ExpectedCall, differing: list[Mismatch]) -> bool:
    subject = _subject(expected.arguments)
    return any(each.path == subject for each in differing)


def _subject(arguments: object) -> str | None:
    """The name of the first argument, which mostly says what a call is about."""
    if not isinstance(arguments, dict) or not arguments:
        return None
    names: list[str] = list(arguments)
    return names[0]


def _call_words(tool: str | None, arguments: object) -> str:
    subject = _subject(arguments)
    if isinstance(arguments, dict) and subject:
        return f"{tool} with {subject} {shown(arguments[subject])}"
    return f"{tool}"


def _wrong_argument(pair: _Pair) -> Difference:
    first = pair.mismatches[0]
    rank = _SLIGHT if first.is_slight else _DID_WRONG
    what = f"Called {pair.expected.tool} {first.words()}."
    return Difference(rank, pair.turn, what, pair.expected)


def _failed_call(pair: _Pair, turn: Turn) -> Difference:
    error = shorten(turn.error or "", _ERROR_CHARS).removeprefix("Error: ")
    if pair.mismatches:
        what = f"Called {turn.tool} {pair.mismatches[0].words()}. It failed: {error}"
        return Difference(_DID_WRONG, pair.turn, what, pair.expected)
    what = f"Called {turn.tool} as expected, but it failed: {error}"
    return Difference(_RIGHT_CALL_FAILED, pair.turn, what, pair.expected)


def _surplus_call(
    number: int, turn: Turn, pairs: list[_Pair], missing: list[ExpectedCall]
) -> Difference:
    """The difference for a call that changes something, and that no expected call is left for."""
    for pair in pairs:
        differing = _mismatches(turn, pair.expected)
        if _is_about_another_thing(pair.expected, differing):
            continue
        if differing and number < pair.turn:  # a wrong call, which the agent tried to put right
            return _wrong_argument(_Pair(number, pair.expected, differing))
        what = f"Called {_call_words(turn.tool, turn.arguments)} once too often."
        return Difference(_DID_WRONG, number, what)
    what = f"Called {_call_words(turn.tool, turn.arguments)}, which was not expected"
    if missing:
        what += f", and never called {missing[0].tool}"
    return Difference(_DID_WRONG, number, f"{what}.", missing[0] if missing else None)


def _missing_call(call: ExpectedCall, trace: list[Turn]) -> Difference:
    what = f"Never called {_call_words(call.tool, call.arguments)}"
    last = _last_act(trace)
    if trace[last - 1].tool:
        what += f"; it ended with {trace[last - 1].tool}"
    return Difference(_LEFT_OUT, last, f"{what}.", call)


def _unsaid(result: Result) -> list[Difference]:
    """The difference for the first text under `must_say` that the agent never said."""
    if not result.must_say:
        return []
    replies = [result.output]
    for turn in result.trace:
        if _is_reply(turn):
            replies.append(turn.content)
    said = _comparable("\n".join(filter(None, replies)))
    if not said and not result.trace:
        return []
    for text in result.must_say:
        if _comparable(text) not in said:
            what = f"Never said {shown(text)}."
            return [Difference(_NEVER_SAID, _last_act(result.trace), what)]
    return []


def _comparable(text: str) -> str:
    """A text in the form in which tau-bench compares, so that 1,000 says 1000."""
    return text.casefold().replace(",", "")


def _is_reply(turn: Turn) -> bool:
    return not turn.tool and (turn.role or "").lower() in _AGENT_ROLES


def _last_act(trace: list[Turn]) -> int:
    """The agent's last turn. It is the place to look for what was never done."""
    for number in range(len(trace), 0, -1):
        if trace[number - 1].tool or _is_reply(trace[number - 1]):
            return number
    return len(trace)


# Finding the calls that are most alike, without comparing every pair


# Up to this many calls of one tool, all are compared. It keeps the time in step with the trace.
_MOST_COMPARED = 40


class _CallIndex:
    """Numbered calls, filed under their tool and under each value in their arguments."""

    def __init__(self) -> None:
        self._keys: dict[int, list[Hashable]] = {}
        # A plain dict gets slow to start reading as its first entries are removed.
        self._numbers: defaultdict[Hashable, OrderedDict[int, None]] = defaultdict(OrderedDict)

    def add(self, number: int, tool: str | None, arguments: object) -> None:
        """File a call."""
        self._keys[number] = _index_keys(tool, arguments)
        for key in self._keys[number]:
            self._numbers[key][number] = None

    def remove(self, number: int) -> None:
        """Take a call out, so that it is not found again."""
        for key in self._keys.pop(number):
            del self._numbers[key][number]

    def alike(self, tool: str | None, arguments: object) -> list[int]:
        """The calls of this tool, in order.

        Of too many, only those that share the rarest values.
        """
        sharing = [self._numbers[key] for key in _index_keys(tool, arguments)]
        sharing.sort(key=len)
        found = set()
        for number in chain.from_iterable(sharing):
            found.add(number)
            if len(found) == _MOST_COMPARED:
                break
        return sorted(found)


def _index_keys(tool: str | None, arguments: object) -> list[Hashable]:
    return [tool, *_plain_values(arguments, (tool,))]


def _plain_values(data: object, path: tuple[Hashable, ...]) -> Iterator[Hashable]:
    """Each plain value inside the data, with the path that leads to it."""
    if isinstance(data, dict):
        for name, inner in data.items():
            yield from _plain_values(inner, (*path, name))
    elif isinstance(data, list):
        for position, inner in enumerate(data):
            yield from _plain_values(inner, (*path, position))
    else:
        yield path, data
