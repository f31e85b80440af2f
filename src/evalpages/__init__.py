"""A static report site for LLM and agent evals. docs/api.md describes these names."""

from evalpages.api import load
from evalpages.errors import EvalpagesError
from evalpages.model import Result, Run

__version__ = "0.1.0"
__all__ = ["EvalpagesError", "Result", "Run", "load"]
