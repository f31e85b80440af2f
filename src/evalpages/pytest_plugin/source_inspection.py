"""What a test's source tells: whether it checks anything, and which model it means to record.

A test that cannot fail has not passed.
"""

import ast
import inspect
import re
import sysconfig
from collections import ChainMap, defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, MethodType

import pytest

# Calls that check something, such as `pytest.fail`, `assert_test` and `check_answer`.
_CHECKING_NAME = re.compile(
    r"_*(AssertionError|fail|raises|warns|(assert|check|expect|verify)([_A-Z]\w*)?)"
)
# Where Python and the installed packages lie. Their asserts are about themselves.
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def can_fail(item: pytest.Item) -> bool:
    """Whether the test, or a function of the project that it calls, has a check.

    A test whose source cannot be read is taken to have one.
    """
    test = _test_function(item)
    if test is None:
        return True
    arguments = _arguments(item)
    waiting = [test]
    seen = {test}
    while waiting:
        function = waiting.pop()
        names = ChainMap(arguments, function.__globals__)
        for node in _body(function.__code__):
            if isinstance(node, ast.Assert) or _CHECKING_NAME.fullmatch(_called_name(node)):
                return True
            called = _own_function(_value(node.func, names)) if isinstance(node, ast.Call) else None
            if called and called not in seen:
                seen.add(called)
                waiting.append(called)
    return False


def intended_model(item: pytest.Item) -> str | None:
    """The model in the test's `record_eval(model=...)`, where that is known before it runs."""
    test = _test_function(item)
    if test is None:
        return None
    nodes = _body(test.__code__)
    assigned: dict[str, object] = {}
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            assigned[node.id] = None
    names = ChainMap(assigned, _arguments(item), test.__globals__)
    models = []
    for node in nodes:
        if isinstance(node, ast.Call) and _called_name(node) == "record_eval":
            models += [_value(each.value, names) for each in node.keywords if each.arg == "model"]
    return models[0] if len(models) == 1 and type(models[0]) is str else None


def _test_function(item: pytest.Item) -> FunctionType | None:
    """The test's function, or None if its source cannot be read."""
    test = inspect.unwrap(getattr(item, "function", object))
    return test if inspect.isfunction(test) and _body(test.__code__) else None


def _arguments(item: pytest.Item) -> dict[str, object]:
    return (getattr(item, "funcargs", None) or {}) | {"self": getattr(item, "instance", None)}


def _value(node: ast.AST, names: Mapping[str, object]) -> object:
    """What `a` or `a.b` stands for, found without running any code."""
    match node:
        case ast.Constant(value=value):
            return value
        case ast.Name(id=name):
            return names.get(name)
        case ast.Attribute(value=owner, attr=name):
            return inspect.getattr_static(_value(owner, names), name, None)
        case ast.Call(func=maker) if inspect.isclass(_value(maker, names)):
            return _value(maker, names)  # an instance has the methods of its class
    return None


def _own_function(called: object) -> FunctionType | None:
    """The function behind something that is called, unless it is a library's."""
    if isinstance(called, MethodType | staticmethod | classmethod):
        called = called.__func__
    if not inspect.isfunction(called):
        return None
    function = inspect.unwrap(called)
    if not inspect.isfunction(function):
        return None
    file = Path(function.__code__.co_filename)
    if _LIBRARY_FOLDERS.intersection(file.parts) or file.is_relative_to(_STANDARD_LIBRARY):
        return None
    return function


def _body(code: CodeType) -> list[ast.AST]:
    return _nodes_at(code.co_filename, code.co_firstlineno)


@cache
def _nodes_at(file: str, first_line: int) -> list[ast.AST]:
    """All that is in a function, and in those of its file that have a name that it calls."""
    by_name: dict[str, list[ast.AST]] = defaultdict(list)
    waiting: list[ast.AST] = []
    for function in _functions_in(file):
        by_name[function.name].append(function)
        if min(part.lineno for part in [function, *function.decorator_list]) == first_line:
            waiting += function.body
    nodes = []
    while waiting:
        for node in ast.walk(waiting.pop()):
            nodes.append(node)
            waiting += by_name.pop(_called_name(node), [])
    return nodes


@cache
def _functions_in(file: str) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
    try:
        module = ast.parse(Path(file).read_bytes())
    except (OSError, SyntaxError):
        return []
    kinds = ast.FunctionDef | ast.AsyncFunctionDef
    return [node for node in ast.walk(module) if isinstance(node, kinds)]


def _called_name(node: ast.AST) -> str:
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""
