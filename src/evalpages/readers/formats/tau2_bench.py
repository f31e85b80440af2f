"""tau2-bench: tasks and their simulations, in one file or with a folder of them."""

from typing import Any

from evalpages.model.errors import EvalpagesError
from evalpages.model.notices import Notice
from evalpages.model.traces import is_look_up
from evalpages.readers import chat, item_ids, score_scales, scorecards
from evalpages.readers.fields import (
    Row,
    dig,
    finite,
    generation_settings,
    has_keys,
    known,
    paragraphs,
    present,
    recorded,
    token_totals,
)
from evalpages.readers.formats import tau_bench
from evalpages.readers.remarks import Claim, Output, Remarking
from evalpages.readers.source import Source

# Each `termination_reason` that means the agent ran into a limit.
_LIMITS = {
    "max_steps": "Stopped at the step limit.",
    "timeout": "Stopped at the time limit.",
    "too_many_errors": "Stopped at the limit on tool errors.",
    "context_window_exceeded": "The context window was exceeded.",
}
# What a 0 in each part of the reward means, since the file gives no reason.
_FAILED_PARTS = {
    "DB": tau_bench.WRONG_DATABASE,
    "COMMUNICATE": tau_bench.NOT_TOLD,
    "ACTION": tau_bench.ACTION_NOT_TAKEN,
    "ENV_ASSERTION": tau_bench.WRONG_ENVIRONMENT,
    "NL_ASSERTION": "The judge found that a requirement was not met.",
}


def matches(source: Source) -> bool:
    """Whether the file is a run's results, or a lone simulation that `read` will explain."""
    data = source.mapping
    is_run = "tasks" in data and has_keys(data.get("info"), "agent_info", "environment_info")
    return is_run or _is_simulation(data)


def _is_simulation(data: Row) -> bool:
    return has_keys(data, "task_id", "termination_reason", "reward_info", "start_time")


def read(source: Source) -> Output:
    """The file's one run, with each simulation as an attempt at its task."""
    data = source.mapping
    if _is_simulation(data):
        raise EvalpagesError(
            "is one simulation of a tau2-bench run; keep it in simulations/ beside the run's "
            "results.json"
        )
    info = data["info"]
    agent = info["agent_info"]
    domain = info["environment_info"]["domain_name"]
    tasks = {str(task["id"]): task for task in data["tasks"]}
    simulations = yield from _simulations(source, list(tasks))
    results = []
    for simulation in simulations:
        results.append(_result(simulation, tasks.get(str(simulation["task_id"]))))
    planned = len(tasks) * int(finite(info.get("num_trials")) or 0)
    # `max_steps` counts the user's and the tools' messages too, so it is no step limit.
    setup = present({"max_steps": info.get("max_steps"), "user": dig(info, "user_info", "llm")})
    parts = dict.fromkeys(_FAILED_PARTS, score_scales.SHARE)
    yield {
        "date": data.get("timestamp"),
        "suite": domain,
        "variant": item_ids.agent_variant(agent.get("llm"), agent.get("implementation")),
        "variant_derived": True,
        "model": item_ids.without_home(agent.get("llm")),
        "commit": known(info.get("git_commit")),
        "dataset": f"tau2-bench {domain}",
        "settings": generation_settings(agent.get("llm_args")) | setup,
        "notices": _notices(planned, len(results)),
        "scores": score_scales.of_graded_results(results, parts, checks=parts),
        "results": results,
    }


def _simulations(source: Source, task_ids: list[str]) -> Remarking[list[Row]]:
    """The simulations in the file or the folder beside it, by task and then by trial."""
    simulations = source.mapping.get("simulations")
    if not simulations:
        yield Claim("simulations/*.json")
        simulations = [file.data for file in source.neighbours("simulations/*.json")]
    positions = {task_id: position for position, task_id in enumerate(task_ids)}

    def task_and_trial(simulation: Row) -> tuple[int, int]:
        return positions.get(str(simulation["task_id"]), -1), simulation.get("trial") or 0

    return sorted(simulations, key=task_and_trial)


def _notices(planned: int, found: int) -> list[Notice]:
    if found >= planned:
        return []
    text = f"Only {found:,} of the {planned:,} planned simulations are here."
    return [Notice("missing_results", text)]


