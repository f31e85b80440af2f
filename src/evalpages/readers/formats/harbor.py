"""Harbor (Terminal-Bench 2): a job's folder, with a run for each agent, model and dataset."""

import glob
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from evalpages.model.errors import EvalpagesError
from evalpages.model.notices import Notice
from evalpages.model.scores import LONE_SCORE
from evalpages.readers import chat, file_notices, item_ids, score_scales, scorecards
from evalpages.readers.fields import (
    Row,
    dig,
    finite,
    generation_settings,
    has_keys,
    known,
    paragraphs,
    seconds_between,
    total,
    total_of,
)
from evalpages.readers.nesting import INNER, SPAN_ROLE, unfolded
from evalpages.readers.remarks import (
    FOLDER_NAME,
    Claim,
    Explanation,
    Output,
    Remarking,
    claim_folder,
)
from evalpages.readers.source import Source

# The exceptions that mean an agent ran into a limit, and did not crash.
_LIMITS = {
    "AgentTimeoutError": "The agent was stopped at the time limit.",
    "ContextLengthExceededError": "The context window was exceeded.",
    "OutputLengthExceededError": "The output was truncated at the token limit.",
    "ContextWindowExceededError": "The context window was exceeded.",
    "OutputTokenExceededError": "The output was truncated at the token limit.",
}
# The exceptions of the verifier, which runs the task's tests and reads their reward.
_VERIFIER_FAULTS = (
    "AddTestsDirError",
    "DownloadVerifierDirError",
    "RewardFileEmptyError",
    "RewardFileNotFoundError",
    "VerifierOutputParseError",
    "VerifierTimeoutError",
)
# The remedy for every part of a job that is found alone.
_WHOLE_JOB = "keep the job's whole folder, with result.json at its top and a folder per trial"


class _Trial(NamedTuple):
    """One attempt at a task."""

    record: Row
    """The trial's own result.json."""
    steps: list[Row]
    """The steps of its trajectory, if one was kept."""


def matches(source: Source) -> bool:
    """Whether the file is a job's summary, or a part of a job that `read` will explain."""
    data = source.mapping
    return has_keys(data, "n_total_trials", "stats") or _is_trial(data) or _is_trajectory(data)


def _is_trial(data: Any) -> bool:
    return has_keys(data, "task_name", "trial_name", "agent_info")


def _is_trajectory(data: Row) -> bool:
    return str(data.get("schema_version")).startswith("ATIF") and "steps" in data


def read(source: Source) -> Output:
    """The job's runs, from the trials in the folders beside its summary."""
    job = source.mapping
    if _is_trajectory(job):
        raise EvalpagesError(f"is an agent's trajectory (ATIF), which has no verdict; {_WHOLE_JOB}")
    if _is_trial(job):
        raise EvalpagesError(f"is one trial of a Harbor job; {_WHOLE_JOB}")
    yield Claim("config.json")
    yield Claim("lock.json")
    all_trials = yield from _trials(source)
    if not all_trials:
        raise EvalpagesError(f"is a Harbor job's summary without its trials; {_WHOLE_JOB}")
    trials_by_key = defaultdict(list)
    for trial in all_trials:
        trials_by_key[_stats_key(trial.record)].append(trial)
    job_notices = _job_notices(job, len(all_trials))
    for key in sorted(trials_by_key):
        run = yield from _run(source, key, sorted(trials_by_key[key], key=_task_and_start))
        run["notices"] += job_notices
        yield run


def _job_notices(job: Row, found: int) -> list[Notice]:
    notices = []
    if dig(job, "stats", "n_cancelled_trials"):
        notices += file_notices.unfinished("was cancelled")
    elif "finished_at" in job and job["finished_at"] is None:
        notices += file_notices.unfinished("never finished")
    return notices + file_notices.count_disagrees("trials", job.get("n_total_trials"), found)


def _trials(source: Source) -> Remarking[list[_Trial]]:
    """The trials in their folders, or else those that the summary itself holds."""
    trials = []
    for file in source.neighbours("*/result.json"):
        if _is_trial(file.data):
            folder = file.path.parent.name
            yield from claim_folder(folder)
            trials.append(_Trial(file.data, _trial_steps(source, folder, file.data)))
    if not trials:
        for record in source.mapping.get("trial_results") or []:
            trials.append(_Trial(record, []))
    return trials


