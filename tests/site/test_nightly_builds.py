"""A build that follows another gives the bytes of a cold one, and does only what is new."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest
import yaml
from histories import ROOT, run
from pictures import data_uri, png
from sites import cli, everything_in, files_of, settings

from evalpages.loading import file_reading
from evalpages.site import writer

pytestmark = pytest.mark.slow

ITEMS = 12


class Team:
    """People who add runs to a project, and edit all that is in it."""

    def __init__(self, seed, **chosen):
        self.random = random.Random(seed)
        self.settings = {"frame": "plain", **chosen}
        self.nights = 0
        self.broken = set()
        Path("runs").mkdir()
        settings(**self.settings)

    def result(self, number):
        passed = number not in self.broken and self.random.random() < (0.6 if number < 2 else 0.98)
        wording = self.random.choices(["usual", "other"], [9, 1])[0]
        result = {"id": f"item_{number}", "input": f"Question {number}", "passed": passed}
        result["output"] = f"The **{wording}** answer to {number} is {passed}."
        result["cost_usd"] = self.random.randrange(10, 14) / 1000
        result["scores"] = {"quality": self.random.randrange(6, 10) / 10 - 0.5 * (not passed)}
        if not passed:
            result["reason"] = "Tool search timed out"
            result["trace"] = [{"tool": "search", "error": "timed out"}]
        if number == 3:
            result["attachments"] = [{"data": data_uri(png(2 + self.nights % 3))}]
        return result

    def add_run(self, items=range(ITEMS), night=None, **facts):
        self.nights += 1
        night = 2 * self.nights if night is None else night
        facts = {"suite": "support", "version": f"1.{self.nights // 3}.0", **facts}
        content = run(night, [self.result(number) for number in items], **facts)
        Path(f"runs/r{night}.json").write_text(json.dumps(content))

    def some_run(self):
        return self.random.choice(sorted(Path("runs").glob("r*.json")))

    def add_unusual_run(self):
        unusual = [
            {"branch": "try-this"},
            {"variant": "small"},
            {"suite": "billing"},
            {"release": True},
            {"release": True, "version": "1.0.1"},
            {"items": range(3)},
            {"items": range(1, ITEMS + 2)},
            {"night": 2 * self.random.randrange(self.nights) + 1},
        ]
        self.add_run(**self.random.choice(unusual))

    def break_or_mend_items(self):
        self.broken = set() if self.broken else set(self.random.sample(range(ITEMS), 5))
        self.add_run()

    def edit_run(self):
        path = self.some_run()
        content = json.loads(path.read_text())
        result = self.random.choice(content["results"])
        result |= self.random.choice([{"passed": not result["passed"]}, {"output": "Edited"}])
        path.write_text(json.dumps(content))

    def remove_run(self):
        path = self.some_run()
        path.unlink()
        path.with_suffix(".review.yml").unlink(missing_ok=True)

    def review(self):
        path = self.some_run()
        result = self.random.choice(json.loads(path.read_text())["results"])
        reviews = [
            {"accepted": True},
            {"decision": "fix_first", "items": {result["id"]: {"layer": "tool"}}},
            {"items": {result["id"]: {"passed": not result["passed"]}}},
            {"items": {result["id"]: {"note": "Seen before", "owner": "search team"}}},
        ]
        path.with_suffix(".review.yml").write_text(yaml.safe_dump(self.random.choice(reviews)))

    def note_issue(self):
        issue = {"title": f"Slow search {self.nights}", "match": "timed out"}
        Path("runs/known-issues.yml").write_text(yaml.safe_dump([issue]))

    def change_setting(self):
        choices = [
            {"target": self.random.choice([0.5, 0.95])},
            {"critical": ["item_4"]},
            {"publish": {"keep": 2, "traces": 1}},
            {"publish": {"text": self.random.choice(["all", "failures"])}},
            {"site_url": f"https://example.org/{self.nights}/"},
        ]
        self.settings |= self.random.choice(choices)
        settings(**self.settings)

    def change_template(self):
        Path("site_template/pages").mkdir(parents=True, exist_ok=True)
        text = (ROOT / "site_template/pages/result.html").read_text()
        changed = text.replace("Answer", f"Reply {self.nights}")
        Path("site_template/pages/result.html").write_text(changed)

    def disturb_site(self):
        pages = sorted(Path("site").rglob("r*.*"))
        self.random.choice(pages).write_text("Minified")
        self.random.choice(pages).unlink()

    def lose_site(self):
        shutil.rmtree("site")
        self.add_run()

    def damage_cache(self):
        for entry in sorted(Path(".cache").rglob("*.entry")):
            if self.random.random() < 0.3:
                entry.write_bytes(entry.read_bytes()[:-3])
        self.lose_site()

    def edits(self):
        """Each kind once, in any order."""
        edits = [self.add_run, self.edit_run, self.remove_run, self.note_issue, self.lose_site]
        edits += [self.change_setting, self.change_template, self.disturb_site, self.damage_cache]
        edits += [self.add_unusual_run, self.break_or_mend_items, self.review] * 2
        self.random.shuffle(edits)
        return edits


def team_with_site(seed=0, runs=6, **chosen):
    team = Team(seed, **chosen)
    for _ in range(runs):
        team.add_run()
    cli("build")
    return team


@pytest.mark.parametrize("seed", range(int(os.environ.get("EDIT_SEEDS", 2))))
def test_after_random_edits_a_cached_build_equals_a_cold_one(here, seed):
    team = team_with_site(seed, publish={"keep": 3} if seed % 2 else {})
    for edit in team.edits():
        edit()
        cli("build")
        shutil.rmtree("cold", ignore_errors=True)
        cli("build", "-o", "cold", "--no-cache")
        cached, cold = files_of("site"), files_of("cold")
        differing = {name for name in cached | cold if cached.get(name) != cold.get(name)}
        assert not differing, f"after {edit.__name__}"


@pytest.mark.parametrize("frame", ["plain", "material"])
def test_unchanged_files_keep_their_dates_and_changed_ones_do_not(here, frame):
    team = team_with_site(frame=frame)
    before = files_of("site")
    dates = {name: Path("site", name).stat().st_mtime_ns for name in before}
    team.add_run()
    cli("build")
    after = files_of("site")
    unchanged = {name for name in after if after[name] == before.get(name)}
    kept = {name for name in after if Path("site", name).stat().st_mtime_ns == dates.get(name)}
    assert kept == unchanged
    assert "runs/r2.html" in kept


def test_a_date_that_a_later_files_name_settles_reaches_the_earlier_runs_page(here):
    Path("runs").mkdir()
    for variant, day in (("small", "11"), ("large", "13")):  # only 13 cannot be a month
        table = f"id,passed,variant,version\na,true,{variant},1.0\n"
        Path(f"runs/{variant}_{day}-03-2026.csv").write_text(table)
        cli("build")
    assert "11 Mar 2026" in Path("site/runs/small_11-03-2026.html").read_text()
    cli("build", "-o", "cold", "--no-cache")
    assert files_of("site") == files_of("cold")


def test_a_file_system_without_links_gives_the_same_site(here, monkeypatch):
    team_with_site()
    before = files_of("site")

    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    cli("build")
    assert files_of("site") == before


def test_a_nights_work_does_not_grow_with_the_history(here, monkeypatch):
    team = team_with_site(runs=30)
    read, written = [], []
    read_runs, run_job = file_reading.read_runs, writer._run_job
    monkeypatch.setattr(file_reading, "read_runs", lambda *a: read.append(a[0]) or read_runs(*a))
    monkeypatch.setattr(writer, "_run_job", lambda *a: written.append(a[-1]) or run_job(*a))
    team.add_run()
    cli("build")
    assert {source.path.stem for source in read} <= {"r58", "r60", "r62"}
    assert {job.run_id for job in written if hasattr(job, "run_id")} == {"r60", "r62"}


def test_the_cache_holds_a_runs_answer_and_an_items_question_once(here):
    Path("runs").mkdir()
    for night in range(1, 9):
        results = [{"id": "only", "passed": True, "input": "Its question", "output": f"A{night}z"}]
        Path(f"runs/r{night}.json").write_text(json.dumps(run(night, results)))
    cli("build")
    entries = [content for _, content in everything_in(".cache")]
    assert sum(b"A3z" in content for content in entries) == 1
    # Once for all runs, and in the latest result, which the item's page shows each night.
    assert sum(b"Its question" in content for content in entries) == 2


def test_a_run_that_changes_during_a_build_is_named(here, monkeypatch):
    team = team_with_site()
    write_site = writer._Writer.write_all

    def edit_and_write(self):
        Path("runs/r12.json").write_text(Path("runs/r12.json").read_text().replace("The", "A"))
        write_site(self)

    before = files_of("site")
    team.add_run()
    with monkeypatch.context() as patch:
        patch.setattr(writer._Writer, "write_all", edit_and_write)
        assert "r12.json: changed while it was being read" in cli("build", status=2).stderr
    assert files_of("site") == before
    cli("build")
    cli("build", "-o", "cold", "--no-cache")
    assert files_of("site") == files_of("cold")
