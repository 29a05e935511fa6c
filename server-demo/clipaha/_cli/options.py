"""The options, the password prompt and the error handling that the commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from clipaha._internal.scheme import hashing
from clipaha._internal.scheme.errors import ClipahaError, invalid_input
from clipaha._internal.scheme.text import MAX_BYTES, TEXT_MODES

_MAX_INPUT_BYTES = 4 * MAX_BYTES["password"]

level_option = click.option(
    "--level",
    type=click.Choice(list(hashing.LEVELS)),
    default=hashing.DEFAULT_LEVEL,
    show_default=True,
    help="The site's level.",
)
text_option = click.option(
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


def read_password(*, confirm: bool) -> str:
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
