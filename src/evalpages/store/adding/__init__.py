"""`evalpages add`: result files stored as run files, and review sheets as reviews.

Start at `add_files` in `storing.py`.
"""
