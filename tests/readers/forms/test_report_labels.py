import pytest

TABLES = ["id,result\na,pass\nb,fail\n", "id,question,result,cost\na,Why?,pass,1\nb,How?,fail,1\n"]


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    "above",
    [
        "Date,2026-03-02\nModel,small\nVersion,1.4\n",
        "Our test\nDate: 2 March 2026\nModel:,small\nversion: 1.4\n",
        "Date,2026-03-02,Version,1.4,Model,small\n",
        "Date,Model,Version\n2026-03-02,small,1.4\n",
        "Date,Tester,Model,Version\n2026-03-02,support,small,1.4\n",
        "2026-03-02,Date of run\nsmall,Model\n1.4,System version tested\n",
        "Model,judge\nModel and settings used,small\nDate,2026-03-02\nVersion,1.4\n",
    ],
)
def test_what_stands_above_a_table(folder, above, table):
    [run] = folder.runs(above + table)
    assert (f"{run.date:%F}", run.model, run.version) == ("2026-03-02", "small", "1.4")
    assert [each.passed for each in run.results] == [True, False]


def test_a_column_wins_over_a_plain_word(folder):
    [run] = folder.runs("Model,judge\nid,model,result\na,small,pass\nb,small,fail\n")
    assert run.model == "small"


def test_a_title_beside_an_empty_label_is_not_its_value(folder):
    [run] = folder.runs("Our test,Model:\n" + TABLES[1])
    assert run.model is None
