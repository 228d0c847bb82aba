"""Users' own files: each gets its own neighbours, and an edit to any of them is noticed."""

import os
import sys
from pathlib import Path

import pytest

from eegleak.config.models import Model
from eegleak.core.errors import InputError
from eegleak.files.user_code import import_current, leave_user_file, load_function
from eegleak.runner import digests

IMPORTS = {
    "plain": ("import numpy, helper\ndef f(): return helper.X", "helper.py"),
    "after a semicolon": ("x = 1; from helper import X\ndef f(): return X", "helper.py"),
    "lazy": ("def f():\n    from helper import X\n    return X", "helper.py"),
    "package": ("def f():\n    from lab.settings import X\n    return X", "lab/settings.py"),
    "deep": ("import lab.a.b as b\ndef f(): return b.X", "lab/a/b.py"),
    "computed name": (
        "import importlib\nm = importlib.import_module('hel' + 'per')\ndef f(): return m.X",
        "helper.py",
    ),
    "added to sys.path": (
        "import sys, os\nsys.path.insert(0, os.path.dirname(__file__) + '/lib')\n"
        "def f():\n    import helper\n    return helper.X",
        "lib/helper.py",
    ),
    "relative": ("def f():\n    from .helper import X\n    return X", "helper.py"),
    "relative module": ("from . import helper\ndef f(): return helper.X", "helper.py"),
}


def write(path, text):
    """Write as `cp -p` would: the time says nothing."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    os.utime(path, (1e9, 1e9))


def digest(**model):
    digests.function_digest.cache_clear()
    digests._module_digest.cache_clear()
    return digests.model_digest(Model(**model))


@pytest.fixture(autouse=True)
def _no_user_file_stays_active():
    yield
    leave_user_file()


@pytest.mark.parametrize("way", IMPORTS)
def test_each_file_gets_its_own_helper_and_an_edit_is_noticed(way):
    source, helper = IMPORTS[way]
    for folder, value in (("one/own", 1), ("two/own", 2)):
        write(f"{folder}/model.py", source)
        write(f"{folder}/{helper}", f"X = {value}")
        if "relative" in way:
            write(f"{folder}/__init__.py", "")
    one, two = (load_function(f"{folder}/own/model.py:f") for folder in ("one", "two"))
    assert [one(), two(), one(), two()] == [1, 2, 1, 2]

    before = digest(factory="one/own/model.py:f")
    write("one/own/unrelated.py", "X = 9")
    write(f"two/own/{helper}", "X = 9")
    assert digest(factory="one/own/model.py:f") == before
    write(f"one/own/{helper}", "X = 3")
    assert digest(factory="one/own/model.py:f") != before
    assert load_function("one/own/model.py:f")() == 3


def test_an_estimators_package_is_followed(monkeypatch):
    write("my_lab/__init__.py", "")
    write("my_lab/nets/model.py", "def f():\n from my_lab.settings import C\n from .. import more")
    monkeypatch.setattr(sys, "path", list(sys.path))
    seen = set()
    for file in ("settings.py", "more.py", "__init__.py", "settings.py"):
        write(f"my_lab/{file}", f"C = {len(seen)}")
        seen.add(digest(estimator="my_lab.nets.model.Net"))
    assert len(seen) == 4


def test_an_estimator_in_the_working_directory_and_a_factory_keep_their_own_helpers():
    write("utils.py", "X = 1")
    write("one/utils.py", "X = 2")
    write("one/model.py", "import utils\ndef f(): return utils.X")
    assert [import_current("utils").X, load_function("one/model.py:f")()] == [1, 2]
    assert import_current("utils").X == 1


def test_processes_that_a_model_starts_get_its_own_helper():
    source = "import joblib, utils\ndef f(): return joblib.Parallel(2)([joblib.delayed(utils.x)()])"
    for value, folder in enumerate(("one", "two")):
        write(f"{folder}/model.py", source)
        write(f"{folder}/utils.py", f"def x(): return {value}")
        assert load_function(f"{folder}/model.py:f")() == [value]


def test_a_neighbour_hides_no_installed_package():
    write("numpy.py", "import numpy, random\ndef f(): return numpy.pi, random.Random")
    write("random.py", "raise RuntimeError")
    assert load_function("numpy.py:f")()[0] == pytest.approx(3.14159)


@pytest.mark.parametrize(
    ("source", "message"),
    [("def g(): pass", "has no 'f'"), ("def f(:", "SyntaxError"), ("exit(2)", "SystemExit")],
)
def test_a_file_that_cannot_be_used_is_named(source, message):
    write("my model.py", source)
    with pytest.raises(InputError, match=f"my model.py.*{message}"):
        load_function("my model.py:f")
