"""Every public function says what it takes, and its example runs."""

import doctest
import inspect
import re

import pytest

import gwradius as gr

PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (gr, gr.plot, gr.conversion)
    for name in module.__all__
    if not name.startswith("Gwradius")
}
FUNCTIONS = {name: item for name, item in PUBLIC.items() if inspect.isfunction(item)}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_parameter_is_described(name):
    section = inspect.getdoc(PUBLIC[name]).partition("Parameters\n---")[2]
    described = re.findall(r"\w+", " ".join(re.findall(r"^[\w*][^:\n]*", section, re.M)))
    assert set(inspect.signature(PUBLIC[name]).parameters) <= set(described)


@pytest.mark.slow
@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, checkout):
    parser = doctest.DocTestParser()
    examples = parser.get_doctest(inspect.getdoc(PUBLIC[name]), {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted
    assert not failed
