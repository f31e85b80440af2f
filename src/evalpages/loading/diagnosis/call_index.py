"""Finding the calls that are most like a given one, without comparing it with every call."""

from collections import OrderedDict, defaultdict
from collections.abc import Hashable, Iterator
from itertools import chain

# Up to this many calls of one tool, all are compared. It keeps the time in step with the trace.
_MOST_COMPARED = 40


class CallIndex:
    """Numbered calls, filed under their tool and under each value in their arguments."""

    def __init__(self) -> None:
        self._keys: dict[int, list[Hashable]] = {}
        # A plain dict gets slow to start reading as its first entries are removed.
        self._numbers: defaultdict[Hashable, OrderedDict[int, None]] = defaultdict(OrderedDict)

    def add(self, number: int, tool: str | None, arguments: object) -> None:
        """File a call."""
        self._keys[number] = _keys(tool, arguments)
        for key in self._keys[number]:
            self._numbers[key][number] = None

    def remove(self, number: int) -> None:
        """Take a call out, so that it is not found again."""
        for key in self._keys.pop(number):
            del self._numbers[key][number]

    def alike(self, tool: str | None, arguments: object) -> list[int]:
        """The calls of this tool, in order. Of too many, those that share the rarest values."""
        sharing = [self._numbers[key] for key in _keys(tool, arguments)]
        sharing.sort(key=len)
        found = set()
        for number in chain.from_iterable(sharing):
            found.add(number)
            if len(found) == _MOST_COMPARED:
                break
        return sorted(found)


def _keys(tool: str | None, arguments: object) -> list[Hashable]:
    return [tool, *_values(arguments, (tool,))]


def _values(data: object, path: tuple[Hashable, ...]) -> Iterator[Hashable]:
    """Each plain value inside the data, with the path that leads to it."""
    if isinstance(data, dict):
        for name, inner in data.items():
            yield from _values(inner, (*path, name))
    elif isinstance(data, list):
        for position, inner in enumerate(data):
            yield from _values(inner, (*path, position))
    else:
        yield path, data
