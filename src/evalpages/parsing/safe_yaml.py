"""YAML in which `007`, `1.10` and `no` stay as typed, and aliases cannot explode."""

import re
from typing import Any

import yaml

from evalpages.model import limits
from evalpages.model.errors import EvalpagesError, Problem

_TAG = "tag:yaml.org,2002:"  # starts the names of YAML's own types
# Only spellings that print back unchanged become numbers; fields read the rest from text.
_SPELLINGS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"0|-?[1-9][0-9]{0,17}",
    "float": r"-?(0|[1-9][0-9]{0,6})\.(0|(?!0000)[0-9]{0,7}[1-9])|\.nan",
    "merge": r"<<",
}
_NODE_CHARS = 8  # added for each node, so that empty ones cannot multiply for free


class _Loader(yaml.CSafeLoader):
    """A YAML loader that knows only the types in `_SPELLINGS`, and refuses a repeated key."""

    yaml_implicit_resolvers: dict[Any, Any] = {}

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != f"{_TAG}merge":
                if key.value in seen:
                    raise _error(f"the key {key.value!r} is given twice", key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


for _kind, _pattern in _SPELLINGS.items():
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(rf"(?:{_pattern})\Z"), None)


def parse_yaml(text: str) -> Any:
    """The one document in the text, or None when it has none."""
    if len(text) > limits.YAML_BYTES:
        limit = limits.YAML_BYTES // limits.MB
        raise EvalpagesError(f"is larger than the limit of {limit} MB for YAML; save it as JSON")
    try:
        _check_growth(text)
        documents = [each for each in yaml.load_all(text, _Loader) if each is not None]
    except yaml.MarkedYAMLError as error:
        cause = f"invalid YAML: {error.problem}{_invisible_fault(text)}"
        raise _error(cause, error.problem_mark) from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        raise EvalpagesError(f"invalid YAML: {str(error).splitlines()[0]}") from None
    if len(documents) > 1:
        raise EvalpagesError("holds several YAML documents; keep one to a file")
    if not documents:
        return None
    return documents[0]


def _invisible_fault(text: str) -> str:
    if re.search(r"^ *\t", text, re.MULTILINE):
        return "; indent with spaces, not tabs"
    if "\N{NO-BREAK SPACE}" in text:
        return "; replace its no-break spaces with plain ones"
    return ""


def _check_growth(text: str) -> None:
    """Refuse deep nesting, and aliases that would expand hugely, before anything is built."""
    sizes: dict[str | None, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    size = 0
    from_aliases = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + _NODE_CHARS
            size += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, size))
            sizes[event.anchor] = limits.YAML_ALIAS_CHARS + 1  # an alias to it now is a cycle
            size += _NODE_CHARS
            if len(open_nodes) > limits.NESTING:
                raise _error(f"is nested more than {limits.NESTING} levels deep", event.start_mark)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            sizes[anchor] = size - start
        elif isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 0)
            from_aliases += sizes.get(event.anchor, 0)
            if from_aliases > limits.YAML_ALIAS_CHARS:
                limit = limits.YAML_ALIAS_CHARS // limits.MB
                raise _error(f"its aliases expand past the limit of {limit} MB", event.start_mark)


def _error(cause: str, mark: Any) -> EvalpagesError:
    if not mark:
        return EvalpagesError(cause)
    return EvalpagesError(Problem(cause, where=f"line {mark.line + 1}"))