def _result(simulation: Row, task: Any) -> Row:
    messages = simulation.get("messages")
    replies = chat.replies(messages)
    return {
        "id": item_ids.own_id(simulation["task_id"]),
        "input": _scenario(dig(task, "user_scenario", "instructions")) or dig(task, "ticket"),
        "expected": _expected(dig(task, "evaluation_criteria")),
        "tests": dig(task, "description", "purpose"),
        "output": chat.last_reply(messages),
        "cost_usd": recorded(simulation.get("agent_cost")),
        "latency_s": recorded(simulation.get("duration")),
        "steps": len(replies) or None,
        "trace": chat.trace_of(map(_measured, messages or ())),
        "metadata": present({"simulated user's cost (USD)": recorded(simulation.get("user_cost"))}),
        **token_totals(replies),
        **expected_actions(simulation, dig(task, "evaluation_criteria")),
        **_outcome(simulation),
    }


def _measured(message: Row) -> Row:
    """A message with its time, cost and tokens, unless it is the simulated user's."""
    if message.get("role") != "assistant":
        return message
    return chat.measured(
        message,
        latency_s=message.get("generation_time_seconds"),
        cost_usd=message.get("cost"),
        input_tokens=dig(message, "usage", "prompt_tokens"),
        output_tokens=dig(message, "usage", "completion_tokens"),
    )


def _scenario(instructions: Any) -> Any:
    if not isinstance(instructions, dict):
        return instructions
    parts = []
    for key, text in present(instructions).items():
        if key != "domain":
            parts.append(f"{key.replace('_', ' ').capitalize()}: {text}")
    return paragraphs(*parts)


def _expected(criteria: Any) -> Row | str | None:
    """The golden answer, without the fields that differ between versions and would look edited."""
    if not criteria:
        return None
    actions = []
    for action in dig(criteria, "actions") or []:
        actions.append({"name": action.get("name"), "arguments": action.get("arguments")})
    expected = {"actions": actions}
    for key in ("communicate_info", "nl_assertions", "env_assertions"):
        expected[key] = dig(criteria, key)
    return present(expected) or tau_bench.NO_ACTION


def _outcome(simulation: Row) -> Row:
    ending = str(simulation.get("termination_reason"))
    if ending.endswith("_error"):
        summary = f"The simulation ended with {ending.replace('_', ' ')}."
        account = paragraphs(summary, dig(simulation, "info", "error"))
        # tau2 leaves only this one out of its rate, as a simulation that never ran.
        if ending == "infrastructure_error":
            return {"error": account}
        return scorecards.reward_outcome(0) | {"reason": account}
    reward = simulation.get("reward_info")
    scores = {}
    score_reasons = {}
    for name, part in (dig(reward, "reward_breakdown") or {}).items():
        scores[name] = finite(part)
        if scores[name] == 0:
            score_reasons[name] = _FAILED_PARTS.get(name, f"{name} failed.")
    justifications = []
    for assertion in dig(reward, "nl_assertions") or []:
        if not assertion.get("met"):
            justifications.append(assertion.get("justification"))
    reason = paragraphs(_LIMITS.get(ending), *score_reasons.values(), *justifications)
    if justifications and "NL_ASSERTION" in score_reasons:
        score_reasons["NL_ASSERTION"] = paragraphs(*justifications)
    outcome: Row = {"scores": scores, "score_reasons": score_reasons, "reason": reason}
    if ending in _LIMITS:
        outcome["hit_limit"] = True
    if reward is not None:
        outcome |= scorecards.reward_outcome(reward["reward"])
    return outcome


def expected_actions(simulation: Row, criteria: Row | None) -> Row:
    """What a simulation should have done and said, for the parts of its reward that were 0."""
    parts = dig(simulation, "reward_info", "reward_breakdown") or {}
    failed = {name for name, part in parts.items() if part == 0}
    found: Row = {}
    if "COMMUNICATE" in failed:
        found["must_say"] = dig(criteria, "communicate_info")
    if criteria is None or failed.isdisjoint({"DB", "ENV_ASSERTION", "ACTION"}):
        return found
    calls = []
    for action in criteria.get("actions") or []:
        arguments = action.get("arguments") or {}
        compared = action.get("compare_args")
        if "ACTION" in failed and compared is not None:
            arguments = {name: value for name, value in arguments.items() if name in compared}
        if "ACTION" in failed or not is_look_up(action["name"]):
            calls.append({"tool": action["name"], "arguments": arguments})
    return found | {"expected_calls": calls}
