"""Text from runs and people, cut to size and written as HTML in which it can only be text."""

import json
import re
from collections.abc import Iterable
from functools import cache
from html import escape
from itertools import pairwise
from os.path import commonprefix
from typing import TYPE_CHECKING

from markupsafe import Markup

from evalpages.model import limits
from evalpages.model.text import shorten, without_colours
from evalpages.parsing.values import text as as_text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


# More than about half a screen of text goes in a box that scrolls.
_SCROLLS_FROM_CHARS = 1500
_SCROLLS_FROM_LINES = 24
_END_SHARE = 0.4  # of what is shown of a text that is too long
_BRIEF_CHARS = 110  # about a line of the page
_RENDERED_CHARS = 20_000  # parsing Markdown is slow, so longer text is shown as it is
_NOTE_CHARS = 1000  # a table's cell has room for a paragraph, most of which may be an address
# One that Markdown does not make a link yet, without the punctuation that follows it.
_BARE_ADDRESS = re.compile(r"(?<![<\[`])(?<!\]\()https?://[^\s<>`]*[^\s<>`.,;:!?)\]'\"]")
# Images would ask other hosts. The preset escapes HTML, so its HTML rules never match.
_UNUSED_RULES = ("image", "html_block", "html_inline", "linkify", "replacements", "smartquotes")
# A heading, a list or a table. Like bold and code fences, they read better once rendered.
_BLOCK_START = re.compile(r"\n(#{1,6} |[-*] |\d\. |\|)")
_LEAD_IN = 200  # characters before a difference: enough to see what the passage is about
_ENDING_PARTS = 4  # one part of the room is the ending's, where an answer has its conclusion


def brief(value: object) -> str:
    """Any value on one short line."""
    if value is None:
        return ""
    if not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False)
    return shorten(value, _BRIEF_CHARS)


def looks_like_markdown(text: str) -> bool:
    """Whether a rendered copy of the text is worth offering."""
    if len(text) > _RENDERED_CHARS:
        return False
    return "**" in text or "```" in text or _BLOCK_START.search(f"\n{text}") is not None


def without_middle(text: str, longest: int, gap: str = "") -> str:
    """A long text's start and end: the end of a log or of a tool's result is where its error is."""
    if len(text) <= longest:
        return text
    end_chars = int(longest * _END_SHARE)
    gap = gap or _left_out(len(text) - longest)
    return text[: longest - end_chars] + gap + text[len(text) - end_chars :]


def verbatim(value: object, longest: int = limits.SHOWN_CHARS) -> Markup:
    """Any value as it was written. One of more than `longest` characters loses its middle."""
    if type(value) is not str:
        value = as_text(value)
    text = without_colours(value)
    escaped = escape(without_middle(text, longest), quote=False)
    if len(text) > _SCROLLS_FROM_CHARS or text.count("\n") > _SCROLLS_FROM_LINES:
        html = f'<pre class="ep-long" tabindex="0">{escaped}</pre>'
    else:
        html = f"<pre>{escaped}</pre>"
    if len(text) > longest:
        note = f"Cut in the middle: {longest:,} of {len(text):,} characters are shown."
        html += f'<p class="ep-note">{note}</p>'
    return Markup(html)


def markdown(text: str) -> Markup:
    """Rendered Markdown with no HTML, no images and only web links."""
    if len(text) > _RENDERED_CHARS:
        return verbatim(text)
    return Markup(f'<div class="ep-prose">{_parser().render(text)}</div>')


def linked(text: str) -> Markup:
    """A person's note on one line, with its Markdown and its bare web addresses as links."""
    line = _BARE_ADDRESS.sub(r"<\g<0>>", shorten(text, _NOTE_CHARS))
    return Markup(_parser().renderInline(line))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return url.lower().startswith(("http://", "https://"))

    parser = Parser("js-default").disable(_UNUSED_RULES)
    # An answer's headings are no part of the page's outline.
    parser.add_render_rule("heading_open", lambda *_: "<p><strong>")
    parser.add_render_rule("heading_close", lambda *_: "</strong></p>")
    return parser


def where_it_differs(text: str, among: Iterable[str | None], room: int) -> str:
    """About `room` characters of one of the texts `among`. All are cut at the same places."""
    texts = [each for each in among if each]
    if max(map(len, texts), default=0) <= room:
        return text
    starts = set()
    for one, other in pairwise(texts):
        if one != other:
            shared = commonprefix([one, other])  # noqa: RUF071, since these are no paths
            starts.add(_start_before(len(shared), one))
    ending = room // _ENDING_PARTS
    width = (room - ending) // max(1, len(starts))

    parts = []
    shown_to = 0
    for start in sorted(starts or {0}):
        if start >= len(text):
            break
        if start > shown_to:
            parts.append(_left_out(start - shown_to))
        parts.append(text[max(start, shown_to) : start + width])
        shown_to = start + width
    end_start = max(shown_to, len(text) - ending)
    if end_start > shown_to:
        parts.append(_left_out(end_start - shown_to))
    parts.append(text[end_start:])
    return "".join(parts).strip("\n")


def _start_before(difference: int, text: str) -> int:
    if difference <= 2 * _LEAD_IN:
        return 0
    start = difference - _LEAD_IN
    space = text.find(" ", start, difference)
    return max(start, space + 1)


def _left_out(characters: int) -> str:
    return f"\n[… {characters:,} characters left out …]\n"
