"""Finds the stored names that a login, which always posts the canonical name, would miss."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from clipaha._cli.tables.survey import first_problems
from clipaha._internal.scheme.errors import ClipahaError
from clipaha._internal.scheme.text import canonical_username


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


def report_names(stored: Iterable[str], text: str) -> NameReport:
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    unusable = []
    for name in stored:
        try:
            spellings[canonical_username(name, text)].append(name)
        except ClipahaError as error:
            unusable.append(f"{name!r:.80}: {error}")
    respellings, clashes = {}, []
    for canonical, names in spellings.items():
        if len(names) > 1:
            listed = " and ".join(map(repr, names))
            clashes.append(f"{listed} become the same name, {canonical!r}. Rename or merge them.")
        elif names[0] != canonical:
            respellings[names[0]] = canonical
    return NameReport(respellings, clashes + unusable)
