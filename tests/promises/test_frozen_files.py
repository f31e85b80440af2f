"""The files frozen from a release never change."""

import hashlib


def test_no_frozen_file_was_changed_added_or_removed(release):
    listed = {}
    for line in release.folder.with_suffix(".sha256").read_text(encoding="utf-8").splitlines():
        checksum, name = line.split("  ", 1)
        listed[name] = checksum
    found = {}
    for path in release.folder.rglob("*"):
        if path.is_file():
            name = path.relative_to(release.folder).as_posix()
            found[name] = hashlib.sha256(path.read_bytes()).hexdigest()
    assert found
    assert found == listed
