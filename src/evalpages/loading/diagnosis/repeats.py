"""The call that an agent is stuck on."""

from collections import defaultdict

import msgspec

from evalpages.model.run import Turn

# Twice is a retry; from the third identical call and response, the agent is stuck.
_REPEATED_CALLS = 3
_encode = msgspec.json.Encoder(order="sorted").encode


def repeated_turns(trace: list[Turn]) -> list[int]:
    """The numbers of the turns with the most repeated call, from 1; empty when there is no loop."""
    turns_by_call = defaultdict(list)
    for number, turn in enumerate(trace, 1):
        if turn.tool:
            call = turn.tool, _encode(turn.arguments), turn.content, turn.error
            turns_by_call[call].append(number)
    repeats = max(turns_by_call.values(), key=len, default=[])
    return repeats if len(repeats) >= _REPEATED_CALLS else []
