"""The user's standard folders, as platformdirs finds them.

Loading that library takes a fifth of the host's start, so Linux's usual cases are answered here.
"""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path


def config_folder(program: str, *, roaming: bool = False) -> Path:
    if sys.platform == "linux":
        base = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        if os.path.isabs(base):
            return Path(base, program)
    import platformdirs

    return platformdirs.user_config_path(program, appauthor=False, roaming=roaming)


def runtime_folder() -> Path:
    if sys.platform == "linux" and os.path.isabs(folder := os.environ.get("XDG_RUNTIME_DIR", "")):
        with suppress(OSError):
            # In a folder that others can write to, they could pose as a password manager.
            status = os.lstat(folder)
            if (status.st_mode, status.st_uid) == (stat.S_IFDIR | 0o700, os.getuid()):
                return Path(folder)
    import platformdirs

    return platformdirs.user_runtime_path()
