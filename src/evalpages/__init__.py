"""A static report site for LLM and agent evals. docs/api.md describes these names.

Nothing else in the package is public.
"""

from evalpages.api import ResultFile, build, compare, load, write_run
from evalpages.model.errors import EvalpagesError
from evalpages.model.run import Criterion, Judge, Result, Rubric, Run, Turn

__all__ = [
    "Criterion",
    "EvalpagesError",
    "Judge",
    "Result",
    "ResultFile",
    "Rubric",
    "Run",
    "Turn",
    "build",
    "compare",
    "load",
    "write_run",
]
