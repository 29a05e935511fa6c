"""npm run deploy"""

import json
import secrets
from pathlib import Path

import click

from .accounts import ACCOUNTS_FILE, Accounts
from .app import APP_LIST, app_files, installation
from .board import Board, connect
from .changes import change, shared_options
from .firmware import login_files
from .settings import SETTINGS_FILE, read_settings


def install(board: Board, files: dict[str, bytes], obsolete: set[str]) -> None:
    click.echo(f"Copying {len(files)} files, {sum(map(len, files.values())):,} bytes.")
    if APP_LIST in files and board.read(APP_LIST) is None:
        back_up_main(board, files["main.py"])
    for path, content in files.items():
        if path != APP_LIST:
            board.write(path, content)
    for path in obsolete:
        board.remove(path)
    # Last, so that the run after a pulled cable still knows what is left to do.
    if APP_LIST in files:
        board.write(APP_LIST, files[APP_LIST])
    board.boot()


def back_up_main(board: Board, ours: bytes) -> None:
    previous = board.read("main.py")
    if previous and previous != ours and board.read("main.py.bak") is None:
        board.write("main.py.bak", previous)
        click.echo("The board's main.py is kept as main.py.bak.")


@click.command()
@click.option("--port", required=True, help="The serial port, such as /dev/ttyUSB0 or COM3.")
@click.option(
    "--settings",
    "settings_path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TOML file with the Wi-Fi's name and password. Needed the first time.",
)
@click.option("--setup-code", is_flag=True, help="Print a code that allows one registration.")
@shared_options
def main(
    port: str,
    settings_path: Path | None,
    setup_code: bool,
    app: Path | None,
    users: list[str],
    tokens: list[str],
    removals: list[str],
) -> None:
    """Compiles the login and copies it to a board, whose id and accounts are kept.

    So is its app, unless --app gives another. A board that has none gets the example.
    """
    settings = read_settings(settings_path) if settings_path else None
    # Built first, so that a fault in them is named before the board's program is stopped.
    login, new_app = login_files(), app_files(app) if app else {}
    with connect(port) as board:
        stored = settings.for_board() if settings else board.read(SETTINGS_FILE)
        if not stored:
            raise click.ClickException("The board has no Wi-Fi settings yet. Add --settings FILE.")
        files, obsolete = installation(login, new_app, board.read(APP_LIST))
        files = {SETTINGS_FILE: stored, **files}

        existing = board.read(ACCOUNTS_FILE)
        if existing is None:
            # The board's first boot makes the accounts file, with the id.
            install(board, files, obsolete)
        accounts = Accounts.parse(existing or board.read(ACCOUNTS_FILE) or b"")
        lines = change(accounts, settings.level if settings else None, users, tokens, removals)
        if setup_code:
            code = secrets.token_hex(8)
            accounts.set_code(code)
            lines.append(f"Setup code, for one registration at /register: {code}")
        # Only now, so that a change which is refused leaves a working board as it was.
        if existing is not None:
            install(board, files, obsolete)
        board.write(ACCOUNTS_FILE, bytes(accounts))
        click.echo("\n".join(lines))
        if not (address := board.address()):
            raise click.ClickException(
                "All is saved, but the board has not joined the Wi-Fi. Check ssid and password, "
                "and that the network has a 2.4 GHz band."
            )
        http_port = json.loads(stored)["port"]
        click.echo(f"Open http://{address}{'' if http_port == 80 else f':{http_port}'}/")


if __name__ == "__main__":
    main(prog_name="npm run deploy --")
