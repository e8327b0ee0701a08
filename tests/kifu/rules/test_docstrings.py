import doctest
import pkgutil
from importlib import import_module

import pytest


@pytest.mark.parametrize("package", ["kifu.rules", "kifu.testing"])
def test_the_examples_in_docstrings_run(package):
    modules = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    results = [doctest.testmod(import_module(module.name)) for module in modules]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0
