"""A timeline brought forward from the cache is the one that judging every run would give."""

import pickle
import random
import sys
from pathlib import Path

import pytest
from histories import ROOT, results, run, write_runs
from msgspec import msgpack, structs
from sites import cli

from evalpages.analysis.history.lasting_changes import lasting_changes
from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.suite import Suite
from evalpages.analysis.history.timeline import Timeline
from evalpages.analysis.report import Report
from evalpages.loading.digests.digesting import digest_run
from evalpages.loading.project import Project
from evalpages.model.digest import RunDigest
from evalpages.model.review import Review
from evalpages.model.run import Run
from evalpages.model.settings import Settings, SiteSettings
from evalpages.outputs.as_json import report_data, suite_data
from evalpages.outputs.as_text import report_text
from evalpages.parsing.records import convert
from evalpages.site.build import open_build
from evalpages.site.saved_timeline import UNJUDGED_FIELDS, timeline_key, timeline_of
from evalpages.store.cache import writable_cache

pytestmark = pytest.mark.slow

ITEMS = 20
REVIEWS = [
    {"accepted": True},
    {"accepted": True, "causes": ["suite"]},
    {"decision": "ship"},
    {"decision": "fix_first", "items": {"item_0": {"layer": "tool", "owner": "ana"}}},
]


@pytest.fixture
def cache(tmp_path):
    with writable_cache(tmp_path / "cache") as cache:
        yield cache


@pytest.fixture
def judged(monkeypatch):
    """The ids of the runs that have been judged since the list was last cleared."""
    ids = []
    judge = Entry.__init__

    def counting(entry, run, *others):
        ids.append(run.id)
        judge(entry, run, *others)

    monkeypatch.setattr(Entry, "__init__", counting)
    return ids


def settings_of(**values):
    return Settings(convert(values, SiteSettings))


def digest(stated, review=None):
    made = digest_run(convert({"suite": "s", **stated}, Run), SiteSettings())
    made.review = convert(review or {}, Review)
    return made


def fresh(runs):
    """Digests as another process would have them."""
    return msgpack.decode(msgpack.encode(runs), type=list[RunDigest])


def built(runs, cache, settings=None):
    return timeline_of(fresh(runs), settings or Settings(), cache, save=True)


def all_it_says(timeline):
    said = []
    for entry in timeline.entries.values():
        report = Report(entry)
        said += [report_data(report), report_text(report, None), entry.flips, entry.branch]
        said.append([entry.line.state(item) for item in entry.run.ids])
    for name, suite in timeline.suites.items():
        said.append(suite_data(name, {line: lasting_changes(line) for line in suite.lines}))
        said.append([(each.entry.run.id, each.why) for each in suite.left_out])
    return [*said, [entry.run.id for entry in timeline.current]]


