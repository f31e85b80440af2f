"""A lead as lines of text and of Markdown. site_template/pages/lead.html sets it on a page."""

from evalpages.outputs.lead import Example, Lead
from evalpages.outputs.markdown_syntax import code, whole_code
from evalpages.outputs.wording.phrases import Quote


def opening(lead: Lead) -> str:
    """The finding and its size."""
    return f"{lead.finding} {lead.context}".strip()


def text_details(lead: Lead) -> list[str]:
    """All that follows the opening. The caller makes the lines printable."""
    lines = [f"- {_example(example, str)}" for example in lead.examples]
    if lead.more:
        lines.append(f"- and {lead.more:,} more")
    lines += [f"{label}: {text}" for label, text in lead.points]
    lines.append(lead.shortcoming)
    if lead.command:
        lines.append(f"{lead.invitation} {lead.command}")
    if lead.statistics:
        lines.append(f"How sure is this? {' '.join(lead.statistics)}")
    return list(filter(None, lines))


def markdown_details(lead: Lead) -> list[str]:
    """All that follows the opening, for a lead that was quoted with `code`."""
    lines = [f"> - {_example(example, code)}" for example in lead.examples]
    if lead.more:
        lines.append(f"> - and {lead.more:,} more")
    lines.append("")
    lines += [f"- **{label}:** {text}" for label, text in lead.points]
    if lead.shortcoming:
        lines.append(f"- {lead.shortcoming}")
    if lead.command:
        lines.append(f"- {lead.invitation} {whole_code(lead.command)}")
    if lead.statistics:
        lines += ["", "<details><summary>How sure is this?</summary>", ""]
        lines += [" ".join(lead.statistics), "", lead.method, "", "</details>"]
    return [*lines, ""]


def markdown_in_a_line(lead: Lead) -> str:
    """The details without the statistics, for notes that have many findings to list."""
    parts = [f"For example, {_example(example, code)}." for example in lead.examples[:1]]
    parts += [f"**{label}:** {text}" for label, text in lead.points]
    if lead.command:
        parts.append(f"{lead.invitation} {whole_code(lead.command)}")
    return " ".join(parts)


def _example(example: Example, quote: Quote) -> str:
    name = quote(example.item)
    if example.input:
        name = f'"{quote(example.input)}" ({name})'
    account = [example.history, quote(example.reason) if example.reason else ""]
    if not any(account):
        return name
    return f"{name} - {': '.join(filter(None, account))}"
