"""What the first screen says of a release and of a comparison of models."""

from itertools import combinations

from histories import results, run, write_runs
from release_histories import MODELS, matrix_runs
from sites import cli, needs_samples

DESK = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 800}


def bottom(locator):
    box = locator.bounding_box()
    return box["y"] + box["height"]


def test_the_first_screen_names_the_drop_and_the_missing_run(here, open_page):
    write_runs(here / "runs", *matrix_runs())
    cli("build")
    page = open_page(viewport=DESK)
    page.goto((here / "site/index.html").as_uri())
    for name in ("sql · model-a", "safety · model-b"):
        assert bottom(page.get_by_text(name)) < DESK["height"]
    assert bottom(page.locator(".ep-matrix")) < DESK["height"]


def test_ten_variants_on_a_phone_show_the_worst_and_scroll_by_keyboard(here, open_page):
    models = [f"z-{name}" for name in MODELS] + [f"other-{number}" for number in range(7)]
    write_runs(here / "runs", *matrix_runs(["sql", "safety"], models))
    cli("build")
    page = open_page(viewport=PHONE)
    page.goto((here / "site/index.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    for cell in page.locator(".ep-matrix td.fix_first").all():
        box = cell.bounding_box()
        assert box["x"] + box["width"] <= PHONE["width"]
    suite = page.locator(".ep-matrix tbody th a").first
    suite.focus()
    for _ in models:
        page.keyboard.press("Tab")
    assert page.locator(":focus").bounding_box()["x"] < PHONE["width"]
    assert suite.bounding_box()["x"] > 0


@needs_samples
def test_seventeen_variants_have_their_leaders_first_and_labels_apart(built, open_page):
    page = open_page(viewport=DESK)
    page.goto((built("swe-bench") / "index.html").as_uri())
    leaders = page.locator(".ep-leaders")
    assert leaders.inner_text().count("an item") == 2
    assert bottom(leaders) < DESK["height"]
    labels = page.locator(".ep-value-chart:visible g text")
    boxes = labels.evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")
    assert len(boxes) == 17
    for a, b in combinations(boxes, 2):
        is_beside = a["right"] <= b["left"] or b["right"] <= a["left"]
        assert is_beside or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]


def test_the_cost_chart_on_a_phone_has_its_leader_in_view(here, open_page):
    runs = []
    for name, passes, cost in (("weak", 10, 0.01), ("middling", 25, 0.1), ("leader", 48, 0.9)):
        rows = results("P" * passes + "F" * (50 - passes), cost_usd=cost)
        runs.append(run(0, rows, id=name, variant=name))
    write_runs(here / "runs", *runs)
    cli("build")
    page = open_page(viewport=PHONE)
    page.goto((here / "site/index.html").as_uri())
    box = page.locator(".ep-value-chart:visible g", has_text="leader").bounding_box()
    assert 0 < box["x"] < box["x"] + box["width"] <= PHONE["width"]
    assert page.locator(".ep-value-chart:visible text", has_text="leader").is_visible()
