"""A simulated planner with two sub-agents, whose researcher can be made dearer."""

from histories import run


def team_trace(research_usd):
    """Eight seconds. The two sub-agents run at once, and the turns are in order of their start."""
    said = {"role": "assistant", "input_tokens": 900, "output_tokens": 100}
    small, large = said | {"model": "small"}, said | {"model": "large"}
    turns = [
        (None, 0, 8, {"role": "agent", "agent": "planner", "cost_usd": 0.02 + research_usd}),
        (1, 0, 1, small | {"cost_usd": 0.01, "content": "I will look up fares and the policy."}),
        (1, 1, 6, {"role": "agent", "agent": "researcher"}),
        (1, 1, 2, {"role": "agent", "agent": "checker"}),
        (3, 1, 4, large | {"cost_usd": research_usd, "content": "Searching for fares to Oslo."}),
        (4, 1, 2, {"tool": "read_policy", "arguments": {"topic": "refunds"}}),
        (3, 5, 2, {"tool": "search", "arguments": {"q": "Oslo fares"}}),
        (3, 5, 1, {"tool": "search", "arguments": {"q": "Oslo trains"}, "error": "Timed out"}),
        (1, 7, 1, small | {"cost_usd": 0.01, "content": "The fare is 120 euros."}),
    ]
    return [
        {"parent": parent, "start_s": start, "latency_s": latency} | rest
        for parent, start, latency, rest in turns
    ]


def team_run(number, research_usd):
    """Twelve items, of which the first fails. The research of `trip_7` costs double."""
    results = []
    for item in range(12):
        research = research_usd * (2 if item == 7 else 1)
        result = {"id": f"trip_{item}", "passed": item > 0, "trace": team_trace(research)}
        results.append(result | {"latency_s": 8, "cost_usd": 0.02 + research})
    return run(number, results)
