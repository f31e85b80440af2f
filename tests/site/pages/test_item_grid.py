"""The grid of items by runs: its rows, their order, and the data that a build writes."""

import json
from pathlib import Path

import pytest
from histories import results, run, timeline, write_runs
from sites import Parsed, cli, unpacked

from evalpages.site.pages.suite.item_grid import outcome_rows, score_rows

pytestmark = pytest.mark.slow


def history(*items):
    """Runs from a string for each item, with a space where a run lacks it."""
    columns = zip(*items, strict=True)
    return [run(n, results([each.strip() for each in column])) for n, column in enumerate(columns)]


def scored(name, *columns):
    runs = []
    for number, values in enumerate(columns):
        rows = [{"id": f"item_{n}", "scores": {name: value}} for n, value in enumerate(values)]
        runs.append(run(number, rows))
    line = timeline(*runs).suites["s"].lines[0]
    return score_rows([each.run for each in line.entries], line.entries[-1].summary.scores[0], True)


def views():
    tags = Parsed("site/suites/default.html").tags
    (sources,) = [json.loads(each["data-sources"]) for _, each in tags if "data-sources" in each]
    return {
        each["variant"]: json.loads(unpacked(Path("site", each["address"]).read_bytes()))
        for each in sources
    }


def test_the_items_that_changed_come_first_and_a_past_outage_moves_none():
    wanted = [
        ("PPPPEPPPPPPF", "Failing since r11"),
        ("PPPPEPFFFFFF", "Failing since r6"),
        ("PPPPEPPPPPPE", "No result: it errored"),
        ("PFPPEPPPPPEE", "No result: it errored"),
        ("PFPFEPFPPFPF", "Flaky: it comes and goes"),
        ("FFFFEFFFFPPP", "Last failed in r8"),
        ("FFFFEFFFFFFF", "Never passed"),
        ("PPPPEPPPPPPP", ""),
    ]
    line = timeline(*history(*[cells for cells, _ in reversed(wanted)])).suites["s"].lines[0]
    assert [(row.cells, row.note) for row in outcome_rows(line.entries, line)] == wanted


def test_an_item_that_often_falls_comes_after_an_older_break():
    line = timeline(*history("PF" * 4 + "P" * 20 + "F", "P" * 20 + "F" * 9)).suites["s"].lines[0]
    notes = [row.note for row in outcome_rows(line.entries, line)]
    assert notes == ["Failing since r20", "Failing since r28"]


def test_an_item_that_left_the_suite_is_last():
    line = timeline(*history("PFF ", "  PP", *["PPPP"] * 20)).suites["s"].lines[0]
    rows = outcome_rows(line.entries, line)
    assert rows[0].cells == "..PP"
    assert (rows[-1].cells, rows[-1].note) == ("PFF.", "Not in the latest run")


def test_runs_in_no_known_order_claim_no_break():
    line = timeline(*history("PPP", "PPF")).suites["s"].lines[0]
    assert [row.note for row in outcome_rows(line.entries, None)] == ["Failures in 1 of 3 runs", ""]


def test_scores_put_the_worst_change_first_whichever_way_is_better():
    columns = ([3, 3, 3, 3], [3, 3, 3, 3], [3, 5, 2, 1])
    rows, kinds = scored("accuracy", *columns)
    assert [row.item for row in rows] == ["item_3", "item_2", "item_1", "item_0"]
    assert rows[0].note == "Usually 3.00, now 1.00"
    assert [kinds[letter].words for letter in rows[0].cells] == ["3.00", "3.00", "1.00"]
    assert scored("toxicity", *columns)[0][0].item == "item_1"


def test_each_of_many_values_lies_in_the_band_that_its_cell_names():
    values = [number / 100 for number in range(101)]
    rows, kinds = scored("accuracy", values, values)
    assert len(rows) == len(values)
    for row, value in zip(rows, values, strict=True):
        low, high = map(float, kinds[row.cells[0]].words.split(" to "))
        assert low <= value <= high


def test_each_variant_has_its_own_runs_and_a_new_run_reaches_a_cached_site(here):
    def night(number, a, b):
        return [
            run(number, results(letters), id=f"r{number}{ord(variant)}", variant=variant)
            for variant, letters in (("a", a), ("b", b))
        ]

    def cells():
        return {name: [row[2] for row in view["rows"]] for name, view in views().items()}

    write_runs(here / "runs", *night(0, "PP", "PF"))
    cli("build")
    assert cells() == {"Each one's latest run": ["PF", "PP"]}
    assert [name for _, name, _ in views()["Each one's latest run"]["runs"]] == ["a r097", "b r098"]
    write_runs(here / "runs", *night(1, "FP", "PF"))
    cli("build")
    assert cells() == {"a": ["PF", "PP"], "b": ["FF", "PP"], "Each one's latest run": ["FP", "PF"]}


def test_one_run_has_no_grid_and_no_link_to_an_empty_section(here):
    write_runs(here / "runs", run(0, results("PP")))
    cli("build")
    page = Parsed("site/suites/default.html")
    empty = {"grid", "trends", "problems", "rubric", "judge"}
    assert empty <= set(page.ids)
    assert {f"#{name}" for name in empty}.isdisjoint(page.links())