def _trial_steps(source: Source, folder: str, record: Row) -> list[Row]:
    """The steps of a trial's trajectory.

    A multi-step task keeps a trajectory for each of its steps.
    """
    steps: list[Row] = _trajectory_steps(source, folder)
    for part in record.get("step_results") or []:
        name = str(part.get("step_name"))
        if not FOLDER_NAME.fullmatch(name):
            continue
        own = _trajectory_steps(source, f"{folder}/steps/{name}")
        # An agent that resumes its session writes all that came before once more.
        if _contents(own[: len(steps)]) == _contents(steps):
            own = own[len(steps) :]
        steps = steps + [step for step in own if not step.get("is_copied_context")]
    return steps


def _contents(steps: list[Row]) -> list[tuple[Any, Any, Any]]:
    return [(step.get("source"), step.get("message"), step.get("tool_calls")) for step in steps]


def _trajectory_steps(source: Source, folder: str) -> Any:
    for file in source.neighbours(f"{glob.escape(folder)}/agent/trajectory.json"):
        if _is_trajectory(file.mapping):
            _add_sub_agents(file.mapping, source, folder, {file.path.name})
            return file.mapping["steps"]
    return []


def _add_sub_agents(trajectory: Row, source: Source, folder: str, used: set[str]) -> None:
    """Put under each observation the turns of the trajectories that it refers to, each once."""
    embedded = {
        each.get("trajectory_id"): each for each in trajectory.get("subagent_trajectories") or []
    }
    for step in trajectory["steps"]:
        for observed in dig(step, "observation", "results") or []:
            for reference in observed.get("subagent_trajectory_ref") or []:
                inner = embedded.pop(reference.get("trajectory_id"), None)
                # Only a file beside the trajectory is read, wherever the path points.
                name = PurePosixPath(str(reference.get("trajectory_path"))).name
                if inner is None and name.endswith(".json") and name not in used:
                    used.add(name)
                    files = source.neighbours(glob.escape(f"{folder}/agent/{name}"))
                    inner = files[0].mapping if files else None
                if inner and inner.get("steps"):
                    _add_sub_agents(inner, source, folder, used)
                    observed.setdefault(INNER, []).append(_agent_turn(inner))


def _agent_turn(trajectory: Row) -> Row:
    messages: list[Row] = []
    for step in trajectory["steps"]:
        if not step.get("is_copied_context"):
            messages += _messages(step)
    name = dig(trajectory, "agent", "name") or "sub-agent"
    return {"role": SPAN_ROLE, "agent": name, INNER: chat.trace_of(messages)}


def _stats_key(record: Row) -> str:
    """The job's name for the run that a trial belongs to: `agent__model__dataset`."""
    agent = record["agent_info"]
    parts = (agent["name"], dig(agent, "model_info", "name"), record.get("source") or "adhoc")
    return "__".join(filter(None, parts))


def _task_and_start(trial: _Trial) -> tuple[str, str]:
    return trial.record["task_name"], trial.record.get("started_at") or ""


def _run(source: Source, key: str, trials: list[_Trial]) -> Remarking[Row]:
    job = source.mapping
    first = trials[0].record
    suite = first.get("source") or item_ids.suite_name(source)
    reward_names = _reward_names(trials)
    chosen = _chosen_reward(reward_names, source.suite_settings(suite).scorer)
    if len(reward_names) > 1:
        listed = ", ".join(reward_names)
        yield Explanation(f"the verdict is the reward {chosen} (of {listed})")
    results = [_result(trial, chosen) for trial in trials]

    notices = []
    scores = [result.get("score") or 0 for result in results]
    if len(reward_names) == 1 and max(scores) <= 1:
        stated = dig(job, "stats", "evals", key, "metrics", 0, "mean")
        notices += file_notices.rate_disagrees(stated, scores)
    notices += file_notices.errors_scored_zero(results, "Harbor")

    by_tool = {}
    if chosen == "reward" and min(scores) >= 0 and max(scores) <= 1:
        by_tool[LONE_SCORE] = score_scales.FULL_MARKS

    agent = first["agent_info"]
    model_name = dig(agent, "model_info", "name")
    model = "/".join(filter(None, (dig(agent, "model_info", "provider"), model_name)))
    return {
        "id": item_ids.run_id(job.get("started_at"), suite, job.get("id")),
        "date": job.get("started_at"),
        "suite": suite,
        "variant": item_ids.agent_variant(model_name, agent["name"]),
        "variant_derived": True,
        "version": known(agent.get("version")),
        "model": item_ids.without_home(model),
        "dataset": first.get("source"),
        "settings": generation_settings(dig(first, "config", "agent", "kwargs")),
        "notices": notices,
        "scores": score_scales.of_graded_results(results, by_tool, lone_name=chosen),
        "results": results,
    }


