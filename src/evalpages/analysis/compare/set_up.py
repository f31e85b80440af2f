"""What a run tested and how, and where two runs differ in that."""

import json

from msgspec import Struct

from evalpages.model.digest import RunDigest


class Difference(Struct):
    """A part of the set-up that two runs state differently. None is not stated."""

    name: str
    before: str | None
    after: str | None

    @property
    def is_coded(self) -> bool:
        """Whether its values are codes that stand for long texts."""
        return self.name in ("judge's instructions", "rubric", "system prompt")


def set_up(run: RunDigest) -> dict[str, str]:
    """What was tested and how, by name. A long text, which may be withheld, goes by a code."""
    facts = run.facts
    stated: dict[str, object] = {
        "version": facts.version,
        "variant": facts.variant,
        "model": facts.model,
        "commit": facts.commit,
        "dataset": facts.dataset,
        "step limit": facts.step_limit,
        "judge model": facts.judge and facts.judge.model,
        "judge temperature": facts.judge and facts.judge.temperature,
        "judge's instructions": _code(run.grading.get("the judge's instructions")),
        "rubric": _code(run.grading.get("the rubric")),
        "system prompt": _code(run.turns.system_prompt if run.turns else None),
        "passing score": facts.rubric and facts.rubric.passing_score,
    }
    own_names = set(stated)
    for name, value in facts.settings.items():
        if name in own_names:
            stated[f"{name} (setting)"] = value
        else:
            stated[name] = value
    return {name: _as_text(value) for name, value in stated.items() if value is not None}


def differences(base: RunDigest, head: RunDigest) -> list[Difference]:
    """The parts of the set-up that changed, in the head's order."""
    before, after = set_up(base), set_up(head)
    found = []
    for name in after | before:
        if before.get(name) != after.get(name):
            found.append(Difference(name, before.get(name), after.get(name)))
    return found


def _code(checksum: int | None) -> str | None:
    return f"text {checksum:08x}" if checksum else None


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # 1 and 1.0 are the same setting
    return json.dumps(value, ensure_ascii=False, sort_keys=True)
