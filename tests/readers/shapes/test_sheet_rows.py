from table_files import workbook

FIRST = [["id", "pass", "cost"], ["a", True, 1], ["b", False, 1]]


def test_a_failing_second_sheet_is_read(folder):
    book = workbook(Easy=FIRST, Hard=[["test id", "result"], ["c", "fail"]])
    results = folder.results(book, "r.xlsx")
    assert [(each.id, each.passed) for each in results] == [("a", True), ("b", False), ("c", False)]
    assert results[2].metadata == {"sheet": "Hard"}


def test_sheets_with_the_same_items_are_variants(folder):
    runs = folder.runs(workbook(small=FIRST, large=FIRST), "r.xlsx")
    assert [(run.variant, len(run.results)) for run in runs] == [("small", 2), ("large", 2)]


def test_sheets_named_after_dates_are_a_history(folder):
    runs = folder.runs(workbook(**{"28-02-2026": FIRST, "01-03-2026": FIRST}), "r.xlsx")
    assert [(run.variant, run.date.month) for run in runs] == [(None, 2), (None, 3)]


def test_a_summary_and_an_excerpt_add_nothing(folder):
    book = workbook(
        Summary=[["model", "passed"], ["m1", 1]],
        Groups=[["test", "passed"], ["sums", 13]],
        Rows=FIRST,
        Failures=[["id", "pass"], ["b", False]],
    )
    assert folder.grades(book, "r.xlsx") == [("a", True), ("b", False)]
