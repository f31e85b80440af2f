import pytest
from table_files import CLEAN

from evalpages.model.errors import EvalpagesError
from evalpages.model.settings import Settings, SiteSettings, SourceRule, SuiteSettings


def test_the_narrowest_column_choice_wins(folder):
    rows = "id,x,y,z\na,true,false,skipped\n"
    site = SiteSettings(suites={"chat": SuiteSettings(columns={"passed": "x"})})
    assert folder.grades(rows, "chat/r.csv", Settings(site)) == [("a", True)]
    site.sources = {"chat": SourceRule(columns={"verdict": "Y"})}
    assert folder.grades(rows, "chat/r.csv", Settings(site)) == [("a", False)]
    flagged = Settings(site, column_flags={"passed": "z"})
    assert folder.grades(rows, "chat/r.csv", flagged) == [("a", None)]


def test_column_choices_that_do_not_fit(folder):
    with pytest.raises(EvalpagesError, match="did you mean 'resp_result'"):
        folder.runs("id,pass,resp_result\na,true,true", passed="resp_reslt")
    with pytest.raises(EvalpagesError, match="unknown field 'pased'; did you mean 'passed'"):
        folder.runs(CLEAN, pased="pass")
    with pytest.raises(EvalpagesError, match="has no column 'resp_result' to read as passed"):
        folder.runs(CLEAN, passed="resp_result")
    with pytest.raises(EvalpagesError, match="has no column 'f1' to read as score"):
        folder.runs("id,reward\na,1", score="f1")
    assert folder.grades(CLEAN, steps="hops")[0] == ("007", True)
    assert folder.remarks.warnings == ["has no column 'hops' to read as steps"]


def test_a_choice_can_give_the_unit_or_turn_a_column_off(folder):
    rows = "id,pass,model,latency\na,true,m1,2500\nb,true,m2,1500\n"
    assert [run.latency_unit_unknown for run in folder.runs(rows)] == [True, True]
    assert not folder.runs(rows, latency_s="latency")[0].latency_unit_unknown
    results = folder.results(rows, model="none", latency_ms="latency")
    assert ([each.latency_s for each in results], folder.remarks.warnings) == ([2.5, 1.5], [])
