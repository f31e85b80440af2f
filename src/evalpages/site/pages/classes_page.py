"""The page that lists the items behind each cell of a run's confusion matrix."""

from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

from evalpages.analysis.classes import Classification
from evalpages.model.text import shorten
from evalpages.outputs.wording import run_header
from evalpages.parsing.values import one_line
from evalpages.site.components.class_views import Cell, ClassViews
from evalpages.site.components.result_views import ResultRenderer
from evalpages.site.draft import Draft

_QUOTED_OF_A_CELL = 20  # items whose input is shown; the others are only linked
_QUOTED = 1000  # on one page, since each is read from the disk
_INPUT_CHARS = 140


class CellItems(NamedTuple):
    """What the `cell_items` macro of classes.html draws."""

    anchor: str
    truth: str
    predicted: str
    is_right: bool
    is_other: bool
    total: int
    quoted: list[tuple[Markup, str]]
    """The link to an item, and the start of its input."""
    links: list[Markup]


def draft_classes_page(
    page: Draft, classification: Classification, results: ResultRenderer
) -> None:
    """Add the page to the output. It has a section for each true class."""
    views = ClassViews(page, classification)
    confusion = classification.confusion

    def wrong_and_common_first(cell: Cell) -> tuple[bool, int, Cell]:
        truth, predicted = cell
        return truth == predicted, -confusion[cell], cell

    cells = sorted(confusion, key=wrong_and_common_first)
    by_class: list[list[CellItems]] = [[] for _ in classification.names]
    for (truth, _), items in cell_items(views, cells, results).items():
        by_class[truth].append(items)
    title = f"Items by class: {run_header.run_name(classification.run)}"
    about = "The items of each class, by what the system said they were."
    page.finish("run_classes", title, about, views=views, by_class=by_class)


def cell_items(
    views: ClassViews, cells: Iterable[Cell], results: ResultRenderer, most: int | None = None
) -> dict[Cell, CellItems]:
    """Each cell's items, or the first `most` of them. Earlier cells are the first to be quoted."""
    run = views.run
    names = views.now.predicted_names
    items_by_cell = views.now.cell_items()
    room = _QUOTED
    listed = {}
    for cell in cells:
        truth, predicted = cell
        items = items_by_cell[cell]
        links = {item: views.page.item_link(run.suite, item, run) for item in items[:most]}
        quoted = []
        for item in list(links)[: min(room, _QUOTED_OF_A_CELL)]:
            room -= 1
            text = one_line(results.attempts(run, item)[0].input or "")
            if text and text != item:
                quoted.append((links.pop(item), shorten(text, _INPUT_CHARS)))
        listed[cell] = CellItems(
            anchor=views.anchor(truth, predicted),
            truth=names[truth],
            predicted=names[predicted],
            is_right=truth == predicted,
            is_other=predicted == views.now.answers.other,
            total=len(items),
            quoted=quoted,
            links=list(links.values()),
        )
    return listed
