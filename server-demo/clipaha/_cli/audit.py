"""`clipaha audit`: what stands in the way of adopting a user table."""

import pkgutil
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import click

from clipaha._cli.options import level_option, plain_errors, read_password, text_option
from clipaha._cli.tables.csv_export import iter_rows
from clipaha._cli.tables.survey import (
    NO_PASSWORD,
    UNKNOWN,
    TableSurvey,
    first_problems,
    progress_report,
    record_kind,
)
from clipaha._internal.scheme.errors import invalid_input
from clipaha._internal.server import old_formats
from clipaha._internal.server.old_formats import LegacyCheck

_warn = partial(click.echo, err=True)


def _load_function(
    context: click.Context, option: click.Parameter, name: str | None
) -> LegacyCheck | None:
    if name is None:
        return None
    # As with gunicorn and flask, the site's module is found in the current folder.
    sys.path.insert(0, "")
    try:
        function: LegacyCheck = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise click.BadParameter(f"cannot be loaded: {error}") from None
    if not callable(function):
        raise click.BadParameter("must name a function, as in myapp.auth:check_password")
    return function


@click.command()
@click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@level_option
@text_option
@click.option("--typed-names", is_flag=True, help="The site has typed_names=True.")
@click.option(
    "--try-user",
    metavar="NAME",
    help="Try this user's password, from a prompt or standard input, against their record.",
)
@click.option(
    "--legacy",
    "own_check",
    metavar="MODULE:FUNCTION",
    callback=_load_function,
    help="The site's own function (record, password) for its old records.",
)
def audit(
    table: Path,
    level: str,
    text: str,
    typed_names: bool,
    try_user: str | None,
    own_check: LegacyCheck | None,
) -> None:
    """Report who in a CSV user TABLE could not sign in, count who is still to move, print a decoy.

    TABLE needs a column named username or email, and one named password, password_hash or record.
    The exit status is 1 if anything needs mending.
    """
    rows, own_formats = iter_rows(table, _warn), own_check is not None
    with (
        plain_errors(),
        closing(
            TableSurvey(rows, text, own_formats=own_formats, typed_names=typed_names)
        ) as survey,
    ):
        problems = first_problems(survey.problems()) + survey.lockouts(level)
        kinds = survey.kinds()
        click.echo("\n".join([*problems, progress_report(kinds, level)]))
        if deactivated := survey.deactivated():
            click.echo(f"Deactivated accounts, which the site must go on refusing: {deactivated}.")
        _print_decoy(survey, kinds[UNKNOWN] if own_formats else 0)
        if try_user is not None:
            _try_password(survey.record_of(try_user), own_check)
            click.echo(f"The password of {try_user!r} matches their record.")
        elif not kinds.keys().isdisjoint(old_formats.FORMATS):
            _warn("A pepper does not show in a record. Try a password you know: --try-user NAME.")
    sys.exit(1 if problems else 0)


def _print_decoy(survey: TableSurvey, in_own_formats: int) -> None:
    decoy, alike = survey.decoy()
    if in_own_formats > alike:
        # Which part of such a record is its cost, only the site's code knows.
        click.echo("For the decoy, have the site's old code hash a long random password.")
    elif decoy:
        click.echo(f"This is nobody's record, and costs what {alike} of the old ones cost:")
        click.echo(f'decoy="{decoy}"')


def _try_password(record: str | None, own_check: LegacyCheck | None) -> None:
    """Raises `ClipahaError` unless the password that is read matches."""
    if record is None:
        raise invalid_input("--try-user", "is not in the table")
    if record.startswith("clipaha") or record_kind(record) == NO_PASSWORD:
        raise invalid_input("--try-user", "has no legacy record. Name a user who is still to move")
    password = read_password(confirm=False)
    try:
        matches = (own_check or old_formats.verify)(record, password)
    except Exception as error:
        # The function's own message could quote the password.
        raise invalid_input("--legacy", f"function raised {type(error).__name__}") from None
    if matches is not True:
        cause = "the function is wrong" if own_check else "the site needs a --legacy function"
        raise invalid_input(
            "password",
            f"does not match the record. If it is the right one, {cause}, for its pepper or "
            "its own format, and as it is nobody could sign in",
        )
