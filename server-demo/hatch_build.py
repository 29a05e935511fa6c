"""Puts the page script inside the wheel, building it first in a checkout that has none."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PageScriptHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # `npm run build` copies the script after every build.
            return
        checkout = Path(self.root).parent
        if not (checkout / "dist/clipaha.js").exists():
            npm = shutil.which("npm")
            if npm is None:
                raise RuntimeError("Building the page script needs Node 20 or later, with npm.")
            subprocess.run([npm, "ci", "--include=dev"], cwd=checkout, check=True)
        static = Path(self.root, "clipaha/static")
        static.mkdir(exist_ok=True)
        for script in (checkout / "dist").glob("clipaha*"):
            shutil.copy(script, static)
