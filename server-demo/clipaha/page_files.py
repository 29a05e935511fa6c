"""The folder of the page script and its companions, which the package carries."""

from pathlib import Path

__all__ = ["PAGE_FILES"]

PAGE_FILES = Path(__file__).parent / "static"
