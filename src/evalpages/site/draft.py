"""A page in the making: its links, its tables, and the data files that go with it."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import escape
from typing import Any

from markupsafe import Markup
from msgspec import Struct

from evalpages.analysis.gate.releases import RunDecision
from evalpages.model import addresses
from evalpages.model.digest import RunDigest
from evalpages.site.packing import data_script
from evalpages.site.templates import Templates
from evalpages.store.cache import key_for

STATIC_ROWS = 100  # enough to read without JavaScript; the rest load on demand
OLDER_RUN_ROWS = 25  # one page of a table: rows are most of what an older run still weighs
_SENTENCE = 60  # longer text needs room in its cell, and may break anywhere
_NAME_LENGTH = 16  # of a hash that names a data file


class Page(Struct):
    """A page's own content, without the frame's header and navigation."""

    address: str
    title: str
    description: str
    body: str


class Output(Struct):
    """What a job makes: pages not yet stamped into their shell, and finished files by address."""

    pages: list[Page] = []
    files: dict[str, bytes] = {}
    decisions: dict[str, RunDecision] = {}
    """By run id. Cached with the run's page, so that lists of runs need not decide again."""
    attachments: list[str] = []
    """The names of the attached files that it shows, which the cache holds already."""


class PageTable(Struct):
    """What the `table` macro of parts.html draws."""

    id: str
    label: str
    headings: Sequence[str]
    rows: Markup
    written: int
    """How many rows the page holds."""
    total: int
    number_columns: str
    source: str | None
    """The data file with the rows that the page does not hold."""
    strip_runs: list[tuple[str, str]]
    """The slug and label of the run behind each sign in a row's strip."""


class Draft:
    """One page in the making, which templates know as `page`.

    A page's module makes a draft for the page's address, builds tables with it, and calls `finish`
    to render the template. The draft knows the way from that address to the site's root, so all its
    links are relative. The page, and the data files of its long tables and its charts, go into
    `output`.
    """

    def __init__(
        self, address: str, templates: Templates, output: Output, static_rows: int = STATIC_ROWS
    ) -> None:
        """`static_rows` is how much of a long table is written into the page itself."""
        self.static_rows = static_rows
        self.address = address
        self.root = addresses.root_from(address)
        self.templates = templates
        self.marks = templates.marks
        self.output = output

    def url(self, address: str) -> str:
        """The way from this page to another address on the site."""
        return self.root + address

    def link(self, address: str, text: str) -> Markup:
        """A link from this page to another address on the site."""
        href = self.root + address.replace("&", "&amp;")  # its other characters are all safe
        return link_html(href, text)

    def run_link(self, run: RunDigest) -> Markup:
        """A link to a run's page, under the run's name."""
        return self.link(addresses.run(run.id), run.name)

    def result_link(self, run: RunDigest, item: str = "", outcome: str = "") -> Markup:
        """On an item's page, a link to its result in a run, or its last attempt of that outcome."""
        attempts = run.attempts_at(item) if outcome else ""
        place = addresses.place(attempts.rfind(outcome) + 1 if len(set(attempts)) > 1 else 0)
        return link_html(f"#{addresses.run_slug(run.id)}{place}", run.name)

    def item_link(self, suite: str, item: str, run: RunDigest | None = None) -> Markup:
        """A link to an item's page, opened at its result in `run` if one is given."""
        if run is None:
            return self.link(addresses.item(suite, item), item)
        return self.link(addresses.item(suite, item, run.id), item) + self.corrected_flag(run, item)

    def corrected_flag(self, run: RunDigest, item: str) -> Markup:
        """The mark of an item whose outcome people changed in that run; else nothing."""
        return self.marks.flag("corrected") if item in run.corrections else Markup()

    def table(
        self,
        name: str,
        label: str,
        headings: Sequence[str],
        rows: Iterable[Iterable[str]],
        strip_runs: Sequence[RunDigest] = (),
    ) -> PageTable:
        """A table of those rows, with the ones past `static_rows` put in a data file.

        Cells are escaped unless they are Markup, and a column with nothing in it is left out. A
        heading that starts with # is over numbers. `strip_runs` are the runs behind the signs of a
        row's strip.
        """
        shown_headings = []
        number_columns = []
        columns = []
        for heading, cells in zip(headings, zip(*rows, strict=True), strict=False):
            if not any(cells):
                continue
            shown_headings.append(heading.removeprefix("#"))
            columns.append(map(_cell_html, cells))
            if heading.startswith("#"):
                number_columns.append(str(len(columns)))

        # End tags are optional in tables, and would be a quarter of their size.
        html = ["<tr>" + "".join(cells) for cells in zip(*columns, strict=True)]
        source = None
        if len(html) > self.static_rows:
            source = addresses.table_data(self.address, name)
            self.output.files[source] = data_script(html[self.static_rows :])
        return PageTable(
            id=name,
            label=label,
            headings=shown_headings,
            rows=Markup("\n".join(html[: self.static_rows])),
            written=min(len(html), self.static_rows),
            total=len(html),
            number_columns=" ".join(number_columns),
            source=source,
            strip_runs=[(addresses.run_slug(run.id), run.name) for run in strip_runs],
        )

    def item_links(self, run: RunDigest) -> list[Markup]:
        """A link to each item's result in the run, as `item_link` gives it but quicker."""
        anchor = f"#{addresses.run_slug(run.id)}"
        pages = _item_pages(run.suite, run.ids)
        links = [link_html(self.root + page + anchor, item) for item, page in pages]
        for item in run.corrections:
            links[run.positions[item]] += self.corrected_flag(run, item)
        return links

    def chart_data(self, figure: dict[str, Any]) -> str:
        """Add a data file with a chart's figure or a grid to the output, and return its address."""
        script = data_script(figure)
        address = addresses.chart_data(key_for(script)[:_NAME_LENGTH])
        self.output.files[address] = script
        return address

    def finish(self, template: str, title: str, description: str, **context: Any) -> None:
        """Render `pages/<template>.html` and add the page to the output."""
        body = self.templates.render(template, page=self, title=title, **context)
        self.output.pages.append(Page(self.address, title, description, body))


def link_html(href: str, text: str) -> Markup:
    """A link around any text. `href` must be escaped already."""
    return Markup(f'<a href="{href}">{escape(text, quote=False)}</a>')


def _cell_html(content: str) -> str:
    """A table's cell, whose content is escaped unless it is Markup."""
    if type(content) is Markup:
        return f"<td>{content}"
    tag = '<td class="ep-wide">' if len(content) > _SENTENCE else "<td>"
    return tag + escape(content, quote=False)


@lru_cache(maxsize=4)  # most runs of a suite have the same items
def _item_pages(suite: str, items: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(item, addresses.item(suite, item)) for item in items]
