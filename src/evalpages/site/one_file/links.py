"""A page with no site around it: its links lead within it, to the published site, or nowhere."""

from collections.abc import Iterable, Sequence
from html import escape

from markupsafe import Markup

from evalpages.model import addresses
from evalpages.model.digest import RunDigest
from evalpages.site.draft import Draft, Output, Table, link_html
from evalpages.site.templates import Templates


class LonePage(Draft):
    """Stands in for a page of the site, so that the site's templates can draw on it."""

    def __init__(self, templates: Templates, site_url: str | None) -> None:
        super().__init__(addresses.HOME, templates, Output())
        self.site_url = site_url
        self._anchors: dict[str, str] = {}

    def hold(self, address: str) -> str:
        """Lead links to that address of the site to a place in this file, and return its id."""
        return self._anchors.setdefault(address, address.replace(".html", "").replace("#", "/"))

    def url(self, address: str) -> str:
        """Empty where there is nothing to open."""
        if address in self._anchors:
            return f"#{self._anchors[address]}"
        return self.site_url + address if self.site_url else ""

    def link(self, address: str, text: str) -> Markup:
        """Just the text, where there is nothing to open."""
        return self._link_or_text(self.url(address), text)

    def on_site(self, run: RunDigest) -> str | None:
        """The address of the run's own page, if it has one that is known."""
        if self.site_url and run.is_stored:
            return self.site_url + addresses.run(run.id)
        return None

    def run_link(self, run: RunDigest) -> Markup:
        """To the run's page on the site, since a reader who meets its name is in its section."""
        return self._link_or_text(self.on_site(run), run.name)

    def item_link(self, suite: str, item: str, run: RunDigest | None = None) -> Markup:
        """A run that is not stored has no results on the site, and another run's would mislead."""
        if run and not run.is_stored and addresses.item(suite, item, run.id) not in self._anchors:
            return self._link_or_text(None, item) + self.corrected_flag(run, item)
        return super().item_link(suite, item, run)

    def _link_or_text(self, url: str | None, text: str) -> Markup:
        if not url:
            return Markup(escape(text))
        return link_html(escape(url), text)

    def table(
        self,
        name: str,
        label: str,
        headings: Sequence[str],
        rows: Iterable[Iterable[str]],
        strip_runs: Sequence[RunDigest] = (),
    ) -> Table:
        """No script loads the rest of a long table, so its last row says how many are left out."""
        table = super().table(name, label, headings, rows, strip_runs)
        if table.source:
            table.source = None
            last_row = self.templates.macro("one_file_run", "rows_left_out")
            table.rows += last_row(table.total - table.written, len(table.headings))
        return table
