"""The requests that release or write a secret: `get` and `store`, `save` and `settle`.

A change of password never leaves the user without the one that the site holds. `save` puts the new
password into a second, pending entry before the page gets its hash, and leaves the old entry alone.
Only when the site has accepted is the old entry updated, and only then is the pending one deleted.
Whichever step is cut short, both entries can be listed and used.
"""

import threading
from contextlib import suppress

from . import rules, settings
from .errors import HostError, ignoring
from .managers import Managers
from .managers.interface import Login, Manager
from .protocol import MANAGERS, Message
from .record import Record, is_foreign, seal, unseal
from .tickets import SignIn, Tickets

# The scheme's own limits apply to canonical text, which may be shorter; the extension checks them.
MAX_FIELD_CHARACTERS = 16384


class SecretActions:
    def __init__(self, managers: Managers) -> None:
        self._managers = managers
        self._tickets = Tickets()
        # One lock for each manager, so that a dialog of one holds up no write to another.
        self._writing = {name: threading.Lock() for name in MANAGERS}

    def run(self, request: Message) -> Message:
        """The request's result. Raises `HostError`."""
        actions = {
            "get": self._get,
            "store": self._store,
            "save": self._save,
            "settle": self._settle,
        }
        return actions[request["action"]](request)

    def _get(self, request: Message) -> Message:
        manager = self._unlocked(request)
        login = manager.read(request["key"], request["origin"])
        use = _use(request, login)
        _check_field("password", login.password)
        record = _governing_record(manager, login)

        decision = rules.decide(record, use, bool(request.get("confirmed")))
        if decision == "https-only":
            raise _https_only()
        if decision not in ("hash", "password"):
            return {"kind": "confirm", "reason": decision, "username": use.username}
        if login.reprompt and not request.get("masterPassword"):
            return {"kind": "reprompt"}

        writes = login.replaces or (rules.needs_writing(record, use) and _may_write_record(login))
        ticket = self._issue(request, login, use) if writes else None
        result: Message = {"kind": decision, "username": use.username, "ticket": ticket}
        if decision == "hash":
            return {**result, "hash": rules.stored_hash(record, use)}
        if (requested := request.get("previousLevels")) is not None:
            result["previousLevels"] = rules.previous_levels(record, use, requested)
        return {**result, "password": login.password}

    def _store(self, request: Message) -> Message:
        sign_in = self._tickets.redeem(request["ticket"])
        manager = self._managers[sign_in.manager]
        with self._writing[sign_in.manager]:
            # Read afresh: the user, or another machine, may have edited the entry since `get`.
            login = manager.read(sign_in.key, sign_in.use.origin)
            self._check_unchanged(login, sign_in)
            _accept(manager, login, (sign_in.use, request["hash"]))
        return {}

    def _save(self, request: Message) -> Message:
        manager, origin = self._unlocked(request), request["origin"]
        old = manager.read(request["key"], origin) if request.get("key") else None
        use = _use(request, old)
        record = _governing_record(manager, old) if old else None
        if rules.is_downgrade(record, use):
            raise _https_only()
        replaces = None if rules.belongs_elsewhere(record, use) else old
        if replaces and not request.get("confirmed") and (reason := rules.question(record, use)):
            return {"kind": "confirm", "reason": reason, "username": use.username}
        if old and old.reprompt and not request.get("masterPassword"):
            return {"kind": "reprompt"}

        with self._writing[request["manager"]]:
            key = manager.create(origin, use.username, request["password"], replaces)
        # The page gets the hash once this is answered, so the entry is read back first.
        new = manager.read(key, origin)
        if (new.username, new.password) != (use.username, request["password"]):
            with suppress(HostError):
                manager.delete(new)
            advice = "Choose another, without braces."
            raise HostError("bad-entry", f"The manager alters this name or password. {advice}")
        ticket = self._issue(request, new, use, created=True)
        return {"kind": "saved", "key": key, "username": use.username, "ticket": ticket}

    def _settle(self, request: Message) -> Message:
        """Needs no ticket, since the host that answered `save` may have ended."""
        name, key, ticket = request["manager"], request["key"], request.get("ticket") or ""
        manager = self._managers[name]
        sign_in = self._tickets.find(ticket)
        if sign_in and not (sign_in.created and (sign_in.manager, sign_in.key) == (name, key)):
            raise HostError("not-found", "The ticket is not for this new password.")
        with self._writing[name]:
            login = manager.read(key, request["origin"])
            if sign_in:
                self._check_unchanged(login, sign_in)
            if request["accepted"]:
                hash = request.get("hash")
                _accept(manager, login, (sign_in.use, hash) if sign_in and hash else None)
            elif sign_in or login.replaces:
                manager.delete(login)
            else:
                advice = "Delete it in its manager."
                raise HostError("not-found", f"The entry is no longer known to be new. {advice}")
            self._tickets.spend(ticket)
        return {}

    def _unlocked(self, request: Message) -> Manager:
        manager = self._managers[request["manager"]]
        if master_password := request.get("masterPassword"):
            manager.unlock(master_password)
        return manager

    def _issue(self, request: Message, login: Login, use: rules.Use, created: bool = False) -> str:
        fingerprint = self._tickets.fingerprint(login)
        return self._tickets.issue(SignIn(request["manager"], login.key, use, fingerprint, created))

    def _check_unchanged(self, login: Login, sign_in: SignIn) -> None:
        if self._tickets.fingerprint(login) != sign_in.fingerprint:
            raise HostError("conflict", "The entry changed meanwhile, so nothing was written.")


