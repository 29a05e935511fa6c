"""The files that let a browser start the host: a manifest for each, and one launcher."""

import json
import os
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from . import registry, settings
from .browsers import HOST_NAME, Browser
from .files import replace_file

# A browser started from the desktop lacks what a shell's profile sets, so the launcher repeats it.
# None of these is a secret: BW_SESSION and gpg's free-form options are left out on purpose.
_CARRIED = re.compile(
    "PATH|GNUPGHOME|XDG_CONFIG_HOME|BITWARDENCLI_APPDATA_DIR|NODE_EXTRA_CA_CERTS"
    "|PASSWORD_STORE_(DIR|KEY|SIGNING_KEY)"
)
# -P keeps the folder that the browser starts us in off the import path.
_ARGUMENTS = "-P -m clipaha_host.server"


def launcher_path() -> Path:
    return settings.folder() / ("launch.bat" if sys.platform == "win32" else "launch")


def launcher_script(platform: str, python: str, environment: Mapping[str, str]) -> str:
    if platform == "win32":
        quoted = '"' + python.replace("%", "%%") + '"'
        return f"@echo off\r\nchcp 65001 >nul <nul\r\n{quoted} {_ARGUMENTS}\r\n"
    carried = sorted(filter(_CARRIED.fullmatch, environment))
    exports = [f"export {name}={shlex.quote(environment[name])}\n" for name in carried]
    return f"#!/bin/sh\n{''.join(exports)}exec {shlex.quote(python)} {_ARGUMENTS}\n"


def manifest(browser: Browser) -> dict[str, object]:
    return {
        "name": HOST_NAME,
        "description": "Lets Clipaha sign in from KeePassXC, pass and Bitwarden",
        "path": str(launcher_path()),
        "type": "stdio",
        **browser.admission,
    }


def install(browsers: list[Browser]) -> None:
    script = launcher_script(sys.platform, sys.executable, os.environ)
    replace_file(launcher_path(), os.fsencode(script), 0o700)
    for browser in browsers:
        replace_file(browser.manifest, json.dumps(manifest(browser), indent=2).encode(), 0o644)
        if browser.registry_key:
            registry.write(browser.registry_key, str(browser.manifest))


def uninstall(browsers: list[Browser]) -> None:
    for browser in browsers:
        browser.manifest.unlink(missing_ok=True)
        if browser.registry_key:
            registry.delete(browser.registry_key)
