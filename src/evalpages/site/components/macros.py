"""What a component needs of the templates, which in turn hold the components."""

from collections.abc import Callable
from typing import Protocol

from markupsafe import Markup


class Macros(Protocol):
    """The templates' macros, as functions."""

    @property
    def macro(self) -> Callable[[str, str], Callable[..., Markup]]:
        """A macro, by its template and its name."""

    @property
    def wrapper(self) -> Callable[[str, int], Callable[..., str]]:
        """A macro that only puts markup around that many arguments."""
