"""Data scripts give back what was packed, however they are served."""

import random

import pytest

from evalpages.site.packing import data_script
from evalpages.site.templates import bundled_folder

pytestmark = pytest.mark.slow

LOAD = """(count) => {
  evalpages.root = location.href;
  return Promise.all(Array.from({ length: count }, (_, number) => evalpages.data(`${number}.js`)));
}"""


def texts():
    rng = random.Random(1)
    awkward = 'é\u2028"\\\n\x00😀</script>'
    return [awkward + rng.randbytes(size).hex() for size in (*range(20), 200_000)]


@pytest.mark.parametrize("charset", [None, "utf-8", "windows-1252"])
def test_data_comes_back_whole(page, tmp_path, serve, charset):
    for number, text in enumerate(texts()):
        (tmp_path / f"{number}.js").write_bytes(data_script([text]))
    (tmp_path / "index.html").write_text('<meta charset="utf-8"><link rel="icon" href="data:,">')

    def name_charset(route):
        content = (tmp_path / route.request.url.rsplit("/", 1)[1]).read_bytes()
        route.fulfill(body=content, content_type=f"application/javascript; charset={charset}")

    if charset:
        page.route("**/*.js", name_charset)
        page.goto(f"{serve(tmp_path).rstrip('/')}/index.html")
    else:
        page.goto((tmp_path / "index.html").as_uri())
    for name in ("base.js", "data.js"):
        page.add_script_tag(path=bundled_folder() / "js" / name)
    assert page.evaluate(LOAD, len(texts())) == [[text] for text in texts()]


def test_a_script_has_no_line_end_for_git_to_rewrite():
    assert not set(b"\r\n") & set(data_script(texts()))


def test_packing_adds_little_to_the_compressed_size():
    assert len(data_script(random.Random(1).randbytes(100_000))) < 106_000
