"""A Clipaha login in front of a MicroPython device's own pages.

Code lives in the heap here: every class, function, parameter name and bytes constant costs some.
So state is kept in modules and generators rather than objects, and sentences stay in flash.
The deploy command joins this package into one module, which takes less room, so top-level names
are unique across its files. Only startup.py becomes a module of its own.
"""

from .board import run
from .request import Request
from .response import page, redirect, text

__all__ = ["Request", "page", "redirect", "run", "text"]
