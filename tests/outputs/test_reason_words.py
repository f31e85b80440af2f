"""Every rule of the gate has its words, and its row in the docs."""

import ast
import re

import pytest
from histories import ROOT

from evalpages.analysis.gate.findings import Finding
from evalpages.outputs.wording import reason_words
from evalpages.outputs.wording.reason_words import RULE_WORDS, RuleWords


def rule_expressions(tree):
    """What a module assigns to a `rule`, or passes as one."""
    places = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            parameters = [each.arg for each in node.args.args]
            if "rule" in parameters:
                places[node.name] = parameters.index("rule")
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword) and node.arg == "rule":
            yield node.value
        elif isinstance(node, ast.Assign):
            if re.fullmatch(r"(?i)(\w+\.)?rule", ast.unparse(node.targets[0])):
                yield node.value
        elif isinstance(node, ast.Call) and ast.unparse(node.func) in places:
            yield from node.args[places[ast.unparse(node.func)] :][:1]


def names_in(expression):
    match expression:
        case ast.Constant(value=name):
            return {name}
        case ast.IfExp(body=one, orelse=other):
            return names_in(one) | names_in(other)
        case ast.Call(func=ast.Name(id="rule_for"), args=[_, rule]):
            return names_in(rule) | {f"score_{name}" for name in names_in(rule)}
    return set()


def rules_of_the_gate():
    rules = set()
    for path in (ROOT / "src/evalpages/analysis/gate").glob("*.py"):
        for expression in rule_expressions(ast.parse(path.read_text(encoding="utf-8"))):
            rules |= names_in(expression)
    return rules


def documented_rules():
    page = (ROOT / "docs/decisions.md").read_text(encoding="utf-8")
    rules = set()
    for table in re.findall(r"(?m)^\| Rule \|.*\n((?:\|.*\n)+)", page):
        for row in table.splitlines():
            rules.update(re.findall(r"`(\w+)`", row.split("|")[1]))
    return rules


@pytest.mark.parametrize("rule", sorted(rules_of_the_gate()))
def test_a_rule_has_its_words_and_its_row_in_the_docs(rule):
    to_add = []
    if rule not in RULE_WORDS:
        to_add.append(
            "to RULE_WORDS in src/evalpages/outputs/wording/reason_words.py:\n"
            f'    "{rule}": RuleWords("What to do about it", "{{items_are}} ..., so it fired."),'
        )
    if rule not in documented_rules():
        to_add.append(
            "to its reason's table in docs/decisions.md:\n"
            f"    | `{rule}` | investigate | when it fires |"
        )
    if to_add:
        pytest.fail(f"The rule {rule} is incomplete. Add " + "\nand ".join(to_add), pytrace=False)


def test_no_words_or_rows_are_left_of_a_rule_that_is_gone():
    left = (RULE_WORDS.keys() | documented_rules()) - rules_of_the_gate()
    assert not left, "remove them, or write each rule's name as a literal where its finding is made"


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (["{a}"], "Item `{a}` is at the limit (1 item)."),
        (["a", "b"], "Items `a`, `b` are at the limit (2 items)."),
    ],
)
def test_a_small_rule_needs_only_a_line_of_words(monkeypatch, items, expected):
    words = RuleWords("Raise the limit", "{items_are} at the limit ({count}).")
    monkeypatch.setitem(RULE_WORDS, "at_limit", words)
    finding = Finding(rule="at_limit", reason="not_measured", gives="investigate", items=items)
    assert reason_words.sentence(finding, "`{}`".format) == expected
    assert reason_words.task(finding) == "Raise the limit"
