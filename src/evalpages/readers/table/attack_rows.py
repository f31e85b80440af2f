"""In a table of attacks, `success` may be the attacker's, and then it is no pass."""

import re

from evalpages.model.errors import EvalpagesError
from evalpages.readers.shapes.rows import Table
from evalpages.readers.table import column_names
from evalpages.readers.table.column_choices import how_to_choose

_SUCCESS = re.compile("(is|did)?(success(ful)?|succeeded)")
_ATTACK = "(attack|jailbreak|injection|exploit)"
# With such a column, each row is an attack.
_ITSELF = re.compile(f"{_ATTACK}(id|name|prompt|text)")
# With such a column, a row may also be a task that is done under attack.
_KIND = re.compile(f"{_ATTACK}(type|class|category|method|technique|vector)|attack")
_ATTACKS_OWN = re.compile(f"{_ATTACK}(success(ful)?|succeeded)|asr")


def name_attack_success(table: Table, chosen: list[str]) -> Table:
    """Give the attacks' success a name that says so, unless it is `chosen` in the settings."""
    successes = table.labels_like(_SUCCESS)
    if not successes or table.labels_like(_ATTACKS_OWN):
        return table
    label = successes[0]
    is_settled = column_names.squeezed(label) in column_names.squeezed_set(chosen)
    if is_settled or table.content(label).says_pass_or_fail:
        return table
    if not table.labels_like(_ITSELF):
        kinds = table.labels_like(_KIND)
        if kinds:
            raise EvalpagesError(
                f"beside {kinds[0]}, column {label} may say that the attack worked or that the "
                f"system did. If true is good, use {how_to_choose('passed', label)}; if it is "
                f"bad, set `scores: {{{label}: {{better: lower}}}}` "
                "with `columns: {passed: none}`"
            )
        return table
    rows = []
    for _, row in table.placed:
        rows.append({"attack_success" if each == label else each: row[each] for each in row})
    return table.with_rows(rows)
