"""What the JUnit reader makes of a test's name and properties, so that a team can switch."""

from xml.etree.ElementTree import Element, SubElement

import pytest

from evalpages.model.run import DEFAULT_SUITE
from evalpages.pytest_plugin.outcomes import Try
from evalpages.readers.fields import Row, present
from evalpages.readers.formats import junit
from evalpages.readers.interface import is_generic


class JunitNames:
    """Follows pytest's own options for JUnit XML, whether or not it writes any."""

    def __init__(self, config: pytest.Config) -> None:
        has_junit = config.pluginmanager.has_plugin("junitxml")
        name: str = config.getini("junit_suite_name") if has_junit else "pytest"
        self.suite = DEFAULT_SUITE if is_generic(name) else name
        self._suite_element = Element("testsuite", name=name)
        self._prefix = config.getoption("junitprefix", None)

    def keys_of(self, tried: Try) -> Row:
        """The test's id, and the keys that its properties give."""
        address, bracket, parameters = tried.node_id.partition("[")
        file, *inside = address.split("::")
        *classes, name = [file.removesuffix(".py").replace("/", "."), *inside]
        name += bracket + parameters
        if tried.subtest:
            name += f"[{tried.subtest}]"
        classname = ".".join(filter(None, [self._prefix, *classes]))
        case = Element("testcase", classname=classname, name=name)
        properties = SubElement(case, "properties")
        for key, value in tried.properties.items():
            SubElement(properties, "property", name=key, value=value)
        keys = junit.case_result(self._suite_element, case)
        del keys["passed"]  # it was shown no outcome
        return present(keys)
