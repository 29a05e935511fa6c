"""The options that change accounts, shared by a board and the unix port."""

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

import clipaha
from clipaha._internal.scheme.text import canonical_username

from .accounts import MAX_NAME_BYTES, PASSWORD, TOKEN, Accounts

Command = TypeVar("Command", bound=Callable[..., None])


def canonical_names(_context: object, _option: object, typed: tuple[str, ...]) -> list[str]:
    try:
        names = [canonical_username(name) for name in typed]
    except clipaha.ClipahaError as error:
        raise click.BadParameter(str(error)) from None
    if any(len(name.encode()) > MAX_NAME_BYTES for name in names):
        raise click.BadParameter(f"A username on a board has at most {MAX_NAME_BYTES} bytes.")
    return list(dict.fromkeys(names))


def shared_options(command: Command) -> Command:
    for flag, name, purpose in (
        ("--remove", "removals", "Remove an account or a token."),
        ("--token", "tokens", "Make or replace a machine token, and print it once."),
        ("--user", "users", "Make an account or reset its password, which is asked for."),
    ):
        command = click.option(
            flag, name, metavar="NAME", multiple=True, callback=canonical_names, help=purpose
        )(command)
    return click.option(
        "--app",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="A folder with main.py, other modules, pages, stylesheets and scripts.",
    )(command)


def hash_of_typed_password(accounts: Accounts, name: str) -> bytes:
    password = click.prompt(f"Password for {name}", hide_input=True, confirmation_prompt=True)
    try:
        return bytes.fromhex(
            clipaha.hash(id=accounts.id, username=name, password=password, level=accounts.level)
        )
    except clipaha.ClipahaError as error:
        raise click.ClickException(str(error)) from None


def change(
    accounts: Accounts, level: str | None, users: list[str], tokens: list[str], removals: list[str]
) -> list[str]:
    """Changes `accounts` in memory. Returns the lines to print once that is saved."""
    for name in removals:
        accounts.remove(name)
    accounts.set_level(level or accounts.level, resetting=users)
    lines = []
    for name in tokens:
        token = secrets.token_bytes(32)
        accounts.put(name, TOKEN, token)
        lines.append(f"Token for {name}, shown only now: {token.hex()}")
    for name in users:
        accounts.put(name, PASSWORD, hash_of_typed_password(accounts, name))
    return [
        f"Id: {accounts.id}",
        f"Level: {accounts.level}",
        f"Users: {', '.join(accounts.names(PASSWORD)) or 'none'}",
        f"Tokens: {', '.join(accounts.names(TOKEN)) or 'none'}",
        *lines,
    ]
