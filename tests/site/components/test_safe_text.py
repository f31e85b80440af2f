from evalpages.site.components import safe_text


def test_markdown_has_no_html_no_images_and_only_web_links():
    html = safe_text.markdown(
        "<b>x</b> ![i](https://a.example/i.png) [r](../x) [j](javascript:x) **b**"
    )
    assert "<img" not in html
    assert "&lt;b&gt;" in html
    assert "<strong>b</strong>" in html
    assert html.count("href=") == html.count('href="https://')
