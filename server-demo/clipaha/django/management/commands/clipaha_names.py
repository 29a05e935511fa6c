"""Stores login names in canonical form, in which `ClipahaBackend` finds them by an index."""

from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import DEFAULT_DB_ALIAS, IntegrityError, connections, transaction

from clipaha.django.management.spellings import report_names
from clipaha.django.names import all_users


class Command(BaseCommand):
    help = "Reports the login names that are not stored in canonical form, or converts them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--convert", action="store_true", help="Convert all of them, or none.")
        parser.add_argument("--database", default=DEFAULT_DB_ALIAS, choices=tuple(connections))

    def handle(self, *args: object, convert: bool, database: str, **options: Any) -> None:
        users = all_users(database)
        field = users.model.USERNAME_FIELD
        report = report_names(users)
        self.stdout.write(report.describe())
        if report.problems:
            raise CommandError("Nothing was converted. Mend those names first.")
        if report and not convert:
            raise CommandError("Run this again with --convert.")
        try:
            with transaction.atomic(using=database):
                for old, new in report.respellings.items():
                    users.filter(**{field: old}).update(**{field: new})
        except IntegrityError as error:
            raise CommandError(f"Nothing was converted. The database reported: {error}") from None
        if convert:
            self.stdout.write(f"Converted: {len(report.respellings)}.")
