"""Finds the manual's snippets, so that tests run them as they stand."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def code_block(page, containing):
    text = (ROOT / "docs" / page).read_text("utf-8")
    blocks = re.findall(r"^```\w+\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return next(block for block in blocks if containing in block)
