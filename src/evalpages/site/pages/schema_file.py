"""The run file's JSON Schema, published so that editors can check run files against it."""

from evalpages.model import addresses
from evalpages.site.pages.overview import Overview, SitePage
from evalpages.store.run_file import schema_text


def _draft(overview: Overview) -> None:
    overview.output.files[addresses.SCHEMA] = schema_text().encode()


PAGE = SitePage(_draft, linkable=lambda timeline: [addresses.SCHEMA])
