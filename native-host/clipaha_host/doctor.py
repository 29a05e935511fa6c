"""Checks each link from the browsers, through the host, to the password managers."""

import io
import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from . import registry
from .browsers import Browser
from .errors import UNUSED, HostError
from .frames import encode_frame, read_frame
from .installation import launcher_path, manifest
from .managers.interface import DIALOG_SECONDS
from .protocol import VERSION, Message

_REINSTALL = "Run: clipaha-host install"
# These are no faults: the popup offers to unlock, or to connect.
_RESOLVED_IN_POPUP = {"locked", "not-connected"}


class Finding(NamedTuple):
    # `note` is worth knowing, but stops no sign-in that the user has set up.
    verdict: Literal["ok", "note", "broken"]
    link: str
    text: str


def examine(browsers: list[Browser]) -> Iterator[Finding]:
    """Findings in the order of the chain, so that the first broken one is the one to mend."""
    yield from _browsers(browsers)
    try:
        status = _ask_status()
    except HostError as error:
        yield Finding("broken", "host", str(error))
        return
    writing = "on" if status["writeBack"] else "off"
    yield Finding("ok", "host", f"Version {status['version']} answers. Writing back is {writing}.")
    yield from _managers(status["managers"])


def manifest_fault(browser: Browser) -> str | None:
    """Why this browser would not start the host, if it would not."""
    try:
        found = json.loads(browser.manifest.read_bytes())
    except FileNotFoundError:
        return f"There is no manifest at {browser.manifest}."
    except (OSError, ValueError):
        found = None
    expected = manifest(browser)
    if not isinstance(found, dict) or any(found.get(k) != expected[k] for k in ("name", "type")):
        return f"The manifest {browser.manifest} is damaged."
    if found.get("path") != expected["path"]:
        return f"The manifest has the wrong path: {found.get('path')!r}."
    for field, ids in browser.admission.items():
        if found.get(field) != ids:
            return f"The manifest has the wrong extension id: {found.get(field)!r}."
    if browser.registry_key and registry.read(browser.registry_key) != str(browser.manifest):
        return f"The registry key {browser.registry_key} does not lead to the manifest."
    return None


def _browsers(browsers: list[Browser]) -> Iterator[Finding]:
    installed = any(browser.manifest.exists() for browser in browsers)
    # Nothing mends a sandboxed edition, so it is a fault only where no browser has the host.
    sandboxed: Literal["note", "broken"] = "note" if installed else "broken"
    findings = []
    for browser in browsers:
        if browser.manifest.exists() or browser.present:
            fault = manifest_fault(browser)
            advice = Finding("broken", browser.name, f"{fault} {_REINSTALL}")
            findings.append(advice if fault else Finding("ok", browser.name, str(browser.manifest)))
        for sandbox in filter(Path.exists, browser.sandboxes):
            kind = "Snap" if sandbox.parent.name == "snap" else "Flatpak"
            text = f"Its {kind} edition is sandboxed and cannot start the host."
            findings.append(Finding(sandboxed, browser.name, f"{text} Use a native package."))
    advice_none = f"None was found. Start your browser once. {_REINSTALL}"
    yield from findings or [Finding("broken", "browser", advice_none)]


def _ask_status() -> Message:
    """Starts the host as a browser would, and asks what the options page asks."""
    launcher = launcher_path()
    if not os.access(launcher, os.X_OK):
        raise HostError("failed", f"{launcher} is missing or not executable. {_REINSTALL}")
    request = encode_frame({"version": VERSION, "serial": 1, "action": "status"})
    try:
        run = subprocess.run(
            [launcher], input=request, capture_output=True, timeout=2 * DIALOG_SECONDS
        )
        reply = json.loads(read_frame(io.BytesIO(run.stdout)) or b"")
    except (OSError, ValueError, HostError, subprocess.TimeoutExpired):
        fault = f"{launcher} gives no answer. Has its Python moved?"
        raise HostError("failed", f"{fault} {_REINSTALL}") from None
    if "error" in reply:
        raise HostError("failed", reply["error"]["message"])
    return dict(reply["result"])


def _managers(states: list[Message]) -> Iterator[Finding]:
    """Broken is whatever the options page shows as a fault. Each problem names its manager."""
    for state in states:
        name, problem = state["manager"], state["problem"]
        if not problem:
            yield Finding("ok", name, "Ready.")
        elif problem["code"] in _RESOLVED_IN_POPUP:
            yield Finding("note", "manager", f"{problem['message']} Open Clipaha's popup to go on.")
        elif problem["code"] in UNUSED:
            yield Finding("note", "manager", problem["message"])
        else:
            advice = "If you do not use it, name the others to: clipaha-host install --manager"
            yield Finding("broken", "manager", f"{problem['message']} ({advice})")
    if all(s["problem"] and s["problem"]["code"] in UNUSED for s in states):
        advice = "Set up KeePassXC, pass or Bitwarden."
        yield Finding("broken", "manager", f"None was found. {advice}")