def _rewards(record: Row) -> dict[str, float | None]:
    rewards = {}
    for name, value in (dig(record, "verifier_result", "rewards") or {}).items():
        rewards[name] = finite(value)
    return rewards


def _reward_names(trials: list[_Trial]) -> list[str]:
    seen: Row = {}
    for trial in trials:
        seen |= _rewards(trial.record)
    return list(seen)


def _chosen_reward(names: list[str], wanted: str | None) -> str:
    if wanted and names and wanted not in names:
        raise scorecards.unknown_scorer(wanted, names)
    if wanted:
        return wanted
    if names and "reward" not in names:
        return names[0]
    return "reward"


def _on_each_step(record: Row, key: str) -> list[Row]:
    """What the trial and each of its steps have under a key.

    A multi-step task records use, time and faults on each step, not on the trial.
    """
    found = []
    for part in (record, *(record.get("step_results") or [])):
        if part.get(key):
            found.append(part[key])
    return found


def _result(trial: _Trial, chosen: str) -> Row:
    usages = _on_each_step(trial.record, "agent_result")
    durations = []
    for timing in _on_each_step(trial.record, "agent_execution"):
        durations.append(seconds_between(dig(timing, "started_at"), dig(timing, "finished_at")))
    messages: list[Row] = []
    for step in trial.steps:
        messages += _messages(step)
    return {
        "id": trial.record["task_name"],
        "output": chat.last_reply(messages),
        "cost_usd": total_of(usages, "cost_usd"),
        "input_tokens": total_of(usages, "n_input_tokens"),
        "cache_read_tokens": total_of(usages, "n_cache_tokens"),
        "output_tokens": total_of(usages, "n_output_tokens"),
        "latency_s": total(durations),
        "steps": len(chat.replies(messages)) or None,
        "trace": unfolded(chat.trace_of(messages)),
        **_outcome(trial.record, chosen),
    }


def _outcome(record: Row, chosen: str) -> Row:
    rewards = _rewards(record)
    score = rewards.pop(chosen, None)
    faults = _on_each_step(record, "exception_info")
    voiding = [fault for fault in faults if dig(fault, "policy", "has_valid_reward") is False]
    fault = dig(voiding or faults, 0)
    kind = dig(fault, "exception_type")
    cause = None
    if kind:
        cause = paragraphs(_LIMITS.get(kind), f"{kind}: {dig(fault, 'exception_message')}")
    outcome: Row = {}
    if kind in _LIMITS:
        outcome["hit_limit"] = True
    if kind in _VERIFIER_FAULTS and (score is None or voiding):
        return scorecards.grader_error(cause)
    # An agent that timed out or crashed is still verified, and may have solved the task.
    # After an outage it is verified too, but Harbor voids the reward.
    if score is None or voiding:
        return outcome | {"error": cause}
    if score < 1 and not cause:
        cause = "The task's tests did not all pass."
    return outcome | {"score": score, "scores": rewards, "reason": cause}


def _messages(step: Row) -> Iterator[Row]:
    """An ATIF step as chat messages."""
    calls = []
    for call in step.get("tool_calls") or []:
        calls.append(
            {
                "id": call.get("tool_call_id"),
                "name": call.get("function_name"),
                "arguments": call["arguments"],
            }
        )
    role = step.get("source")
    if role == "agent":
        role = "assistant"
    yield chat.measured(
        {"role": role, "content": step.get("message"), "tool_calls": calls},
        cost_usd=dig(step, "metrics", "cost_usd"),
        input_tokens=dig(step, "metrics", "prompt_tokens"),
        output_tokens=dig(step, "metrics", "completion_tokens"),
    )
    for observed in dig(step, "observation", "results") or []:
        call_id = observed.get("source_call_id") or dig(calls, -1, "id")
        yield {
            "role": "tool",
            "tool_call_id": call_id,
            "content": observed.get("content"),
            chat.MEASURES: {INNER: observed.get(INNER, ())},
        }
