"""The maker's app: which of its folder's files go on the board, and which come off again."""

import gzip
import re
from pathlib import Path

import click

from .firmware import PORT, compiled, page, read_text

EXAMPLE = PORT / "example"
#: On the board: the paths of the app's files, one to a line.
APP_LIST = "clipaha-app.txt"
_APP_PATH = re.compile(r"(www/)?(?!clipaha|\.)[^/\\\n]+")


def app_files(folder: Path) -> dict[str, bytes]:
    """The board's files by path, with main.py last so that it never starts without the rest."""
    if not (folder / "main.py").is_file():
        raise click.ClickException(f"{folder} has no main.py.")
    files = dict(filter(None, map(_for_board, sorted(folder.glob("[!.]*")))))
    # The firmware starts main.py only as source. Compiling it has checked its syntax.
    del files["main.mpy"]
    files[APP_LIST] = "".join(f"{path}\n" for path in [*files, "main.py"]).encode()
    files["main.py"] = read_text(folder / "main.py").encode()
    return files


def _for_board(path: Path) -> tuple[str, bytes] | None:
    kind = ".html" if path.name == "messages.txt" else path.suffix
    if kind not in (".py", ".html", ".css", ".js") or not path.is_file():
        if kind != ".toml" and path.name != "__pycache__":
            click.echo(f"Leaving out {path.name}: only .py, .html, .css and .js files are copied.")
        return None
    if path.name.startswith("clipaha"):
        raise click.ClickException(f"{path} could replace a file of the login. Rename it.")
    if kind == ".py":
        return f"{path.stem}.mpy", compiled(path.name, read_text(path).encode())
    if kind == ".html":
        return f"www/{path.name}", page(path)
    return f"www/{path.name}.gz", gzip.compress(read_text(path).encode(), mtime=0)


def installation(
    login: dict[str, bytes], app: dict[str, bytes], app_list: bytes | None
) -> tuple[dict[str, bytes], set[str]]:
    """The files to write to a board that has this `APP_LIST`, and the paths to remove from it.

    Without `app` the board keeps the app that it has, and one that has none gets the example.
    """
    installed = listed(app_list)
    if installed and not app:
        click.echo("The board keeps its app. To replace that, add --app DIR.")
        return {path: login[path] for path in login.keys() - installed}, set()
    files = login | (app or app_files(EXAMPLE))
    return files, installed - files.keys()


def listed(app_list: bytes | None) -> set[str]:
    """The paths in a board's `APP_LIST`, less any that an app cannot have."""
    lines = (app_list or b"").decode(errors="replace").splitlines()
    return set(filter(_APP_PATH.fullmatch, lines))