class Team:
    """Makes up one run after another, of a system that breaks, is mended, renamed and released."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.kind = ("verdicts", "scores", "classes")[seed % 3]
        self.suite = "s"
        self.models = ["m0"]
        self.broken = 0
        self.major = 1
        self.day = 0
        self.made = 0

    def night(self):
        rng = self.rng
        self.day += 1
        if rng.random() < 0.2:
            self.broken = rng.choice([0, 0, 3, 10])
        if rng.random() < 0.07:
            self.suite = rng.choice(["s", "t", "u"])
        if rng.random() < 0.25:
            self.models = rng.sample(["m0", "m1", "m2"], rng.choice([1, 1, 1, 2]))
        return [self.run(model) for model in self.models]

    def run(self, model):
        rng = self.rng
        self.made += 1
        facts = {"id": f"r{self.made}", "suite": self.suite, "variant": model}
        facts |= {"variant_derived": True, "classifier": self.kind == "classes"}
        event = rng.random()
        if event < 0.15:
            facts |= {"branch": "try", "variant": rng.choice([model, "m9"])}
        elif event < 0.3:
            self.major += 1
            facts |= {"release": True, "version": f"{self.major}.0"}
        elif event < 0.4:
            facts |= {"release": True, "version": f"{self.major - 1}.0.{self.made}"}
        size = 4 if rng.random() < 0.1 else ITEMS
        stated = run(self.day, [self.result(number) for number in range(size)], **facts)
        return digest(stated, rng.choice(REVIEWS) if rng.random() < 0.15 else None)

    def result(self, number):
        rng = self.rng
        row = {"id": f"item_{number}", "case_type": "adversarial" if number < 2 else "normal"}
        if rng.random() < 0.03:
            return row | {"error": "crashed"}
        passed = number >= self.broken and rng.random() < 0.95
        row |= {"passed": passed, "latency_s": rng.randint(1, 3)}
        if self.kind == "scores":
            row["scores"] = {"helpfulness": 2 + 2 * passed + rng.random(), "zest": rng.random()}
        if self.kind == "classes":
            row |= {"expected": "abc"[number % 3], "output": "abc"[(number + (not passed)) % 3]}
        return row

    def edit(self, runs):
        """Review, change, doubt, move or delete an old run."""
        rng = self.rng
        position = rng.randrange(len(runs))
        old = runs[position]
        edit = rng.randrange(5)
        if edit == 0:
            old.review = convert(rng.choice(REVIEWS), Review)
        elif edit == 1:
            runs[position] = structs.replace(self.run("m0"), facts=old.facts)
        elif edit == 2:
            old.is_ordered = False
        elif edit == 3:
            runs.insert(rng.randrange(len(runs)), runs.pop(position))
        elif len(runs) > 1:
            del runs[position]


@pytest.mark.parametrize("seed", range(9))
def test_a_history_that_grows_and_is_edited_gives_what_judging_every_run_gives(seed, cache, judged):
    team = Team(seed)
    settings = settings_of(must_pass=["item_19"], suites={"t": {"margin": 0.2}})
    runs = []
    spared = 0
    for _ in range(16):
        runs += team.night()
        if team.rng.random() < 0.2:
            team.edit(runs)
        judged.clear()
        resumed = built(runs, cache, settings)
        spared += len(runs) - len(judged)
        assert all_it_says(resumed) == all_it_says(Timeline(fresh(runs), settings))
    assert spared > 2 * len(runs)


def night(day, variant, letters="PPPF", **facts):
    facts = {"id": f"{variant}{day}", "variant": variant, "variant_derived": True, **facts}
    return digest(run(day, list(letters), **facts))


def test_one_more_run_is_all_that_is_judged(cache, judged):
    runs = []
    for day in range(1, 9):
        model = "a" if day < 5 else "c"
        tonight = [
            night(day, model, release=True, version=f"{day}.0"),
            night(day, "b"),
            night(day, "x", branch="try"),
            night(day, model, id=f"patch{day}", release=True, version=f"1.0.{day}"),
            night(day, "a", "PP", id=f"other{day}", suite="other"),
        ]
        for new in tonight:
            runs.append(new)
            judged.clear()
            built(runs, cache)
            assert judged == [new.id]


def test_a_review_has_only_its_own_suite_judged_again(cache, judged):
    runs = [night(1, "a"), night(1, "b", "PP", suite="other"), night(2, "a")]
    built(runs, cache)
    runs[0].review = Review(accepted=True)
    judged.clear()
    built(runs, cache)
    assert judged == ["a1", "a2"]


def test_a_variant_that_turns_out_not_to_have_stopped_is_no_predecessor(cache):
    runs = [night(day, variant) for day, variant in enumerate("aabab")]
    assert built(runs, cache).entries["b2"].line.predecessor.run.id == "a1"
    runs += [night(5, "a"), night(6, "b")]
    assert built(runs, cache).entries["b2"].line.predecessor is None


def test_a_renamed_suite_is_brought_forward_until_the_old_one_runs_again(cache, judged):
    runs = [night(1, "a"), night(2, "a"), night(3, "a", suite="new")]
    built(runs, cache)
    judged.clear()
    runs.append(night(4, "a", suite="new"))
    assert [entry.run.id for entry in built(runs, cache).current] == ["a4"]
    assert judged == ["a4"]
    timeline = built([*runs, night(5, "a")], cache)
    assert [entry.run.id for entry in timeline.current] == ["a4", "a5"]
    assert timeline.entries["a3"].baseline is None


def test_a_chain_of_runs_may_be_longer_than_the_limit_of_recursion(cache, judged):
    runs = [night(day, "a") for day in range(sys.getrecursionlimit() + 1)]
    built(runs, cache)
    judged.clear()
    assert len(built(runs, cache).entries) == len(runs)
    assert judged == []


def test_judging_reads_no_field_that_the_fingerprint_leaves_out():
    team = Team(1)
    runs = [run for _ in range(30) for run in team.night() if run.suite == "s"]
    for each in runs:
        for name in UNJUDGED_FIELDS:
            delattr(each, name)
    suite = Suite("s", SiteSettings(), now=None)
    suite.catch_up(runs)
    for entry in suite.entries + suite.branch_entries:
        entry.work_out_figures()
    assert suite.run_count == len(runs) > 5


def test_a_run_just_read_has_the_fingerprint_that_it_has_once_cached(here):
    runs = Project(config=ROOT / "evalpages.yml").read().runs
    assert msgpack.encode(runs) == msgpack.encode(fresh(runs))


def test_commands_judge_only_what_the_last_build_has_not_and_save_nothing(here, judged):
    write_runs(here / "runs", *(run(day, results("PPPF")) for day in range(3)))
    cli("build")
    write_runs(here / "runs", run(3, results("PPPF")))
    for command in ("check", "report", "build"):
        judged.clear()
        cli(command)
        assert judged == ["r3"]
    judged.clear()
    cli("check")
    assert judged == []


def test_a_worker_takes_the_builds_timeline_and_judges_nothing(here, judged, monkeypatch):
    monkeypatch.setenv("EVALPAGES_CACHE", str(here / "cache"))
    project = Project(config=ROOT / "evalpages.yml")
    with open_build(project, keep_going=False, use_cache=True) as (context, _):
        assert len(judged) >= len(context.history.runs) > 5
        judged.clear()
        in_worker = pickle.loads(pickle.dumps(context))
        assert judged == []
        assert all_it_says(in_worker.timeline) == all_it_says(context.timeline)


class MakesFolder:
    def __reduce__(self):
        return Path.mkdir, (Path("made"),)


def asking_for(reference, then=b""):
    """A pickle that asks for one object as a packed suite does, and then has further opcodes."""
    return opcodes_of(reference) + pickle.BINPERSID + then + pickle.STOP


def opcodes_of(value):
    return pickle.dumps(value, protocol=2).removesuffix(pickle.STOP)


SITE_SETTINGS = 6  # their number in a packed suite: after five measures and the time
FORGERIES = [
    b"",
    pickle.dumps(["no suite"]),
    pickle.dumps(MakesFolder()),
    b"cthis\ns\n.",
    asking_for((99, "this:s", None)),
    asking_for((99, "pathlib:Path", None)),
    asking_for((99, "evalpages.analysis.history.packing:BytesIO", None)),
    asking_for(
        (99, "evalpages.analysis.history.timeline:Timeline", None),
        then=pickle.EMPTY_TUPLE + pickle.REDUCE,
    ),
    asking_for(SITE_SETTINGS, then=opcodes_of((None, {"templates": "forged"})) + pickle.BUILD),
]


@pytest.mark.parametrize("forged", FORGERIES, ids=range(len(FORGERIES)))
def test_a_forged_entry_runs_nothing_and_has_every_run_judged(forged, here, cache, judged):
    runs = [night(1, "a"), night(2, "a")]
    settings = Settings()
    expected = all_it_says(built(runs, cache))
    key = timeline_key(settings)
    cache.put(key, [family | {"packed": forged} for family in cache.get(key, list)])
    judged.clear()
    assert all_it_says(built(runs, cache, settings)) == expected
    assert judged == ["a1", "a2"]
    assert not Path("made").exists()
    assert "this" not in sys.modules
    assert settings == Settings()
