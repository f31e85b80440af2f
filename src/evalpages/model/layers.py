"""The layers of an agent's harness in which a failure's cause can lie, known as ETCLOVG."""

# By the key that files use, in the order of the acronym.
LAYER_NAMES = {
    "execution": "Execution environment",
    "tool": "Tool interface",
    "context": "Context and memory",
    "lifecycle": "Lifecycle and orchestration",
    "observability": "Observability",
    "verification": "Verification",
    "governance": "Governance and security",
}
NOT_ATTRIBUTED = "Not attributed"


def layer_name(layer: str | None) -> str:
    """What a layer, or the lack of one, is called on a page."""
    if not layer:
        return NOT_ATTRIBUTED
    return LAYER_NAMES[layer]


def layer_position(layer: str | None) -> int:
    """A sort key that gives the order of `LAYER_NAMES`, with no layer last."""
    if not layer:
        return len(LAYER_NAMES)
    return list(LAYER_NAMES).index(layer)
