"""Jinja without three costs that add up over many results. It renders the same text."""

from collections.abc import MutableMapping
from types import FunctionType, MethodType
from typing import Any

import jinja2
import markupsafe
from jinja2.compiler import CodeGenerator, Frame
from jinja2.nodes import Template
from jinja2.runtime import Context


def escape(value: object) -> markupsafe.Markup:
    """As MarkupSafe's, which would make a copy of what is markup already."""
    if type(value) is markupsafe.Markup:
        return value
    return markupsafe.escape(value)


class _QuickCodeGenerator(CodeGenerator):
    def visit_Template(self, node: Template, frame: Frame | None = None) -> None:
        """A template is compiled to a module, where our `escape` takes the place of Jinja's."""
        super().visit_Template(node, frame)
        self.writeline(f"from {__name__} import escape")


class _QuickContext(Context):
    def call(self, called: Any, /, *arguments: Any, **named: Any) -> Any:
        """Call a plain function or method at once. Jinja first searches for what else to pass."""
        function = called.__func__ if type(called) is MethodType else called
        if type(function) is not FunctionType or hasattr(function, "jinja_pass_arg"):
            return super().call(called, *arguments, **named)
        # Templates add these two for the functions that ask for their context.
        named.pop("_block_vars", None)
        named.pop("_loop_vars", None)
        return called(*arguments, **named)


class QuickEnvironment(jinja2.Environment):
    """An environment whose templates have no globals of their own."""

    code_generator_class = _QuickCodeGenerator
    context_class = _QuickContext

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Not the usual chain of mappings, which is slow to copy for each page."""
        return self.globals
