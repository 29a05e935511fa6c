"""Prints what a checkout's Python code offers to other programs, as JSON.

    CHECKOUT/.venv/bin/python public_names.py CHECKOUT PART [--recording]

Each line under `offers` is one thing that a program may rely on. Each under `demands` is an
argument that it must give. tests/support/public-names.ts has the JavaScript half.
"""

import ast
import importlib
import inspect
import json
import pkgutil
import re
import sys
import tempfile
import tomllib
from pathlib import Path

CHECKOUT = Path(sys.argv[1])
#: A release is held only to the names that a module defines. Later, an import may stand in for one.
RECORDING = "--recording" in sys.argv
sys.path[:0] = [str(CHECKOUT / "server-demo/esp8266"), str(CHECKOUT / "tests/device")]

offers, demands = set(), set()


def describe(path, value):
    offers.add(path)
    if not (inspect.isroutine(value) or inspect.isclass(value)):
        return
    try:
        parameters = inspect.signature(value).parameters.values()
    except ValueError:  # A built-in may have no signature.
        return
    for position, each in enumerate(parameters):
        argument = f"{path}({each.name})"
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            offers.add(f"{path}({'*' if each.kind == each.VAR_POSITIONAL else '**'})")
            continue
        offers.add(argument)
        if each.kind != each.KEYWORD_ONLY:
            offers.add(f"{argument} at position {position}")
        if each.default is each.empty:
            demands.add(argument)
        else:
            offers.add(f"{argument} defaults to {each.default!r}")


def public(names):
    return [name for name in names if not name.startswith("_")]


def is_ours(value):
    return getattr(value, "__module__", "").startswith("clipaha")


def describe_module(module):
    assigned = {
        node.id
        for statement in ast.parse(inspect.getsource(module)).body
        if isinstance(statement, ast.Assign | ast.AnnAssign)
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    offered = {*assigned, *getattr(module, "__all__", ())}
    for name in public(vars(module)):
        value = getattr(module, name)
        if not RECORDING or name in offered or getattr(value, "__module__", "") == module.__name__:
            describe(f"{module.__name__}.{name}", value)
            for owner in filter(is_ours, value.__mro__ if inspect.isclass(value) else ()):
                for member in public(vars(owner)):
                    describe(f"{module.__name__}.{name}.{member}", getattr(value, member))


def python_names():
    from flask import Flask
    from wtforms import Field
    from wtforms.form import BaseForm

    import clipaha
    from clipaha.flask import Clipaha, ClipahaField

    # Importing __main__ would run the command, and Django's modules need a project's settings.
    found = pkgutil.walk_packages(clipaha.__path__, "clipaha.")
    names = [each.name for each in found if not re.search(r"\.(__main__|django)\b", each.name)]
    for name in ("clipaha", *names, "client"):
        describe_module(importlib.import_module(name))

    app = Flask("site")
    form = BaseForm({"ours": ClipahaField(), "plain": Field()})
    for instance, base in [
        (Clipaha(app, id="a.test"), object),
        (form["ours"], form["plain"]),
        (clipaha.ClipahaError("failed", ""), ValueError),
    ]:
        names = public(set(dir(instance)) - set(dir(base)))
        offers.update(f"{type(instance).__name__}().{name}" for name in names)
    offers.update(f"Flask endpoint {rule.endpoint}" for rule in app.url_map.iter_rules())

    for folder in "server-demo", "native-host":
        project = tomllib.loads((CHECKOUT / folder / "pyproject.toml").read_text())["project"]
        offers.update(f"{project['name']} installs the command {x}" for x in project["scripts"])
        groups = {"": project["dependencies"], **project.get("optional-dependencies", {})}
        for extra, packages in groups.items():
            for package in packages:
                name = re.match(r"[\w-]+", package)[0].lower()
                offers.add(f"{project['name']}[{extra}] brings {name}")


def describe_command(path, command):
    offers.add(path)
    for parameter in command.params:
        for flag in (*parameter.opts, *parameter.secondary_opts):
            offers.add(f"{path} {flag}")
            offers.update(f"{path} {flag}={x}" for x in getattr(parameter.type, "choices", ()))
        if parameter.envvar:
            offers.add(f"{path} reads {parameter.envvar}")
        if parameter.required:
            demands.add(f"{path}({parameter.opts[0]})")
    for name, subcommand in getattr(command, "commands", {}).items():
        describe_command(f"{path} {name}", subcommand)


def flags():
    for command, module in {
        "clipaha": "clipaha.cli",
        "clipaha-host": "clipaha_host.cli",
        "python -m clipaha_demo": "clipaha_demo.__main__",
        "npm run deploy": "deploy.__main__",
        "npm run device": "deploy.unix",
    }.items():
        describe_command(command, importlib.import_module(module).main)


def demo_routes():
    from clipaha_demo.app import create_app
    from clipaha_demo.settings import Settings
    from clipaha_demo.site import open_site

    for proof in "none", "spake2plus":
        with tempfile.TemporaryDirectory() as data:
            app = create_app(open_site(Settings(Path(data), proof=proof)))
        for rule in app.url_map.iter_rules():
            path = re.sub("<.*?>", "*", rule.rule)
            offers.update(f"{method} {path}" for method in rule.methods & {"GET", "POST"})


def device_routes():
    """The device has no table of routes, so it is asked."""
    from deploy.accounts import ACCOUNTS_FILE
    from device_support import HASH, Device, sample_accounts

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, ACCOUNTS_FILE).write_bytes(bytes(sample_accounts()))
        with Device(Path(folder)) as device:
            login = device.login()
            replies = {"POST /login": login, "POST /register": device.register()}
            for path in "/", "/login", "/register", "/password", "/nonce", "/clipaha.js", "/status":
                replies[f"GET {path}"] = device.ask(path)
                replies[f"signed in, GET {path}"] = device.ask(path, Cookie=login.cookie)
            for path, form in ("/led", {"state": "on"}), ("/logout", {}):
                replies[f"signed in, POST {path}"] = device.ask(path, form, Cookie=login.cookie)
            replies["POST /password"] = device.ask("/password", device.proof(new_secret=HASH))
    offers.update(f"{request} answers {reply.status}" for request, reply in replies.items())


PARTS = {
    "Python names": python_names,
    "flags": flags,
    "demo routes": demo_routes,
    "device routes": device_routes,
}
PARTS[sys.argv[2]]()
json.dump({"offers": sorted(offers), "demands": sorted(demands)}, sys.stdout)
