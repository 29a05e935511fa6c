"""The `clipaha` command."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from clipaha import scheme
from clipaha.errors import ClipahaError, invalid_input
from clipaha.records import make_record
from clipaha.text import MAX_BYTES, TEXT_MODES, canonical_id, canonical_username
from clipaha.usertable import find_lockouts, find_problems, progress_report, read_table, record_kind

_MAX_INPUT_BYTES = 4 * MAX_BYTES["password"]

_level = click.option(
    "--level",
    type=click.Choice(list(scheme.LEVELS)),
    default=scheme.DEFAULT_LEVEL,
    show_default=True,
    help="The site's level.",
)
_text = click.option(
    "--text",
    type=click.Choice(TEXT_MODES),
    default="standard",
    show_default=True,
    help="The site's text mode.",
)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turns the errors that a user can mend into one line and exit status 1."""
    try:
        yield
    except (ClipahaError, OSError) as error:
        raise click.ClickException(str(error)) from None


@click.group()
@click.version_option(package_name="clipaha")
def main() -> None:
    """Compute Clipaha hashes, and check a user table before and during its move."""


@main.command("hash")
@click.option("--id", required=True, help="The site's id, such as example.com.")
@click.option("--username", required=True, help="The account's login name.")
@_level
@_text
@click.option(
    "--output",
    type=click.Choice(["hash", "verifier", "record"]),
    default="hash",
    show_default=True,
    help="What a client sends, its SHA-256, or what the Flask extension stores.",
)
def hash_command(id: str, username: str, level: str, text: str, output: str) -> None:
    """Hash a password from a prompt, or from one line of standard input."""
    with plain_errors():
        # Refuse bad options before anyone types a password.
        canonical_id(id)
        canonical_username(username, text)
        password = _read_password(confirm=output != "hash")
        hash = scheme.hash(id=id, username=username, password=password, level=level, text=text)
    forms = {"hash": hash, "verifier": scheme.verifier(hash), "record": make_record(hash, level)}
    click.echo(forms[output])


def _read_password(*, confirm: bool) -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=confirm, err=True))
    data = sys.stdin.buffer.read(_MAX_INPUT_BYTES + 1)
    if len(data) > _MAX_INPUT_BYTES:
        raise invalid_input("password", f"is longer than {MAX_BYTES['password']} bytes")
    try:
        line = data.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise invalid_input("password", "is not UTF-8") from None
    # A browser's password field can hold none of these, so no login would match the hash.
    if any(character in line for character in "\r\n\0"):
        raise invalid_input("password", "must be one line of UTF-8 text")
    return line


@main.command()
@click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_level
@_text
def audit(table: Path, level: str, text: str) -> None:
    """Report clashing names in a CSV user TABLE, and count the users still to move.

    TABLE needs a column named username or email, and one named password, password_hash or record.
    The exit status is 1 if anything needs mending.
    """
    with plain_errors():
        rows = read_table(table)
    problems = find_problems(rows, text) + find_lockouts(rows, level, text)
    kinds = Counter(record_kind(row.record) or "unknown" for row in rows)
    click.echo("\n".join([*problems, progress_report(kinds, level)]))
    sys.exit(1 if problems else 0)
