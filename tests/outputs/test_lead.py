"""Every output leads with what broke, in the items' own words."""

import json
from pathlib import Path

import pytest
from histories import last_report, run
from sites import Parsed, cli, everything_in, settings
from stories import at, nights, write

from evalpages.outputs.lead import lead_of

pytestmark = pytest.mark.usefixtures("here")


def night(number, is_broken=False, question="Refund {}?", scored=False, **facts):
    """Forty items, of which the first six are about billing."""
    rows = []
    for item in range(40):
        fails = is_broken and item < 6
        row = {"id": f"q{item}", "input": question.format(item), "reason": "Fine"}
        row["tags"] = ["billing" if item < 6 else "usage"]
        row |= {"scores": {"accuracy": 0.1 if fails else 0.9}} if scored else {"passed": not fails}
        rows.append(row | {"reason": "Refused"} if fails else row)
    facts |= {"settings": {"prompt": "v3" if is_broken else "v2"}, "commit": str(number) * 40}
    return run(number, rows, **facts)


def story(**kind):
    """Five sound nights, a break, and a release on the night after it."""
    runs = [night(number, number >= 5, **kind) for number in range(6)]
    return [*runs, night(6, True, version="2.0", release=True, **kind)]


def outputs():
    cli("build")
    yield "".join(Parsed("site/runs/r6.html").words)
    yield "".join(Parsed("site/releases/2.0.html").words)
    for choice in ([], ["--version", "2.0"]):
        yield cli("check", *choice, status=1).stdout
        yield cli("report", "--format", "markdown", *choice).stdout.replace("`", "")
        Path("one.html").write_text(cli("report", "--format", "html", *choice).stdout, "utf-8")
        yield "".join(Parsed("one.html").words)


@pytest.mark.slow
def test_every_output_tells_one_story_before_any_statistics():
    write(*story())
    told = [
        "6 of 40 test items broke on 6 Jan 2026, and have not recovered.",
        "Refund 0?",
        "5 runs in a row, and now fails: Refused",
        "All 6 have the tag billing. All 6 fail alike: Refused.",
        "prompt from v2 to v3, commit from 4444444 to 5555555.",
        "Fix the items that broke.",
        "evalpages accept r6",
        "How sure is this?",
    ]
    for output in outputs():
        places = [output.index(each) for each in told]
        assert places == sorted(places)
        assert "noise" not in output[: places[-1]]


def test_a_release_says_whether_the_one_before_had_the_fault():
    runs = story()
    runs[2] |= {"version": "1.0", "release": True}
    write(*runs, night(7, True, version="2.1", release=True))
    assert "It began after release 1.0." in cli("check", "--version", "2.0", status=1).stdout
    assert "It was already in release 2.0." in cli("check", "--version", "2.1", status=1).stdout


def test_a_score_is_told_by_its_items_values_and_reasons():
    lead = lead_of(last_report(*story(scored=True)))
    assert lead.finding.startswith("6 of 40 test items got much worse at accuracy on 6 Jan 2026")
    example = lead.examples[0]
    assert (example.input, example.reason) == ("Refund 0?", "Refused")
    assert example.history == "Scored 0.90, and now 0.10"


def test_a_missed_class_target_is_told_by_what_broke():
    def mails(number, missed):
        truths = ["phishing"] * 20 + ["ham"] * 60
        rows = []
        for item, truth in enumerate(truths):
            output = "ham" if item < missed else truth
            rows.append({"id": f"m{item}", "expected": truth, "output": output})
            rows[-1]["passed"] = output == truth
        return run(number, rows)

    runs = [mails(0, 0), mails(1, 0), mails(2, 0), mails(3, 10)]
    lead = lead_of(last_report(*runs, classes={"phishing": {"recall": 0.8}}, margin=0.5))
    assert lead.finding == (
        "10 test items are no longer recognised as phishing, starting on 4 Jan 2026."
    )
    assert (
        lead.context == "50.0% of phishing items are recognised, down from 100%. The target is 80%."
    )
    assert "could be noise" not in " ".join(lead.statistics)


def test_a_preference_quotes_the_items_that_the_baseline_won():
    rows = []
    for item in range(25):
        pair = {"a": "old", "b": "new", "winner": "b" if item < 3 else "a"}
        rows.append({"id": f"q{item}", "input": f"Ask {item}", "reason": "Shorter"})
        rows[-1]["preference"] = pair
    write(run(0, rows))
    assert '- "Ask 3" (q3) - Shorter' in cli("check", status=1).stdout


def test_a_ship_says_that_the_items_which_broke_are_usual():
    flaky = ["FFFPPP", "PPPFFF"] * 4
    lead = lead_of(last_report(*nights(*["P" * 34 + each for each in flaky])))
    assert lead.finding == "Nothing got clearly worse."
    assert "3 items began to fail and 3 to pass, which is within this suite's usual" in lead.context


def test_a_template_that_all_inputs_start_with_is_left_out():
    runs = story(question="You are a helpful assistant for a shop. " * 5 + "Question{}?")
    assert lead_of(last_report(*runs)).examples[0].input == "Question0?"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("level", "scored", "is_shown"),
    [("failures", False, True), ("failures", True, False), ("numbers", False, False)],
)
def test_an_items_words_obey_the_publish_setting(level, scored, is_shown):
    settings(publish={"text": level})
    write(*story(scored=scored))
    for output in outputs():
        assert ("Refund 0?" in output, "Refused" in output) == (is_shown, is_shown)
    assert is_shown or "Refund" not in everything_in("site")


@pytest.mark.slow
def test_an_items_words_are_masked_before_they_are_cut():
    key = "sk-ant-api03-" + "aB3dE5gH7j" * 12
    write(*story(question="{} my key is " + key))
    for output in outputs():
        assert "my key is" in output and "aB3dE5" not in output


@pytest.mark.slow
def test_an_items_words_stay_text():
    write(*story(question="{} <img src=x> @all `a`\x1b[2J\x07\n# b"))
    assert not {"\x1b", "\x07"} & set(cli("check", status=1).stdout)
    notes = cli("report", "--format", "markdown").stdout
    assert "`` 0 <img src=x> @all `a`\\x07 # b ``" in notes
    cli("build")
    assert "<img src=x>" not in Path("site/releases/2.0.html").read_text("utf-8")


@pytest.mark.slow
def test_a_release_that_lacks_a_suite_has_no_ship_banner():
    for number, suite in enumerate(["a", "b"]):
        write(run(number, at(100), suite=suite, version="1.0", release=True))
    write(run(2, at(100), suite="a", version="1.1", release=True))
    cli("build")
    assert json.loads(Path("site/releases/1.1.json").read_text())["release"]["missing"]
    for address in ("index", "releases/1.1"):
        classes = [found.get("class") or "" for _, found in Parsed(f"site/{address}.html").tags]
        banners = [each.split()[-1] for each in classes if each.startswith("ep-answer")]
        assert banners == ["fix_first"]
