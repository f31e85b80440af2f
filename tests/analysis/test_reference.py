import pytest
from histories import REFERENCE, assert_close, expand, last_report, results, run
from msgspec.structs import asdict

from evalpages.analysis import judge_checks, tallies
from evalpages.analysis.history.drops import break_in
from evalpages.analysis.history.record import state_of
from evalpages.analysis.stats import judges, paired, rates, ratio, shifts
from evalpages.analysis.stats.levels import Leveller
from evalpages.model.attempts import pass_share


def changes(rows):
    scores = [(pass_share(before), pass_share(after)) for before, after in expand(rows)]
    return [after - before for before, after in scores if None not in (before, after)]


def rate(items):
    scores = [pass_share(attempts) for (attempts,) in expand(items)]
    return asdict(rates.pass_rate([score for score in scores if score is not None]))


def item_state(history):
    shares = tuple(share for share in map(pass_share, history) if share is not None)
    found = break_in(shares, attempts=1, width=1, least_fall=0.5)
    return {"state": state_of(shares), "confirmed": bool(found and found.odds >= 20)}


def levels(items):
    leveller = Leveller()
    for column in zip(*expand(items), strict=True):
        leveller.add(
            {str(i): pass_share(attempts) for i, attempts in enumerate(column) if attempts}
        )
    return {"levels": leveller.levels}


def labelled(both_pass, human_only, judge_only, both_fail):
    cells = [[both_pass, 1, 1], [human_only, 1, 0], [judge_only, 0, 1], [both_fail, 0, 0]]
    return [(bool(human), bool(passed)) for human, passed in expand(cells)]


def corrected_rate(judge_passes, n, human_only, judge_only, labelled):
    cells = [[labelled - human_only - judge_only, 1, 1], [human_only, 1, 0], [judge_only, 0, 1]]
    return asdict(judges.corrected_rate(rates.share(judge_passes, n), expand(cells)))


def decide(items, **settings):
    case_types, *columns = zip(*expand(items), strict=True)
    runs = [run(number, results(column)) for number, column in enumerate(columns)]
    for result in (result for each in runs for result in each["results"]):
        result["case_type"] = case_types[int(result["id"].removeprefix("item_"))]
    report = last_report(*runs, **settings)
    baseline = report.entry.baseline
    return {
        "decision": report.decision,
        "rules": [fired.rule for fired in report.findings],
        "baseline": baseline and baseline.position,
        "verdict": baseline and report.against_baseline.test.verdict,
    }


def slices(groups):
    tests = paired.slice_tests({name: changes(rows) for name, rows in groups.items()}, 0.05, 5)
    return {name: asdict(test) for name, test in tests.items()}


def shift(levels):
    fit = shifts.fit_levels(levels, item_size=1 / 200, margin=0.05, least_z=4, keep=[0])
    return {"findings": [{"kind": each.kind, "start": each.start} for each in fit.shifts]}


FUNCTIONS = {
    "rate": rate,
    "pass_k": lambda items, k: asdict(
        rates.pass_k(tallies.passes_and_fails(a for (a,) in expand(items)), k)
    ),
    "compare": lambda items, margin=0.05: asdict(paired.paired_test(changes(items), margin)),
    "detectable": lambda n, noise: asdict(paired.sensitivity(n, noise, 0.05)),
    "ratio": lambda before, after: asdict(ratio.ratio_test(before, after, 0.1)),
    "slices": slices,
    "item_state": item_state,
    "levels": levels,
    "shift": shift,
    "judge_agreement": lambda **cells: asdict(judges.agreement(labelled(**cells), 0.6)),
    "corrected_rate": corrected_rate,
    "position": lambda pairs: asdict(judges.position(judge_checks.leans(expand(pairs)), 0.1)),
    "verbosity": lambda answers: asdict(judges.verbosity(expand(answers))),
    "decide": decide,
}


@pytest.mark.parametrize("case", REFERENCE, ids=lambda case: f"{case['function']}: {case['name']}")
def test_reference_case(case):
    assert_close(FUNCTIONS[case["function"]](**case["input"]), case["expected"], case["tolerance"])
