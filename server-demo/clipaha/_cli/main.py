"""The `clipaha` command."""

import click

from clipaha._cli.audit import audit
from clipaha._cli.options import level_option, plain_errors, read_password, text_option
from clipaha._internal.scheme import hashing
from clipaha._internal.scheme.text import canonical_id, canonical_username
from clipaha._internal.server.records import make_record


@click.group()
@click.version_option(package_name="clipaha")
def main() -> None:
    """Compute Clipaha hashes, and check a user table before and during its move."""


@main.command("hash")
@click.option("--id", required=True, help="The site's id, such as example.com.")
@click.option("--username", required=True, help="The account's login name.")
@level_option
@text_option
@click.option(
    "--output",
    type=click.Choice(["hash", "verifier", "record"]),
    default="hash",
    show_default=True,
    help="What a client sends, its SHA-256, or the record that a site stores.",
)
def hash_command(id: str, username: str, level: str, text: str, output: str) -> None:
    """Hash a password from a prompt, or from one line of standard input."""
    with plain_errors():
        # Refuse bad options before anyone types a password.
        canonical_id(id)
        canonical_username(username, text)
        password = read_password(confirm=output != "hash")
        hash = hashing.hash(id=id, username=username, password=password, level=level, text=text)
    forms = {"hash": hash, "verifier": hashing.verifier(hash), "record": make_record(hash, level)}
    click.echo(forms[output])


main.add_command(audit)
