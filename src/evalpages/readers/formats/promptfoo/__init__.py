"""promptfoo's output. Start at `reader`, which makes a run of each provider and prompt.

`rows` makes a result of one row, and `scores` reads its assertions.
"""
