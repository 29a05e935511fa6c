"""Finds the stored names that are not in canonical form, and those that cannot be."""

from collections import defaultdict
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from clipaha._cli.tables.survey import first_problems
from clipaha._internal.scheme.errors import ClipahaError
from clipaha.django.conf import current_site
from clipaha.django.names import AnyUser


@dataclass(frozen=True)
class NameReport:
    #: The canonical name for each that is stored in another spelling.
    respellings: dict[str, str]
    #: A sentence for each clash and each unusable name. Only a person can mend these.
    problems: list[str]

    def __bool__(self) -> bool:
        return bool(self.respellings or self.problems)

    def describe(self) -> str:
        """Returns the first problems and respellings, and how many there are of each."""
        changes = [f"{old!r} must become {new!r}." for old, new in self.respellings.items()]
        totals = f"Names to mend by hand: {len(self.problems)}. Names to convert: {len(changes)}."
        return "\n".join([*first_problems(self.problems + changes), totals])


def report_names(users: QuerySet[AnyUser]) -> NameReport:
    field = users.model._meta.get_field(users.model.USERNAME_FIELD)

    def fault(name: str) -> str | None:
        try:
            field.run_validators(name)
        except ValidationError as error:
            return " ".join(error.messages)
        return None

    spellings: defaultdict[str, list[str]] = defaultdict(list)
    respellings, problems = {}, []
    for name in filter(None, users.values_list(field.name, flat=True).iterator()):
        try:
            spellings[current_site().username(name)].append(name)
        except ClipahaError as error:
            problems.append(f"{name!r:.80}: {error}")
    for new, (old, *others) in spellings.items():
        if others:
            listed = " and ".join(map(repr, [old, *others]))
            problems.append(f"{listed} become the same name, {new!r}. Rename or merge them.")
        elif old != new and (reason := fault(new)) and not fault(old):
            problems.append(f"{old!r} becomes {new!r}, which its field refuses: {reason}")
        elif old != new:
            respellings[old] = new
    return NameReport(respellings, problems)
