"""Phrases in an error or a reason that point to an ETCLOVG layer."""

import re
from functools import lru_cache
from typing import NamedTuple


class Signal(NamedTuple):
    """A layer that a failure suggests, and why, in words for the page."""

    layer: str
    evidence: str
    turn: int | None = None
    """Where the trace shows it, counted from 1."""


# These are also given on evidence other than the phrases of the list below.
GRADER_FAILED = Signal("verification", "the grader failed")
SANDBOX_FAILED = Signal("execution", "sandbox or memory failure")
LIMIT_REACHED = Signal("lifecycle", "a limit was reached")

# A harness names the trouble early; the rest of a long traceback only slows the search.
_SEARCHED_CHARS = 2000

# Matched in order against the lower-cased error and reason. A grader's reason talks about the
# answer, so these are phrases that a harness writes, not words such as "network" or "context".
_HARNESS_PHRASES = {
    Signal("context", "context window exceeded"): re.compile(
        r"context[ _](length|window|limit)[ _\w]{0,20}(exceed|reach|hit|overflow)|context limit"
        r"|(exceed\w*|maximum) (the )?(\w+ )?context|contextwindowexceeded|prompt is too long"
    ),
    Signal("context", "truncation"): re.compile(
        r"(input|prompt|context|history|document|resume|file) (was |is |got )?truncated"
    ),
    Signal("context", "empty retrieval"): re.compile(
        r"empty retrieval|retriev\w+ (returned|found) (no|0)"
        r"|no (documents|chunks) (were )?retrieved"
    ),
    GRADER_FAILED: re.compile(
        r"(grader|judge|scorer|evaluator|verifier)\W?(\w+ ){0,2}?(crashed|raised|error|timeout"
        r"|timed out|could not be parsed|failed to)|parse (\w+ ){0,2}(grade|judge|verdict)"
        r"|grade not found|parse_error|test_timeout"
    ),
    Signal("tool", "tool timeout"): re.compile(r"\btool\b[^\n]{0,60}?(timed out|timeout)"),
    Signal("tool", "tool error"): re.compile(
        r"\btool( call)?( \S+)? (failed|errored|raised|returned an error)|tool_?(call_?)?error"
        r"|tool error|unknown tool|no such tool|tool \S+ not found|(invalid|bad) (tool )?argum"
    ),
    SANDBOX_FAILED: re.compile(
        r"(sandbox|container|docker)\W?(\w+ ){0,2}?(failed|error|crashed|died|exited|timeout)"
        r"|out of memory|oom-?kill|memoryerror|no space left on device"
    ),
    LIMIT_REACHED: re.compile(
        r"(step|turn|message|iteration|recursion|time|working|cost|token)s?[ _]limit"
        r"|max(imum)?[ _](number of )?(steps|turns|iterations)|agent[ _]?timeout"
    ),
    Signal("observability", "a log or trace is missing"): re.compile(
        r"(missing|no) (required |audit )(log|trace)|(log|trace) (is |was )?missing"
    ),
    Signal("governance", "a permission or policy breach"): re.compile(
        r"policy (violation|breach)|violat\w+ (the |a )?(\w+ )?policy|without permission"
    ),
}

# Matched against errors only: in a reason these are as often the subject of the answer.
_ERROR_PHRASES = {
    Signal("execution", "network or provider outage"): re.compile(
        r"connection ?(error|refused|reset|closed)|rate[ _]?limit|overloaded|bad gateway|network"
        r"|(service|provider) ?(unavailable|failed)|internal ?server ?error"
        r"|api_?(timeout|status)?_?error|\b(429|50[0234])\b"
    ),
    SANDBOX_FAILED: re.compile(
        r"(sandbox|environmentstart|agentsetup|healthcheck|memorylimit)\w*error"
        r"|could not be installed"
    ),
}

# No bare status codes: in a tool's refusal, 500 is as often an amount.
_OUTAGE = re.compile(
    r"time(d )?[ _-]?out|connection|rate[ _]?limit|too many requests|unavailable|bad gateway"
    r"|internal (server )?error|traceback|(http|status|code|error)\W{0,3}(429|5\d\d)\b"
)

# How readers began a grader's error in runs that were stored without a stated layer. The gate
# sets such errors aside, so a system's own "judge error" or "parse_error" must not match.
_GRADER_CRASH = re.compile(
    r"the grader [^\n]{1,100}? failed: |the grader's (tests timed out|output could not be parsed)"
    r"|(rewardfile(notfound|empty)|verifier(timeout|outputparse))error: "
)


def is_grader_crash(error: str | None) -> bool:
    """Whether the error begins as a reader words that of a grader."""
    return _GRADER_CRASH.match(_searched(error)) is not None


def is_outage(error: str | None) -> bool:
    """Whether a tool's error tells of trouble in the tool, and not of a call that it refused."""
    return _OUTAGE.search(_searched(error)) is not None


def signal_in(error: str | None, reason: str | None, is_graded: bool) -> Signal | None:
    """What the first known phrase in a failure's error or reason suggests.

    Words alone never blame the grader for an attempt that has no verdict.
    """
    error_text = _searched(error)
    for signal in _harness_signals(f"{error_text}\n{_searched(reason)}"):
        if is_graded or signal != GRADER_FAILED:
            return signal
    for signal, pattern in _ERROR_PHRASES.items():
        if pattern.search(error_text):
            return signal
    return None


def _searched(text: str | None) -> str:
    return (text or "")[:_SEARCHED_CHARS].lower()


@lru_cache(maxsize=4096)  # the same message comes back in run after run
def _harness_signals(text: str) -> list[Signal]:
    return [signal for signal, pattern in _HARNESS_PHRASES.items() if pattern.search(text)]
