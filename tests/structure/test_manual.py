"""What the manual takes from the code is whole and true."""

import doctest
import inspect
import re
import runpy

import pytest
import yaml

import eegleak
from made import ROOT

PYTHON_PAGE = (ROOT / "docs/python.md").read_text("utf-8")


class WithoutProgress(doctest.OutputChecker):
    def check_output(self, want, got, optionflags):
        return super().check_output(want, re.sub(r"(?m)^\d+ .*jobs .*\n", "", got), optionflags)


def assert_examples_hold(text):
    examples = doctest.DocTestParser().get_doctest(text, {}, "example", None, None)
    failed, tried = doctest.DocTestRunner(WithoutProgress(), verbose=False).run(examples)
    assert tried and not failed


@pytest.mark.parametrize("name", [name for name in eegleak.__all__ if name != "InputError"])
def test_a_public_name_has_its_arguments_and_an_example(name):
    public = getattr(eegleak, name)
    docstring = inspect.getdoc(public)
    described = re.findall(r"(?m)^(?:(\w+) : |\*\*(\w+)$)", docstring)
    assert list(map("".join, described)) == list(inspect.signature(public).parameters)
    assert f"`{name}`" in PYTHON_PAGE
    assert_examples_hold(docstring)


def test_the_example_of_an_error():
    assert_examples_hold(re.search(r"```pycon\n(.*?)```", PYTHON_PAGE, re.DOTALL)[1])


def test_the_page_of_settings_follows_the_code():
    page = runpy.run_path(ROOT / "docs/settings_page.py")["page"]()
    is_current = page == (ROOT / "config/README.md").read_text("utf-8")
    assert is_current, "Run: python docs/settings_page.py"


def test_the_citation_names_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == eegleak.__version__
