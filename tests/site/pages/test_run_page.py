from histories import last_report, run, write_runs
from sites import Parsed, cli

from evalpages.outputs.lead import lead_of
from evalpages.outputs.wording import run_header


def test_sections_without_data_say_how_to_record_it(here):
    write_runs(here / "runs", run(0, []), run(1, "P"))
    cli("build")
    assert "This run has no results." in Parsed("site/runs/r0.html").text
    page = Parsed("site/runs/r1.html")
    assert "Latency Not recorded. To see it, time each answer (latency_s)." in page.text
    assert "Have it judge each pair in both orders. swap" in page.text
    assert not [a for _, a in page.tags if "data-figure" in a]


def banner_of(*runs):
    return lead_of(last_report(*runs))


def test_a_banner_leads_with_what_decides():
    worse = banner_of(run(0, "P" * 40), run(1, "F" * 20 + "P" * 20))
    assert worse.finding == "20 of 40 test items broke on 2 Jan 2026."
    assert worse.context == "The pass rate fell from 100% to 50.0%."
    assert "Against r0, the previous run: 20 items broke" in " ".join(worse.statistics)
    assert banner_of(run(0, "P" * 15), run(1, "P" * 15)).finding == "Nothing got clearly worse."
    assert banner_of(run(0, [])).finding == "This run has no results."


def test_a_banner_says_how_much_was_measured_only_where_that_is_news():
    partly = banner_of(run(0, "P" * 40), run(1, "P" * 39 + "E"))
    assert "Measured 39 of 40 items." in partly.context
    assert "Measured" not in banner_of(run(0, "P" * 40), run(1, "P" * 40)).context
    errored = banner_of(run(0, "EEE"))
    assert errored.finding == "Too little was measured: of 3 attempts, 3 errored."
    assert "Measured" not in errored.context


def test_a_title_stands_in_for_a_suite_that_has_no_name():
    typed = run(0, "P", suite="default", title="Support bot", version="1.4")
    assert run_header.run_name(last_report(typed).run) == "Support bot 1.4"
