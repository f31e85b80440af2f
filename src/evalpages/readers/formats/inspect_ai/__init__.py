"""Inspect AI logs. Start at `reader`, which makes a run of a log and a result of each sample.

`scores` settles each sample's verdict, `traces` gives its turns, and `events` its tokens and cost.
"""
