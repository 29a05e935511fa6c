"""The `clipaha` command."""

from functools import partial

import click

from clipaha._cli.audit import audit
from clipaha._cli.options import level_option, plain_errors, read_password, text_option
from clipaha._internal.scheme import hashing
from clipaha._internal.scheme.credential import write_credential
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
    type=click.Choice(["hash", "credential", "new-credential", "verifier", "record"]),
    default="hash",
    show_default=True,
    help="The bare hash, what a form posts for a current or a new password, the hash's SHA-256, "
    "or a record for the site to store.",
)
def hash_command(id: str, username: str, level: str, text: str, output: str) -> None:
    """Hash a password from a prompt, or from one line of standard input."""
    with plain_errors():
        # Refuse bad options before anyone types a password.
        canonical_id(id)
        name = canonical_username(username, text)
        password = read_password(confirm=output not in ("hash", "credential"))
        hash = hashing.hash(id=id, username=username, password=password, level=level, text=text)
    credential = partial(write_credential, id=id, level=level, text=text, username=name, hash=hash)
    forms = {
        "hash": hash,
        "credential": credential(purpose="current"),
        "new-credential": credential(purpose="new"),
        "verifier": hashing.verifier(hash),
        "record": make_record(hash, level),
    }
    click.echo(forms[output])


main.add_command(audit)
