"""Checks and writes records with the hashers that the project had before Clipaha."""

from contextlib import suppress

from django.conf import settings
from django.contrib.auth.hashers import BasePasswordHasher, identify_hasher
from django.utils.module_loading import import_string
from django.views.decorators.debug import sensitive_variables

from clipaha._internal.scheme.errors import invalid_input
from clipaha._internal.server import old_formats
from clipaha._internal.server.old_formats import LegacyCheck
from clipaha.django.visit import current_visit

_HASHERS = "clipaha.django.hashers."
#: Followed by the path of one of the project's hashers, with slashes for its dots.
WRAPPED = "wrapped/"


def project_hasher_paths() -> list[str]:
    """Returns `PASSWORD_HASHERS` as the project wrote it."""
    paths = (path.removeprefix(_HASHERS + WRAPPED) for path in settings.PASSWORD_HASHERS)
    return [path.replace("/", ".") for path in paths if not path.startswith(_HASHERS)]


def installed_hasher_paths() -> list[str]:
    wrapped = (WRAPPED + path.replace(".", "/") for path in project_hasher_paths())
    return [_HASHERS + name for name in ("ClipahaHasher", "NamelessHasher", *wrapped)]


def algorithm_of(record: str) -> str | None:
    """Returns None if Django would hand this record to no hasher."""
    with suppress(ValueError):
        return identify_hasher(record).algorithm
    return None


class OldRecords:
    """`legacy` and `decoy` are those of the `CLIPAHA` setting."""

    #: The decoy that `Site` is given. It costs nothing, because another backend may yet succeed.
    #: The real one is paid for once, when the request has failed.
    LATER = "pay later"

    def __init__(self, legacy: object, decoy: str | None) -> None:
        own = import_string(legacy) if isinstance(legacy, str) else legacy
        self.own_check: LegacyCheck | None = own if callable(own) else None
        if self.own_check and not decoy:
            raise invalid_input("decoy", "must be a typical old record, when legacy is a function")
        self._decoy = decoy
        hashers: list[BasePasswordHasher] = [import_string(p)() for p in project_hasher_paths()]
        self.default = hashers[0]
        self._by_algorithm = {hasher.algorithm: hasher for hasher in hashers}

    @sensitive_variables()
    def encode(self, password: str, salt: str) -> str:
        _note_run()
        return self.default.encode(password, salt)

    @sensitive_variables()
    def check(self, record: str, password: str) -> bool:
        if record == self.LATER:
            return False
        visit = current_visit.get()
        verdicts = visit.old_verdicts if visit else {}
        if (record, password) not in verdicts and self.can_check(record):
            _note_run()
            verdicts[record, password] = (self.own_check or self._verify)(record, password)
        return verdicts.get((record, password), False)

    def can_check(self, record: str) -> bool:
        if self.own_check:
            return True
        if algorithm_of(record) in self._by_algorithm:
            return not old_formats.is_too_costly(record)
        return old_formats.identify(record) is not None

    def pay(self) -> None:
        """Takes as long as a wrong password does for a typical old record."""
        if self._decoy:
            self.check(self._decoy, "a wrong password")
        else:
            self.encode("a wrong password", self.default.salt())

    @sensitive_variables()
    def _verify(self, record: str, password: str) -> bool:
        hasher = self._by_algorithm.get(algorithm_of(record) or "")
        if hasher is None:
            return old_formats.verify(record, password)
        matches = hasher.verify(password, record)
        if not matches and hasher is self.default and hasher.must_update(record):
            hasher.harden_runtime(password, record)
        return matches


def _note_run() -> None:
    if visit := current_visit.get():
        visit.ran_old_hasher = True
