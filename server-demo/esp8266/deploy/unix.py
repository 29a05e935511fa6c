"""npm run device: the board's files in a folder, run by MicroPython's unix port."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import click

from .accounts import ACCOUNTS_FILE, LEVELS, Accounts, code_digest
from .app import APP_LIST, app_files, installation
from .changes import change, shared_options
from .firmware import PORT, compiled, login_files
from .settings import SETTINGS_FILE, Settings


def stand_ins() -> dict[str, bytes]:
    """The modules that the chip has and the unix port lacks."""
    paths = (PORT / "unix").glob("*.py")
    return {f"{path.stem}.mpy": compiled(path.name, path.read_bytes()) for path in paths}


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name, content in files.items():
        draft = folder / f"{name}.new"
        draft.parent.mkdir(exist_ok=True)
        draft.write_bytes(content)
        draft.replace(folder / name)


def free_port(port: int) -> int:
    """MicroPython cannot tell which port it was given, so 0 is resolved here."""
    try:
        with socket.create_server(("127.0.0.1", port)) as listener:
            return int(listener.getsockname()[1])
    except OSError as error:
        raise click.ClickException(f"Cannot listen on port {port}: {error.strerror}") from None


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8266, help="0 takes a free one.")
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=PORT.parent.parent / ".data/device",
    help="The folder that stands for the board's flash.",
)
@click.option("--setup-code", metavar="CODE", help="Allows one registration.")
@click.option("--level", type=click.Choice(LEVELS), help="A new device starts at medium.")
@click.option("--alias", "aliases", metavar="HOST", multiple=True, help="Another name to accept.")
@click.option("--heap", metavar="KIB", type=click.IntRange(16, 4096), default=33, show_default=True)
@shared_options
def main(
    port: int,
    data: Path,
    setup_code: str | None,
    level: str | None,
    aliases: tuple[str, ...],
    heap: int,
    app: Path | None,
    users: list[str],
    tokens: list[str],
    removals: list[str],
) -> None:
    """Runs an app on this computer, on loopback.

    The app is the one that --data holds, unless --app gives another. A new folder gets the example.
    """
    micropython = os.environ.get("CLIPAHA_MICROPYTHON") or shutil.which("micropython")
    if not micropython:
        raise click.ClickException("MicroPython 1.29's unix port is not on the PATH.")
    if setup_code is not None and not 0 < len(setup_code.strip().encode()) <= 64:
        raise click.ClickException("A setup code has 1 to 64 bytes.")
    settings = Settings("loopback", name="localhost", aliases=list(aliases), port=free_port(port))
    if faults := settings.faults():
        raise click.ClickException(faults[0])
    if (data / "main.py").exists() and not (data / "clipaha_device.mpy").exists():
        raise click.ClickException(
            f"{data} holds another main.py. Give --data a folder of its own."
        )
    app_list = (data / APP_LIST).read_bytes() if (data / APP_LIST).exists() else None
    files, obsolete = installation(login_files(), app_files(app) if app else {}, app_list)
    for path in obsolete:
        (data / path).unlink(missing_ok=True)
    write_files(data, files | stand_ins() | {SETTINGS_FILE: settings.for_board()})

    if not (data / ACCOUNTS_FILE).exists():
        first_boot = "import clipaha_startup; clipaha_startup.identity()"
        if subprocess.run([micropython, "-c", first_boot], cwd=data).returncode:
            raise click.ClickException(f"{micropython} failed. Is it MicroPython 1.29?")
    accounts = Accounts.parse((data / ACCOUNTS_FILE).read_bytes())
    lines = change(accounts, level, users, tokens, removals)
    # Running the same command line again must not bring a used code back.
    if setup_code and code_digest(setup_code) != accounts.code_digest:
        accounts.set_code(setup_code)
    if accounts.code_unused:
        lines.append("The setup code allows one registration, at /register.")
    elif setup_code:
        lines.append("That setup code has been used. Give another one to register again.")
    write_files(data, {ACCOUNTS_FILE: bytes(accounts)})
    click.echo("\n".join(lines))

    os.chdir(data)
    os.execv(micropython, [micropython, "-X", f"heapsize={heap}K", "main.py"])


if __name__ == "__main__":
    main(prog_name="npm run device --")
