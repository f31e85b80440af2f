"""What reading a whole folder adds to reading each file."""

from pathlib import Path

import pytest
from histories import run, write_runs
from sites import cli, reports, settings

from evalpages.loading import loading
from evalpages.loading.project import Project
from evalpages.loading.workers import Workers
from evalpages.model.run import RunFacts


@pytest.mark.slow
def test_only_files_that_are_not_cached_call_for_workers(here, monkeypatch):
    write_runs(here / "runs", run(0, "P"), run(1, "P"))
    asked = []

    real_stage = Workers.stage

    def stage_here(workers, shared, *, is_heavy):
        if isinstance(shared, loading.FileReader):
            asked.append(is_heavy)
        return real_stage(workers, shared, is_heavy=False)

    monkeypatch.setattr(Workers, "stage", stage_here)
    monkeypatch.setattr(loading, "_HEAVY_BYTES", 10)
    cli("build")
    cli("check")
    write_runs(here / "runs", run(2, "P"))
    cli("check")
    assert asked == [True, False, True]


@pytest.mark.parametrize(("sources", "flag"), [({"*": {"variant": "mine"}}, None), ({}, "mine")])
def test_a_variant_that_the_user_names_is_not_derived(here, sources, flag):
    write_runs(here / "runs", run(0, "P", variant="model", variant_derived=True))
    settings(sources=sources)
    project = Project(config=Path("evalpages.yml"))
    (digest,) = project.read(stated=RunFacts(variant=flag)).runs
    assert (digest.facts.variant, digest.facts.variant_derived) == ("mine", False)


@pytest.mark.slow
def test_a_status_of_ok_passes_once_another_run_shows_that_it_can_fail(here):
    Path("runs").mkdir()
    Path("runs/r1.csv").write_text("id,status\na,ok\nb,fail\n")
    Path("runs/r2.csv").write_text("id,status\na,ok\nb,ok\n")
    for _ in ("cold", "warm"):
        assert reports()[0]["success"]["rate"] == 1
        cli("build")
