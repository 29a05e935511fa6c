"""Writes a file so that a reader, or a crash, finds either all of the old or all of the new."""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path


def replace_file(
    path: Path, contents: bytes, mode: int, last_check: Callable[[], None] = lambda: None
) -> None:
    """`last_check` runs just before the swap, and stops it by raising."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".clipaha-")
    staged = Path(name)
    try:
        with open(descriptor, "wb") as file:
            file.write(contents)
            file.flush()
            os.fsync(descriptor)
        staged.chmod(mode)
        last_check()
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)
    if sys.platform != "win32":
        # The new name survives a power cut only once its folder is on the disk too.
        descriptor = os.open(path.parent, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)
