"""OpenTelemetry traces. Start at `reader`, which makes runs of them and grades them.

`spans` parses the file, `conventions` says what a span's attributes mean, `attempts` makes a result
of one trace, and `verdict_tables` finds a table of grades beside the file.
"""
