"""Pages stamped into HTML that a frame rendered once.

No text from a run ever passes through the site builder, its Markdown extensions or its theme.
"""

import re
from html import escape

from evalpages.model import addresses
from evalpages.model.errors import EvalpagesError
from evalpages.site.draft import Page

ShellsByDepth = dict[int, str]
"""A frame's HTML, with slots in it, for pages 0, 1 and 2 folders below the reports' root."""

DEPTHS = range(3)  # an item's page is the deepest

# The slots are letters alone, so that no theme or plugin escapes or rewrites them.
TITLE = "EVALPAGESTITLESLOT"
DESCRIPTION = "EVALPAGESDESCRIPTIONSLOT"
ADDRESS = "EVALPAGESADDRESSSLOT"
TOOLBAR = "EVALPAGESTOOLBARSLOT"
BODY = "EVALPAGESBODYSLOT"
_HEAD_END = "</head>"
_SLOT = re.compile(f"({TITLE}|{DESCRIPTION}|{ADDRESS}|{TOOLBAR}|{BODY}|{_HEAD_END})")
_TAG_WITH_SLOT = re.compile(r"<\w[^<>]*SLOT[^<>]*>")
_ATTRIBUTE_VALUE = re.compile(r"""="[^"]*"|='[^']*'|=(?P<bare>[^\s>]+)""")


def frame_text(text: str) -> str:
    """Text as HTML for a frame, in which a slot's word shows as it is and opens no slot."""
    return escape(text).replace("SLOT", "&#83;LOT")


class Shell:
    """What surrounds the pages at one depth. It serves no other, since its links are relative."""

    def __init__(
        self, html: str, toolbar: str, assets: dict[str, str], site_url: str | None
    ) -> None:
        unindented = re.sub(r"\n\s+", "\n", _unminified(html))
        self.parts = _SLOT.split(unindented)
        for part, name in ((_HEAD_END, _HEAD_END), (BODY, "content")):
            if part not in self.parts:
                raise EvalpagesError(
                    f"the theme or another plugin leaves out each page's {name}, "
                    "so the reports cannot be put in; have it leave their pages alone"
                )
        self.toolbar = toolbar
        self.assets = assets
        self.site_url = site_url

    def stamp(self, page: Page) -> bytes:
        """The page as a whole HTML file."""
        root = addresses.root_from(page.address)
        slots = {
            TITLE: escape(page.title),
            DESCRIPTION: escape(page.description),
            ADDRESS: escape((self.site_url or root) + page.address),
            TOOLBAR: self.toolbar,
            BODY: self._body(page, root),
        }
        stylesheet = f'<link rel="stylesheet" href="{root}{self.assets["style.css"]}">'
        slots[_HEAD_END] = self._link_preview(slots) + stylesheet + _HEAD_END
        return "".join([slots.get(part, part) for part in self.parts]).encode()

    def _body(self, page: Page, root: str) -> str:
        content = page.body
        if TOOLBAR not in self.parts:
            # A host site's header has no place for the toolbar, so it goes above the content.
            content = f"{self.toolbar}{content}"
        return (
            f'<div class="ep" id="_content" data-root="{root}" '
            f'data-plotly="{self.assets["plotly.js"]}">{content}</div>'
            f'<script src="{root}{self.assets["script.js"]}"></script>'
        )

    def _link_preview(self, slots: dict[str, str]) -> str:
        tags = f'<meta property="og:title" content="{slots[TITLE]}">'
        tags += f'<meta property="og:description" content="{slots[DESCRIPTION]}">'
        if self.site_url:
            tags += f'<meta property="og:url" content="{slots[ADDRESS]}">'
        return tags


def _unminified(html: str) -> str:
    """The frame with what a minifier drops and stamping needs: the head's end, and quotes."""
    if _HEAD_END not in html:
        html = html.replace("<body", f"{_HEAD_END}<body", 1)
    return _TAG_WITH_SLOT.sub(lambda tag: _ATTRIBUTE_VALUE.sub(_quoted, tag[0]), html)


def _quoted(value: re.Match[str]) -> str:
    return f'="{value["bare"]}"' if value["bare"] else value[0]
