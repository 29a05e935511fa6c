"""Converts two ordinary Flask sites by the diffs of docs/flask.md, as they stand there.

As a program it takes a recipe and a folder, for the browser's tests.
"""

import re
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from manual import ROOT, code_block
from werkzeug.security import generate_password_hash

OLD_PASSWORD = "her password from before"


def tutorial_diff():
    diff = code_block("flask.md", "--- auth.py")
    # "Change register.html alike".
    login = diff[diff.index("--- templates/login.html") :]
    return diff + login.replace("login.html", "register.html").replace('d")', 'd", new=True)')


def apply_diff(diff, folder):
    for section in re.split(r"^--- ", diff, flags=re.MULTILINE)[1:]:
        name, *hunks = re.split(r"^@@.*\n", section, flags=re.MULTILINE)
        file = folder / name.strip()
        source = file.read_text()
        for hunk in hunks:
            before = re.sub(r"(?m)^\+.*\n|^[- ]", "", hunk)
            assert source.count(before) == 1, before
            source = source.replace(before, re.sub(r"(?m)^-.*\n|^[+ ]", "", hunk))
        file.write_text(source.replace('"medium"', '"low"'))


def convert(recipe, folder):
    """Leaves a site at the quickest level, which has the old user Ann and is run as `app`."""
    fixtures = ROOT / "tests/fixtures/server"
    if recipe == "tutorial":
        shutil.copytree(fixtures / "tutorial-site/blog", folder / "app")
        apply_diff(tutorial_diff(), folder / "app")
    else:
        shutil.copytree(fixtures / "plain-site", folder, dirs_exist_ok=True)
        apply_diff(code_block("flask.md", "--- app.py"), folder)
    with closing(sqlite3.connect(folder / "site.sqlite")) as db, db:
        db.execute("CREATE TABLE user (id INTEGER PRIMARY KEY, username UNIQUE, password)")
        db.execute("INSERT INTO user VALUES (1, 'Ann', ?)", [generate_password_hash(OLD_PASSWORD)])


if __name__ == "__main__":
    convert(sys.argv[1], Path(sys.argv[2]))
