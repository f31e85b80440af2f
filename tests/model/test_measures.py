"""A measure that is only listed reaches every output."""

from operator import attrgetter

import pytest
from histories import last_report, results, run
from msgspec import structs

from evalpages.model import measures
from evalpages.model.measures import Measure, Unit
from evalpages.model.settings import SuiteSettings, Thresholds
from evalpages.outputs.as_csv import run_csv
from evalpages.outputs.as_json import report_data
from evalpages.outputs.as_markdown import MarkdownWriter
from evalpages.outputs.as_text import report_text

TOKENS = Measure(
    name="output_tokens",
    label="Output tokens",
    value_of=attrgetter("output_tokens"),
    unit=Unit(is_whole=True),
    margin=0.1,
    how_to_record="Give each result its output_tokens.",
)


@pytest.fixture
def add_measure(monkeypatch):
    def add(measure):
        monkeypatch.setattr(measures, "AMOUNTS", (*measures.AMOUNTS, measure))
        monkeypatch.setattr(measures, "MEASURES", (*measures.MEASURES, measure))

    return add


def doubled_tokens():
    before = run(0, results("P" * 20, output_tokens=100))
    after = run(1, results("P" * 20, output_tokens=200))
    return last_report(before, after)


def test_a_listed_measure_is_in_every_output(add_measure):
    add_measure(TOKENS)
    report = doubled_tokens()

    data = report_data(report)
    assert data["output_tokens"] == {"mean": 200}
    assert data["comparison"]["output_tokens"]["ratio"] == 2

    heading, first_row, *_ = run_csv(report.run).splitlines()
    assert heading.endswith(",steps,output_tokens")
    assert first_row.endswith(",200")

    text = report_text(report, None)
    assert "5. Output tokens\n  Average: 200\n  Median: 200\n  Most: 200 (item_0)" in text
    assert "Output tokens: 100 → 200, +100.0%" in text

    notes = MarkdownWriter(None).reports([report])
    assert "| Average output tokens |" in notes
    assert "| Output tokens | 100 → 200 | 100 → 200 |" in notes


def test_a_run_without_the_measure_is_told_how_to_record_it(add_measure):
    add_measure(TOKENS)
    report = last_report(run(0, "PP"))
    assert "Not recorded. Give each result its output_tokens." in report_text(report, None)
    assert report_data(report)["output_tokens"] == {"mean": None}


@pytest.mark.parametrize(("direction", "verdict"), [("lower", "worse"), ("higher", "better")])
def test_the_direction_says_whether_a_rise_is_a_gain(add_measure, direction, verdict):
    measure = structs.replace(TOKENS, direction=direction)
    add_measure(measure)
    assert doubled_tokens().comparison.test_of(measure).verdict == verdict


@pytest.mark.parametrize(("direction", "verdict"), [("lower", "worse"), ("higher", "better")])
def test_a_measure_may_name_the_paired_test(add_measure, direction, verdict):
    measure = structs.replace(
        measures.PASS_RATE, name="at_limit", value_of=attrgetter("hit_limit"), direction=direction
    )
    add_measure(measure)
    before = run(0, results("P" * 20, hit_limit=False))
    after = run(1, results("P" * 20, hit_limit=True))
    test = last_report(before, after).comparison.test_of(measure)
    assert (test.diff, test.verdict) == (1, verdict)


def test_each_margin_comes_from_its_setting():
    thresholds = Thresholds(cost_margin=0.2, latency_margin=0.3, steps_margin=0.4)
    settings = SuiteSettings(margin=0.01, thresholds=thresholds)
    margins = {measure.name: measure.margin_in(settings) for measure in measures.MEASURES}
    assert {"success": 0.01, "cost": 0.2, "latency": 0.3, "steps": 0.4}.items() <= margins.items()


def test_only_shared_items_count_as_missing_a_value():
    before = run(0, results("PPP", cost_usd=1))
    rows = results("PPPPP", cost_usd=1)
    del rows[0]["cost_usd"]
    ratio = last_report(before, run(1, rows)).comparison.ratios["cost"]
    assert (ratio.n, ratio.missing) == (2, 1)
