"""Result files of any known format, as runs. A reader reports, and decides nothing.

Start at `registry`, which finds a file's reader. Other tools' readers are in `formats`, and the one
for home-made files is in `table`. A reader is given a `source.Source`, and yields runs and
`remarks`. The other modules here are what readers share.
"""
