"""`clipaha audit`: what stands in the way of adopting a user table."""

import sys
from collections import Counter
from pathlib import Path

import click

from clipaha.cli_options import level_option, plain_errors, text_option
from clipaha.usertable import find_lockouts, find_problems, progress_report, read_table, record_kind


@click.command()
@click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@level_option
@text_option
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
