import jinja2
import pytest
from markupsafe import Markup

from evalpages.site.quick_jinja import QuickEnvironment

TEMPLATE = """{% macro twice(text) %}{{ text }}{{ text }}{% endmacro %}
{% block body %}{% for word in ["<a>", "b"] %}{% set seen = word %}
{{ plain(word, called="!") }} {{ word.upper() }} {{ loop.cycle(1, 2) }} {{ asking("seen") }}
{% endfor %}{% endblock %}{{ twice(late) }}"""


def rendered(kind):
    environment = kind(autoescape=True)
    environment.globals["plain"] = lambda text, called: text + called
    environment.globals["asking"] = jinja2.pass_context(lambda context, name: context[name])
    template = environment.from_string(TEMPLATE)
    environment.globals["late"] = "&"
    return template.render()


def test_it_renders_what_jinja_renders():
    assert rendered(QuickEnvironment) == rendered(jinja2.Environment)
    assert "&lt;a&gt;! &lt;A&gt; 1 &lt;a&gt;" in rendered(QuickEnvironment)


@pytest.mark.parametrize(
    ("value", "shown"),
    [(Markup("<b>"), "<b>"), ("<b>", "&lt;b&gt;"), (["<b>"], "[&#39;&lt;b&gt;&#39;]")],
)
def test_only_markup_goes_unescaped(value, shown):
    template = QuickEnvironment(autoescape=True).from_string("{{ value }}")
    assert template.render(value=value) == shown
