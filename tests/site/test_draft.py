from markupsafe import Markup

from evalpages.site.draft import Draft, Output
from evalpages.site.templates import Templates

BOLD, ESCAPED = "<b>a</b>", "&lt;b&gt;a&lt;/b&gt;"


def test_a_cell_of_text_is_escaped_even_beside_equal_markup(tmp_path):
    page = Draft("index.html", Templates(tmp_path, None), Output())
    rows = [(Markup(BOLD), BOLD, Markup(BOLD)), (Markup(BOLD), BOLD, BOLD)]
    assert page.table("t", "", ["Markup", "Text", "Both"], rows).rows.split("\n") == [
        f"<tr><td>{BOLD}<td>{ESCAPED}<td>{BOLD}",
        f"<tr><td>{BOLD}<td>{ESCAPED}<td>{ESCAPED}",
    ]
