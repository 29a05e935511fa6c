"""`python -m clipaha_demo`: serves the demo on loopback, or runs a maintenance command."""

import logging
import signal
import sys
from pathlib import Path
from typing import Any

import click
from werkzeug.serving import make_server

from clipaha._cli.tables.survey import progress_report
from clipaha_demo.app import create_app
from clipaha_demo.maintenance import start_maintenance
from clipaha_demo.options import explained, settings_options
from clipaha_demo.settings import Settings
from clipaha_demo.site import DemoSite, prepare_site
from clipaha_demo.storage import sealing, users
from clipaha_demo.storage.database import begin_serving, open_database
from clipaha_demo.table_import import import_table


@click.group(invoke_without_command=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free one.")
@settings_options
@click.pass_context
def main(context: click.Context, /, port: int, **options: Any) -> None:
    """Serve the Clipaha demo on loopback. Options go before a command."""
    context.obj = Settings(**options)
    if context.invoked_subcommand is None:
        with explained():
            _serve(prepare_site(context.obj), port)


def _serve(site: DemoSite, port: int) -> None:
    # The request log would hold the tokens of mailed links.
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    server = make_server("127.0.0.1", port, create_app(site), threaded=True)
    # Only now, so that a port that is in use leaves the level as it was.
    begin_serving(site.db, site.identity.level)
    start_maintenance(site)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    click.echo(f"The Clipaha demo is at http://localhost:{server.port}/")
    server.serve_forever()


@main.command("import")
@click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.pass_obj
def import_command(settings: Settings, table: Path) -> None:
    """Add every user of a CSV TABLE, or none and say why."""
    with explained():
        click.echo(f"Imported {import_table(settings, table, warn=_warn)} users.")


def _warn(message: str) -> None:
    click.echo(message, err=True)


@main.command()
@click.pass_obj
def status(settings: Settings) -> None:
    """Count the users who are still to move to the site's level."""
    with explained():
        engine, identity = open_database(settings, create=False)
    with engine.connect() as db:
        click.echo(progress_report(users.count_kinds(db), identity.level))


@main.command("forget-key")
@click.pass_obj
def forget_key(settings: Settings) -> None:
    """Let the site start again after its key was lost."""
    with explained():
        sealing.forget_key(open_database(settings, create=False)[0])
    click.echo("The next start takes a new key. Users of one-time codes need a recovery code.")


if __name__ == "__main__":
    main(prog_name="python -m clipaha_demo")