def _replaced(manager: Manager, login: Login) -> Login | None:
    """The entry that a pending one is to replace. If that is gone, the pending one stands alone."""
    if login.replaces:
        with ignoring("not-found"):
            return manager.read(login.replaces, login.origin)
    return None


def _governing_record(manager: Manager, login: Login) -> Record | None:
    """A pending entry is held to the origins, id and level of the one that it is to replace."""
    if old := _replaced(manager, login):
        record = unseal(old.record, old.password)
        return record and record._replace(hash="")
    return unseal(login.record, login.password)


def _accept(manager: Manager, login: Login, accepted: tuple[rules.Use, str] | None) -> None:
    """The site has accepted this entry's password; `accepted` is how and as what hash, if known."""
    target = _replaced(manager, login) or login
    record = unseal(target.record, target.password)

    sealed = None
    if accepted:
        use, hash = accepted
        if rules.belongs_elsewhere(record, use):
            return
        stale = target is not login or rules.needs_writing(record, use)
        if stale and _may_write_record(target):
            sealed = seal(rules.updated(record, use, hash), login.password)
    password = login.password if login.password != target.password else None
    if password and record and not sealed:
        # Left under the old password, the record would read as none, and guard no origin or level.
        sealed = seal(record._replace(hash=""), password)
    if password or sealed:
        manager.write(target, password=password, record=sealed)
    if target is not login:
        manager.delete(login)


def _use(request: Message, login: Login | None) -> rules.Use:
    """The entry's username comes before the form's."""
    username = (login and login.username) or request.get("username") or ""
    _check_field("username", username)
    return rules.Use(request["origin"], request["id"], username, request["text"], request["level"])


def _check_field(name: str, value: str) -> None:
    if not value:
        raise HostError("bad-entry", f"The entry has no {name}. Add one in its manager.")
    if len(value) > MAX_FIELD_CHARACTERS:
        limit = f"{MAX_FIELD_CHARACTERS} characters"
        raise HostError("too-large", f"The entry's {name} is longer than {limit}.")


def _https_only() -> HostError:
    return HostError("https-only", "This entry signs in over HTTPS. Open the site with https.")


def _may_write_record(login: Login) -> bool:
    return settings.load().write_back and not is_foreign(login.record)
