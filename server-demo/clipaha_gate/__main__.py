"""`clipaha-gate`: serves the gate, or runs a command beside it."""

import json
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
from sqlalchemy import Connection

from clipaha._internal.scheme.text import canonical_username
from clipaha_demo.maintenance import start_maintenance
from clipaha_demo.options import FOLDER, explained, option, site_options
from clipaha_demo.settings import Settings, SetupError
from clipaha_demo.site import prepare_site, seconds_now
from clipaha_demo.storage import sealing, users
from clipaha_demo.storage.database import begin_serving, open_database
from clipaha_gate import people
from clipaha_gate.app import create_app
from clipaha_gate.origins import Origin, Protection, read_protection
from clipaha_gate.proxies import PROXIES, write_config
from clipaha_gate.server import listen, prepare_server

#: In the data folder. The gate writes it at each start, so that commands need only `--data`.
_LAST_START = "last-start.json"


@dataclass(frozen=True)
class Addresses:
    url: str | None
    protect: tuple[str, ...]
    host: str
    port: int

    def protection(self) -> Protection:
        if not (self.url and self.protect):
            raise SetupError("Give --url and --protect, or the --data of a gate that has run.")
        return read_protection(self.url, self.protect)

    def listens_at(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"


@dataclass(frozen=True)
class Gate:
    data: Path | None
    addresses: Addresses
    options: dict[str, Any]

    def settings(self) -> Settings:
        if self.data is None:
            raise SetupError("Give --data, the folder in which the gate keeps its users and key.")
        return Settings(self.data, **self.options)

    def last_addresses(self) -> Addresses:
        """Those of the last start, but for any that are given now."""
        if not (self.data and (self.data / _LAST_START).exists()):
            return self.addresses
        source = click.get_current_context().find_root().get_parameter_source
        stored = json.loads((self.data / _LAST_START).read_bytes())
        kept = {name: stored[name] for name in stored if source(name) is ParameterSource.DEFAULT}
        return replace(self.addresses, **kept)

    def origin(self) -> Origin:
        url = self.last_addresses().url
        if url is None:
            raise SetupError("The gate has not run on this --data. Start it first.")
        return read_protection(url, ()).gate

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with explained(), open_database(self.settings(), create=False)[0].begin() as db:
            yield db


@click.group(invoke_without_command=True)
@option("--data", "Folder for the users and the key.", type=FOLDER)
@option("--url", "The gate's public origin, such as https://auth.example.com.")
@option("--protect", "An origin, or ORIGIN=ann,bob to admit only those. Repeat it.", multiple=True)
@option("--host", "The address to listen at.", default="127.0.0.1", show_default=True)
@option("--port", "0 takes any.", type=click.IntRange(0, 65535), default=9091, show_default=True)
@option("--proxies", "Reverse proxies in front. Default: 1.", type=click.IntRange(0), default=1)
@site_options
@click.version_option(package_name="clipaha")
@click.pass_context
def main(context: click.Context, /, data: Path | None, **options: Any) -> None:
    """Serve a login for a reverse proxy to put in front of applications.

    Options go before a command.
    """
    addresses = Addresses(*map(options.pop, ("url", "protect", "host", "port")))
    context.obj = Gate(data, addresses, options)
    if context.invoked_subcommand is None:
        with explained():
            _serve(context.obj.settings(), addresses)


def _serve(settings: Settings, addresses: Addresses) -> None:
    if not (addresses.url and addresses.protect):
        raise SetupError("Give the gate's own --url, and at least one origin to --protect.")
    protection = addresses.protection()
    listener = listen(addresses.host, addresses.port)
    addresses = replace(addresses, port=listener.getsockname()[1])
    site = prepare_site(replace(settings, url=str(protection.gate)), closed=True)
    serve = prepare_server(create_app(site, protection), listener)
    begin_serving(site.db, site.identity.level)
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = settings.data / f"{_LAST_START}.new"
    draft.write_text(json.dumps(asdict(addresses)))
    draft.replace(settings.data / _LAST_START)
    start_maintenance(site)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    click.echo(f"The gate for {protection.gate} listens at {addresses.listens_at()}.")
    serve()


def _canonical(context: click.Context, _: click.Parameter, name: str) -> str:
    with explained():
        return canonical_username(name)


_name = click.argument("name", callback=_canonical)


@main.command()
@_name
@click.pass_obj
def invite(gate: Gate, name: str) -> None:
    """Print a link at which NAME chooses a password. It works once, within a day."""
    with gate.transaction() as db:
        link = people.invite(db, name, gate.origin(), seconds_now())
    click.echo(link)


@main.command()
@_name
@click.pass_obj
def reset(gate: Gate, name: str) -> None:
    """Print such a link for a user who has forgotten theirs."""
    with gate.transaction() as db:
        link = people.reset(db, name, gate.origin(), seconds_now())
    click.echo(link)


@main.command()
@_name
@click.pass_obj
def remove(gate: Gate, name: str) -> None:
    """Delete a user, with their sessions and tokens."""
    with gate.transaction() as db:
        people.remove(db, name)
    click.echo(f"Removed {name}.")


@main.command("list")
@click.pass_obj
def list_users(gate: Gate) -> None:
    """Print each user, and how they sign in."""
    with gate.transaction() as db:
        for user in users.everyone(db):
            click.echo(people.describe(user))


@main.command()
@click.argument("proxy", type=click.Choice(PROXIES))
@click.argument("upstreams", nargs=-1)
@click.option("--tls", nargs=2, metavar="CERTIFICATE KEY", help="Files that cover every host.")
@click.pass_obj
def config(gate: Gate, proxy: str, upstreams: tuple[str, ...], tls: tuple[str, str] | None) -> None:
    """Print a proxy's configuration.

    UPSTREAMS are where the applications listen, in the order of --protect. The default is
    127.0.0.1:8080, 127.0.0.1:8081 and so on.
    """
    addresses = gate.last_addresses()
    if not (gate.data or addresses.url or addresses.protect):
        example = ("https://app.example.com",)
        addresses = replace(addresses, url="https://auth.example.com", protect=example)
    with explained():
        click.echo(
            write_config(proxy, addresses.protection(), addresses.listens_at(), upstreams, tls)
        )


@main.command("forget-key")
@click.pass_obj
def forget_key(gate: Gate) -> None:
    """Let the gate start again after its key was lost."""
    with explained():
        sealing.forget_key(open_database(gate.settings(), create=False)[0])
    click.echo("The next start takes a new key. Users of one-time codes need a recovery code.")


if __name__ == "__main__":
    main(prog_name="clipaha-gate")
