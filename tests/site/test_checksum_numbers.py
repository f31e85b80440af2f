"""The numbers that stand for checksums in the browser's data."""

import random
from itertools import combinations

from histories import run, timeline

from evalpages.site.checksum_numbers import ChecksumNumbers


def changing_runs(count):
    """Two suites with the same ids, whose items come and go, and whose texts repeat."""
    rng = random.Random(0)
    runs = []
    for number in range(count):
        rows = []
        for item in rng.sample("abcdef", 4):
            texts = {name: rng.choice(["x", "y", None]) for name in ("output", "expected")}
            rows.append({"id": item, "passed": True, **texts})
        runs.append(run(number, rows, suite=rng.choice("st")))
    return runs


def numbered(runs):
    history = timeline(*runs)
    numbers = ChecksumNumbers(history)
    keys = numbers.cache_keys()
    found = {}
    for run_id, entry in history.entries.items():
        found[run_id] = numbers.answers(entry.run), numbers.editions(entry.run), keys[run_id]
    return found


def test_numbers_are_equal_where_checksums_are_and_publish_none_of_them():
    history = timeline(*changing_runs(20))
    numbers = ChecksumNumbers(history)
    by_part = {}
    for entry in history.entries.values():
        digest = entry.run
        answers = numbers.answers(digest) or [0] * len(digest.ids)
        for at, item in enumerate(digest.ids):
            checksums = [digest.answer(item), *digest.definition(at), digest.question(at)]
            published = [answers[at], *numbers.editions(digest)[4 * at : 4 * at + 4]]
            for part, pair in enumerate(zip(checksums, published, strict=True)):
                by_part.setdefault((item, part), set()).add(pair)
    assert max(map(len, by_part.values())) == 3
    for pairs in by_part.values():
        assert all(bool(checksum) == bool(number) and number < 100 for checksum, number in pairs)
        assert all(
            one[0] != other[0] and one[1] != other[1] for one, other in combinations(pairs, 2)
        )


def test_a_new_run_changes_no_older_runs_numbers_or_key():
    runs = changing_runs(20)
    assert numbered(runs[:12]).items() <= numbered(runs).items()


def test_a_runs_key_changes_whenever_its_numbers_do():
    runs = changing_runs(12)
    before = numbered(runs)
    moved = 0
    for gone in range(len(runs)):
        for run_id, (*numbers, key) in numbered(runs[:gone] + runs[gone + 1 :]).items():
            if numbers != list(before[run_id][:2]):
                moved += 1
                assert key != before[run_id][2]
    assert moved


def test_a_suite_with_other_items_changes_no_key():
    other = run(0, [{"id": "z", "passed": True, "output": "x"}], suite="u", id="other")
    runs = changing_runs(5)
    assert numbered(runs).items() <= numbered([other, *runs]).items()
