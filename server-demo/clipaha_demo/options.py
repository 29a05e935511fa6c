"""Each setting as a flag and as an environment variable."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from clipaha._internal.scheme.hashing import LEVELS
from clipaha_demo.settings import Settings

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _origin(context: click.Context, option: click.Parameter, url: str | None) -> str | None:
    if url is None:
        return None
    origin = url.strip().lower().removesuffix("/")
    if not re.fullmatch(r"https?://[a-z0-9.:\[\]-]+", origin):
        raise click.BadParameter("must be an origin with no path, such as https://example.com")
    return origin


def _option(flag: str, help: str, **details: Any) -> Callable[[_Command], _Command]:
    variable = "CLIPAHA_" + flag.split("/")[0].removeprefix("--").replace("-", "_").upper()
    return click.option(flag, help=help, envvar=variable, show_envvar=True, **details)


def settings_options(command: _Command) -> _Command:
    """Gives a click command one keyword argument for each field of `Settings`."""
    folder = click.Path(file_okay=False, path_type=Path)
    file = click.Path(dir_okay=False, path_type=Path)
    options: list[Callable[[_Command], _Command]] = [
        _option("--data", "Folder for SQLite, key and mailbox.", type=folder, default=".data/demo"),
        _option("--key-file", "The site's key. Default: secret.key in --data.", type=file),
        _option("--id", "The site's id, for life. New data: localhost, or the host of --url."),
        _option("--level", "Cost of the hash. New data: medium.", type=click.Choice(list(LEVELS))),
        _option("--raise-level", "Confirm that --level is higher on purpose.", is_flag=True),
        _option("--proof", "For life. New data: none.", type=click.Choice(["none", "spake2plus"])),
        _option("--plaintext/--no-plaintext", "See passwords, to move users.", default=True),
        _option("--check-passwords", "See new passwords, to judge them here too.", is_flag=True),
        _option("--throttle/--no-throttle", "Limit failed logins and mail.", default=True),
        _option("--isolate/--no-isolate", "Send COOP and COEP, for threads.", default=True),
        _option("--database", "A postgresql:// URL, in place of SQLite."),
        _option("--redis", "A redis:// URL, to keep the throttle out of the database."),
        _option("--smtp", "An smtp:// or smtps:// URL, in place of /mailbox."),
        _option("--sender", "The From address. Default: no-reply at the host of --url."),
        _option("--url", "The public origin, for links in mail.", callback=_origin),
        _option("--proxies", "Reverse proxies in front.", type=click.IntRange(0), default=0),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def settings_from_environment() -> Settings:
    command = click.command()(settings_options(lambda: None))
    return Settings(**command.make_context("clipaha_demo", []).params)
