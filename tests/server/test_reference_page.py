"""Holds docs/reference.md and the Python package's public names to each other."""

import ast
import inspect
import json
import pkgutil
import re
import subprocess
import sys

import pytest
from manual import ROOT

PAGE = (ROOT / "docs/reference.md").read_text("utf-8")
PACKAGE = ROOT / "server-demo/clipaha"
#: What each table lists, by the module or class in its heading: the code in its first column.
LISTED = {
    scope: re.findall("`(.*?)`", " ".join(re.findall(r"^\|(.*?)\|", rows, re.MULTILINE)))
    for scope, rows in re.findall(r"^\| Python: `(.*?)`.*\n((?:\|.*\n)+)", PAGE, re.MULTILINE)
}
CLASSES = [scope for scope in LISTED if scope.rpartition(".")[2][0].isupper()]
MODULES = [scope for scope in LISTED if scope not in CLASSES]


def names(scope):
    return sorted(code.partition("(")[0] for code in LISTED[scope])


def exports():
    """Returns each `__all__` by its module. Read as text: Django's import only in a project."""
    found = {}
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
        module = ".".join(parts).removesuffix(".__init__")
        declared = re.search(r"^__all__ = (\[.*?\])", path.read_text(), re.DOTALL | re.MULTILINE)
        if declared:
            found[module] = sorted(ast.literal_eval(declared[1]))
        else:
            # Django finds an app's modules by their names, so those have no underscore.
            assert "._" in module or module.startswith("clipaha.django"), module
    return found


def test_the_page_lists_exactly_what_modules_export():
    assert {module: names(module) for module in MODULES} == exports()


@pytest.mark.parametrize("scope", CLASSES)
def test_the_page_lists_exactly_what_a_class_adds(scope):
    own = pkgutil.resolve_name(scope)
    added = set(vars(own)) - set(dir(own.__base__))
    assert names(scope) == sorted(name for name in added if not name.startswith("_"))


def signature(function):
    """Returns it as the page writes it: no `self`, no types, and double quotes."""
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return str(inspect.Signature(parameters)).replace("'", '"')


@pytest.mark.parametrize("scope", [scope for scope in LISTED if "django" not in scope])
def test_signatures(scope):
    for code in LISTED[scope]:
        name, bracket, _ = code.partition("(")
        real = getattr(pkgutil.resolve_name(scope), name)
        # WTForms' metaclass hides a field's own arguments.
        function = real.__init__ if name.endswith("Field") else real
        assert code == (name + signature(function) if bracket else name)


def test_every_django_name_is_there():
    paths = [f"{scope}.{name}" for scope in MODULES if "django" in scope for name in names(scope)]
    named = re.findall(r"^\| `(clipaha\.django.*?)`", PAGE, re.MULTILINE)
    for module in named:
        path = PACKAGE.parent / module.replace(".", "/")
        assert path.is_dir() or path.with_suffix(".py").is_file()
    program = """
import django, json, pkgutil, sys
from django.conf import settings
apps = ["clipaha.django", "django.contrib.auth", "django.contrib.contenttypes"]
settings.configure(INSTALLED_APPS=apps, CLIPAHA={"id": "example.com"})
django.setup()
print(json.dumps([pkgutil.resolve_name(path).__name__ for path in sys.argv[1:]]))
"""
    found = subprocess.run([sys.executable, "-c", program, *paths], capture_output=True, text=True)
    assert found.returncode == 0, found.stderr
    assert json.loads(found.stdout) == [path.rpartition(".")[2] for path in paths]


def test_every_sample_of_a_stored_format_is_there():
    rows = re.findall(r"^\|.*\|(.*)\|$", (ROOT / "docs/compatibility.md").read_text(), re.MULTILINE)
    samples = re.findall(r"`(\S+(?:\.json|\.sql|\.bin|\*))`", " ".join(rows))
    assert samples
    assert [each for each in samples if not any((ROOT / "tests/fixtures").glob(each))] == []
