from markupsafe import Markup

from evalpages.site.templates import Templates


def test_a_cell_of_text_is_escaped_even_after_equal_markup(tmp_path):
    cell = Templates(tmp_path, None).marks.cell
    assert cell(Markup("<b>a</b>")) == "<td><b>a</b>"
    assert cell("<b>a</b>") == "<td>&lt;b&gt;a&lt;/b&gt;"
