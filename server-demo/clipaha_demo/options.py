"""Each setting as a flag and as an environment variable."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

import click

from clipaha._cli.options import plain_errors
from clipaha._internal.scheme.hashing import LEVELS
from clipaha_demo.settings import Settings, SetupError

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _origin(context: click.Context, _: click.Parameter, url: str | None) -> str | None:
    if url is None:
        return None
    origin = url.strip().lower().removesuffix("/")
    if not re.fullmatch(r"https?://[a-z0-9.:\[\]-]+", origin):
        raise click.BadParameter("must be an origin with no path, such as https://example.com")
    return origin


def option(flag: str, help: str, **details: Any) -> Callable[[_Command], _Command]:
    variable = "CLIPAHA_" + flag.split("/")[0].removeprefix("--").replace("-", "_").upper()
    return click.option(flag, help=help, envvar=variable, show_envvar=True, **details)


def with_options(*options: Callable[[_Command], _Command]) -> Callable[[_Command], _Command]:
    return lambda command: reduce(lambda decorated, add: add(decorated), options[::-1], command)


FOLDER = click.Path(file_okay=False, path_type=Path)
_FILE = click.Path(dir_okay=False, path_type=Path)

#: Those that the gate takes too.
site_options = with_options(
    option("--key-file", "The site's key. Default: secret.key in --data.", type=_FILE),
    option("--id", "The site's id, for life. New data: localhost, or the host of --url."),
    option("--level", "Cost of the hash. New data: medium.", type=click.Choice(list(LEVELS))),
    option("--raise-level", "Confirm that --level is higher on purpose.", is_flag=True),
    option("--database", "A postgresql:// URL, in place of SQLite."),
    option("--redis", "A redis:// URL, to keep the throttle out of the database."),
    option("--smtp", "An smtp:// or smtps:// URL, to send mail."),
    option("--sender", "The From address. Default: no-reply at the host of --url."),
)

#: Gives a click command one keyword argument for each field of `Settings`.
settings_options = with_options(
    option("--data", "Folder for SQLite, key and mailbox.", type=FOLDER, default=".data/demo"),
    site_options,
    option("--proof", "For life. New data: none.", type=click.Choice(["none", "spake2plus"])),
    option("--plaintext/--no-plaintext", "See passwords, to move users.", default=True),
    option("--check-passwords", "See new passwords, to judge them here too.", is_flag=True),
    option("--throttle/--no-throttle", "Limit failed logins and mail.", default=True),
    option("--isolate/--no-isolate", "Send COOP and COEP, for threads.", default=True),
    option("--url", "The public origin, for links in mail.", callback=_origin),
    option("--proxies", "Reverse proxies in front.", type=click.IntRange(0), default=0),
)


@contextmanager
def explained() -> Iterator[None]:
    with plain_errors():
        try:
            yield
        except SetupError as error:
            raise click.ClickException(str(error)) from None


def settings_from_environment() -> Settings:
    command = click.command()(settings_options(lambda: None))
    return Settings(**command.make_context("clipaha_demo", []).params)
