"""A static report site for LLM and agent evals."""

__version__ = "0.1.0"
