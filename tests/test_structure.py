"""Imports run one way through the package's folders, and every module has one home."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest
from histories import ROOT

PACKAGE = ROOT / "src/evalpages"

# A folder may import from itself, from these, and from all that these may.
MAY_IMPORT = {
    "model": [],
    "parsing": ["model"],
    "masking": ["model"],
    "readers": ["parsing", "masking"],
    "store": ["readers"],
    "loading": ["store"],
    "store/adding": ["loading"],  # `add` loads what it stores, so it stands above both
    "analysis": ["model"],
    "outputs": ["analysis"],
    "site": ["outputs", "loading"],
}
WAYS_IN = {"cli", "api", "mkdocs_plugin", "pytest_plugin", "__init__", "__main__"}
MKDOCS_PACKAGES = {"mkdocs", "material"}
MKDOCS_USERS = ("site/frames/", "mkdocs_plugin.py")

# Modules that moved out of a folder which remains. The root is held by WAYS_IN and MAY_IMPORT.
VACATED = {
    "analysis": "attribution comparison entry evidence judge paired rates ratio states trend",
    "cli": "building judging keeping",
    "outputs": "comparison_words decision_words judge_words numbers run_file sections",
    "readers": (
        "deepeval harbor inspect_ai inspect_scores inspect_usage junit lm_eval lm_eval_samples "
        "naming native openai_evals promptfoo pydantic_evals swe_bench tau2_bench "
        "tau_bench terminal_bench verdicts"
    ),
    "readers/table": "cells facts names shapes splits verdicts",
    "site": (
        "cells charts comparison_page contents hooks item_page marks mount overview page results "
        "run_page serving staging standalone suite_page texts tiles trend_charts variant_parts"
    ),
}


def modules():
    return sorted(path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py"))


def part_of(module):
    """The innermost folder that has a rule, or else the name at the package's root."""
    names = module.removesuffix(".py").split("/")
    inner = "/".join(names[:2])
    return inner if inner in MAY_IMPORT else names[0]


def within_reach(folder, reached=frozenset()):
    reached |= {folder}
    for lower in set(MAY_IMPORT[folder]) - reached:
        reached = within_reach(lower, reached)
    return reached


def imported_names(module, source):
    """Every import, including those inside functions and those for type checkers."""
    package = ".".join(["evalpages", *module.split("/")[:-1]])
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.name
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield f"{origin}.{alias.name}"


def forbidden_imports(module, source):
    part = part_of(module)
    forbidden = []
    for name in imported_names(module, source):
        package, _, inside = name.partition(".")
        if package in MKDOCS_PACKAGES and not module.startswith(MKDOCS_USERS):
            forbidden.append(name)
        is_bound = package == "evalpages" and part in MAY_IMPORT
        if is_bound and part_of(inside.replace(".", "/")) not in within_reach(part):
            forbidden.append(name)
    return forbidden


def test_imports_run_one_way_and_nothing_is_left_at_an_old_path():
    found = modules()
    assert set(map(part_of, found)) - WAYS_IN == set(MAY_IMPORT)
    faults = []
    for module in found:
        for name in forbidden_imports(module, (PACKAGE / module).read_text(encoding="utf-8")):
            faults.append(f"{module} imports {name}")
    vacated = [f"{folder}.py" for folder in MAY_IMPORT]
    for folder, names in VACATED.items():
        vacated += [f"{folder}/{name}.py" for name in names.split()]
    faults += [f"{module} is an old path" for module in vacated if module in found]
    assert faults == []


def test_the_check_sees_lazy_relative_and_roundabout_imports():
    source = (
        "from evalpages.model import run\n"
        "from evalpages import load\n"
        "def later():\n"
        "    import mkdocs.config\n"
        "    from ..store import cache\n"
    )
    assert forbidden_imports("outputs/as_text.py", source) == [
        "evalpages.load",
        "mkdocs.config",
        "evalpages.store.cache",
    ]


def test_loading_and_the_store_import_one_way():
    TopologicalSorter(MAY_IMPORT).prepare()
    loads = "from evalpages.loading import project"
    adds = "from evalpages.store.adding import storing"
    assert forbidden_imports("store/cache.py", loads) == ["evalpages.loading.project"]
    assert forbidden_imports("loading/project.py", adds) == ["evalpages.store.adding.storing"]
    assert forbidden_imports("store/adding/incoming.py", loads) == []


def import_graph(sources):
    """For each module, those of the package that it imports."""
    by_name = {
        "evalpages." + module.removesuffix(".py").replace("/", "."): module for module in sources
    }
    graph = {}
    for module, source in sources.items():
        graph[module] = set()
        for name in imported_names(module, source):
            for candidate in (name, name.rpartition(".")[0]):
                if candidate in by_name:
                    graph[module].add(by_name[candidate])
    return graph


def package_graph():
    return import_graph({name: (PACKAGE / name).read_text(encoding="utf-8") for name in modules()})


def test_no_module_imports_itself_however_indirectly():
    assert len(list(TopologicalSorter(package_graph()).static_order())) == len(modules())


def test_the_check_sees_a_cycle_through_a_type_checkers_import():
    sources = {
        "model/a.py": "from evalpages.model import b",
        "model/b.py": "if TYPE_CHECKING:\n    from evalpages.model.a import A",
    }
    with pytest.raises(CycleError):
        TopologicalSorter(import_graph(sources)).prepare()


def test_the_history_imports_no_rule():
    for module, imported in package_graph().items():
        if module.startswith(("analysis/history/", "analysis/compare/", "analysis/stats/")):
            assert [name for name in imported if name.startswith("analysis/gate/")] == []
