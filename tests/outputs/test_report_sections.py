import re

import pytest
from histories import last_report, run, write_runs
from sites import Parsed, cli

from evalpages.outputs.as_markdown import MarkdownWriter
from evalpages.outputs.as_text import report_text
from evalpages.outputs.report_sections import outline
from evalpages.outputs.wording import decision_words, reason_words


def test_the_seven_sections_keep_their_numbers_and_anchors():
    sections = outline(last_report(run(0, "PF"))).values()
    assert [(section.number, section.anchor, section.name) for section in sections] == [
        (1, "success", "Success"),
        (2, "cost", "Cost"),
        (3, "latency", "Latency"),
        (4, "steps", "Steps"),
        (5, "failures", "Failures"),
        (6, "comparison", "Comparison"),
        (7, "decision", "Decision"),
        (None, "items", "All items"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("history", [[[]], ["PP"], ["PP", "PF"]])
def test_the_page_and_the_text_have_the_same_sections_and_empty_lines(here, history):
    runs = [run(number, outcomes) for number, outcomes in enumerate(history)]
    write_runs(here / "runs", *runs)
    cli("build")
    page = Parsed(f"site/runs/r{len(runs) - 1}.html")
    report = last_report(*runs)
    text = report_text(report, None)
    sections = outline(report)
    ids = [attributes.get("id") for _, attributes in page.tags]
    assert [each for each in ids if each in sections] == list(sections)
    numbered = [section for section in sections.values() if section.number]
    assert re.findall(r"(?m)^\d\. (.+)", text) == [section.name for section in numbered]
    for section in numbered:
        if section.empty:
            assert f"{section.name} {section.empty}" in page.text
            assert f"{section.name}\n  {section.empty}\n" in text


def test_markdown_does_not_repeat_what_its_headline_says():
    report = last_report(run(0, "P" * 40), run(1, "F" * 20 + "P" * 20))
    markdown = MarkdownWriter(None).reports([report])
    assert markdown.count("20 items broke, 0 were fixed, of the 40 in both runs.") == 1
    assert reason_words.sentence(report.findings[0]) not in decision_words.other_reasons(report)
