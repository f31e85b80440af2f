"""Runs over time: suites, lines, records, stops and trends. Nothing here imports a rule.

A `Timeline` has a `Suite` for each thing that is measured, and a suite has a `Line` for each
variant. A line's runs are its `Entry`s. Its `TrackRecord` judges each by those before it, with a
`Track` and a `Trend` for each measure, and gives the `Evidence` that the gate's rules read.
"""
