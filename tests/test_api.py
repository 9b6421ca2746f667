import ast
import inspect
import pickle
import pkgutil
import subprocess
import sys

import pytest

import auricle
from auricle.cli.commands import app


def test_import_loads_no_numerical_library():
    subprocess.run([sys.executable, "-c", "import auricle, sys; assert 'numpy' not in sys.modules"], check=True)


def test_type_checkers_see_the_names_that_python_does():
    imports = [node for node in ast.walk(ast.parse(inspect.getsource(auricle))) if isinstance(node, ast.ImportFrom)]
    homes = {alias.name: node.module for node in imports if node.module.startswith("auricle") for alias in node.names}
    assert sorted(homes) == sorted(auricle.__all__)
    for name, home in homes.items():
        assert inspect.unwrap(getattr(auricle, name)) is inspect.unwrap(getattr(sys.modules[home], name))
        assert name in dir(auricle)


def test_a_public_function_names_an_argument_of_the_wrong_kind():
    with pytest.raises(auricle.InputError, match="path must be a path"):
        auricle.read_surface(["a.ply"])


def test_a_public_function_can_be_sent_to_a_worker():
    assert pickle.loads(pickle.dumps(auricle.read_surface)) is auricle.read_surface


def test_no_subpackage_can_take_a_names_place():
    assert not {module.name for module in pkgutil.iter_modules(auricle.__path__)} & set(auricle.__all__)


def test_every_command_is_a_verb():
    assert {command.callback.__name__ for command in app.registered_commands} <= set(auricle.__all__)


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="fitt"):
        auricle.fitt  # noqa: B018
