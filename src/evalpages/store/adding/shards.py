"""Files that each hold a part of one run's items, joined into that run."""

from copy import deepcopy
from datetime import UTC, datetime, timedelta

from evalpages.loading.digests.digesting import digest_run
from evalpages.loading.grades.grading import grade
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.number_formats import count
from evalpages.model.ordering import natural
from evalpages.model.review import Review
from evalpages.model.run import Run, RunFacts
from evalpages.model.settings import Settings
from evalpages.model.text import first_few
from evalpages.store.adding.incoming import Incoming

# Shards wait their turn for a machine. Files further apart are runs on different samples.
_LONGEST_WAIT = timedelta(hours=3)
# Files that differ in one of these tested different things.
_SHARED_FACTS = ("suite", "variant", "branch", "model", "version", "commit", "rubric")
_ITEMS_NAMED = 5  # as many as a warning can list and still be read
_UNDATED = datetime.min.replace(tzinfo=UTC)


def join_obvious(incoming: list[Incoming], settings: Settings) -> list[Incoming]:
    """Join the files that have one set-up, are of one time, and share no item."""
    groups: list[list[Incoming]] = []
    for each in sorted(incoming, key=_start):
        alike = [group for group in groups if not _differing_fact(group[0], each)]
        if alike and _is_next_shard(each, alike[-1]):
            alike[-1].append(each)
        else:
            groups.append([each])
    return [_joined(group, settings) for group in groups]


def join_all(incoming: list[Incoming], settings: Settings) -> list[Incoming]:
    """One run for each variant, as `--merge` asks. An item in two files has two attempts."""
    groups: dict[str | None, list[Incoming]] = {}
    for each in sorted(incoming, key=_start):
        group = groups.setdefault(each.run.variant, [])
        group.append(each)
        fact = _differing_fact(group[0], each)
        if fact:
            cause = f"cannot be merged with {group[0].file}, which has another {fact}"
            if fact != "rubric":
                cause += f"; give both the same with --{fact}"
            raise EvalpagesError(Problem(cause, str(each.file)))
    return [_joined(group, settings) for group in groups.values()]


def overlaps(shards: list[Incoming]) -> list[str]:
    """A sentence for each two shards that share items."""
    holders: dict[str, Incoming] = {}
    shared: dict[tuple[Incoming, Incoming], list[str]] = {}
    for shard in shards:
        for item in shard.digest.ids:
            first = holders.setdefault(item, shard)
            if first is not shard:
                shared.setdefault((first, shard), []).append(item)
    sentences = []
    for (first, other), items in shared.items():
        listed = first_few(items, _ITEMS_NAMED)
        sentences.append(
            f"{first.file} and {other.file} overlap in {count(len(items), 'item')}, "
            f"whose results are all kept as attempts: {listed}"
        )
    return sentences


def _start(each: Incoming) -> tuple[datetime, str]:
    return each.run.date or _UNDATED, natural(str(each.file))


def _differing_fact(first: Incoming, other: Incoming) -> str | None:
    for name in _SHARED_FACTS:
        if getattr(first.run, name) != getattr(other.run, name):
            return name
    return None


def _is_next_shard(each: Incoming, group: list[Incoming]) -> bool:
    first = group[0]
    # A run file with an id says that it is a whole run.
    if "stated" in (first.digest.id_source, each.digest.id_source):
        return False
    if each.run.title != first.run.title:
        return False
    if (each.run.date or _UNDATED) - (first.run.date or _UNDATED) > _LONGEST_WAIT:
        return False
    items = set(each.digest.ids)
    return all(other.file != each.file and items.isdisjoint(other.digest.ids) for other in group)


def _joined(shards: list[Incoming], settings: Settings) -> Incoming:
    if len(shards) == 1:
        return shards[0]
    run = Run()
    for shard in shards:
        _add_shard(run, shard.run)
    ran = {result.id for result in run.results}
    run.not_run = [item for item in run.not_run if item not in ran]
    run.id = run.fingerprint = run.added = None

    graded = deepcopy(run)
    suite = settings.suite(shards[0].digest.suite)
    grade(graded, suite)
    digest = digest_run(graded, suite)
    digest.facts.id = shards[0].digest.id
    digest.file = shards[0].digest.file
    digest.former_suite = shards[0].digest.former_suite
    digest.id_source = "path"
    digest.review = _joined_review(shards)
    return Incoming(shards[0].file, digest, run, shards)


def _add_shard(run: Run, shard: Run) -> None:
    """Add a shard to the run. Lists and mappings grow, and other facts are the first stated."""
    run.results += shard.results
    run.not_run = list(dict.fromkeys(run.not_run + shard.not_run))
    run.notices = list(dict.fromkeys(run.notices + shard.notices))
    for notice in shard.typed_notices:
        run.add_notice(notice)
    run.settings = shard.settings | run.settings
    run.scores = shard.scores | run.scores
    run.metadata = shard.metadata | run.metadata
    for name in RunFacts.__struct_fields__:
        if not getattr(run, name):
            setattr(run, name, deepcopy(getattr(shard, name)))


def _joined_review(shards: list[Incoming]) -> Review:
    """The shards' reviews as one.

    To block one shard blocks the run, but to pass one says nothing of the others.
    """
    reviews = [shard.digest.review for shard in shards]
    blocking = [review for review in reviews if review.decision == "fix_first"]
    decisions = {(review.decision, review.accepted) for review in reviews}
    if not blocking and len(decisions) > 1:
        names = ", ".join(str(shard.file) for shard in shards)
        raise EvalpagesError(f"{names} are one run, so their reviews must give one decision")
    joined = deepcopy((blocking or reviews)[0])
    joined.actions = []
    joined.sample = []  # a draw from one shard is no random sample of the whole run
    for review in reviews:
        joined.actions += review.actions
        joined.items |= review.items
        joined.by = joined.by or review.by
        joined.why = joined.why or review.why
        joined.random_sample = joined.random_sample and review.random_sample
    return joined
