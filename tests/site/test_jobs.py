"""A build is a list of jobs that can be pickled, in a frame that can be exchanged."""

import pickle
import shutil
from pathlib import Path

import pytest
from histories import ROOT, results, run, write_runs
from pictures import data_uri, png
from sites import Parsed

from evalpages.loading.project import Project
from evalpages.outputs.wording.release_words import RunDecision
from evalpages.site import job_list, jobs, shell
from evalpages.site.build import build_site, open_build

pytestmark = pytest.mark.slow


def copied(value):
    return pickle.loads(pickle.dumps(value))


def test_every_kind_of_job_makes_the_same_output_after_pickling(here):
    shutil.copytree(ROOT / "runs", "runs")
    pictured = results("F", attachments=[{"data": data_uri(png(4))}])
    write_runs(here / "runs/pictured", run(0, pictured, suite="pictured"))
    project = Project(Path("runs"), ROOT / "evalpages.yml")
    with open_build(project, keep_going=False, use_cache=False) as (context, _):
        decisions = dict.fromkeys(context.timeline.entries, RunDecision("ship"))
        listed = job_list.run_jobs(context)
        listed += [*job_list.release_jobs(context, listed, decisions), jobs.OverviewJob(decisions)]
        listed += job_list.item_jobs(context)
        assert set(map(type, listed)) == set(jobs.Job.__subclasses__())
        other_context = copied(context)
        for job in listed:
            output = job.make(context)
            assert output.pages or output.files
            assert copied(job).make(other_context) == output
            assert len(pickle.dumps(job)) < 2000  # it names its part, and carries no history


def test_another_frame_takes_the_place_of_material(here):
    def bare_frame(project, templates, folder):
        html = f"<head><title>{shell.TITLE}</title></head><nav>Bare frame</nav>{shell.BODY}"
        return dict.fromkeys(range(3), html)

    write_runs(here / "runs", run(1, results("PF")))
    build_site(Project(), Path("site"), frame=bare_frame)
    text = Parsed("site/runs/r1.html").text
    assert "Bare frame" in text
    assert "item_1" in text
    assert not Path("site/assets/stylesheets").exists()
