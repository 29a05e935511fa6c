"""The requests that release or write a secret. `rules` decides, and `Account` writes."""

import threading

from . import pending, rules, settings
from .account import Account
from .errors import HostError
from .managers import Managers
from .managers.interface import Login, Manager, Unfinished
from .protocol import MANAGERS, Message
from .record import is_foreign, seal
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
        if request["action"] == "get":
            return self._get(request)
        if request["action"] == "store":
            return self._store(request)
        writes = {
            "save": self._save,
            "settle": self._settle,
            "discard": self._discard,
            "rename": self._rename,
        }
        with self._writing[request["manager"]]:
            return writes[request["action"]](request)

    def _get(self, request: Message) -> Message:
        account = Account(self._unlocked(request), request["origin"], request["id"], request["key"])
        login, record = account.read(request["key"]), account.record
        use = _use(request, login)
        _check_field("password", login.password)
        if record and (login.pending or request["otherNames"]):
            # The record's hash is for another password or name. Its other rules still hold.
            record = record._replace(hash="")

        decision = rules.decide(record, use, request["confirmed"])
        if decision == "https-only":
            raise _https_only()
        if decision not in ("hash", "password"):
            return {"kind": "confirm", "reason": decision, "username": use.username}
        if login.reprompt and not request["masterPassword"]:
            return {"kind": "reprompt"}

        writes = rules.needs_writing(account.record, use) and _may_write_record(login)
        ticket = self._issue(request, account, login, use) if writes or account.waiting else None
        result = {"kind": decision, "username": use.username, "pending": bool(login.pending)}
        if decision == "hash":
            return {**result, "ticket": ticket, "hash": rules.stored_hash(record, use)}
        levels = rules.previous_levels(record, use, request["previousLevels"])
        return {**result, "ticket": ticket, "password": login.password, "previousLevels": levels}

    def _store(self, request: Message) -> Message:
        sign_in = self._tickets.redeem(request["ticket"])
        with self._writing[sign_in.manager]:
            # Read afresh: the user, or another machine, may have edited the entry since `get`.
            manager, use = self._managers[sign_in.manager], sign_in.use
            account = Account(manager, use.origin, use.id, sign_in.key)
            login, real = self._unchanged(account, sign_in), account.real
            if request["hash"] is None and real and real.password == login.password:
                # A sign-in under another name says nothing about a pending entry's new name.
                login = real
            return _accept(account, login, sign_in, request)

    def _save(self, request: Message) -> Message:
        manager, origin, key = self._unlocked(request), request["origin"], request["key"]
        account = Account(manager, origin, request["id"], key) if key else None
        old = account.read(key) if account else None
        use, record = _use(request, old), account.record if account else None
        if rules.is_downgrade(record, use):
            raise _https_only()
        if not account or rules.belongs_elsewhere(record, use.id):
            tag = pending.account_tag(use.id, use.username, use.text)
            account = Account(manager, origin, use.id, None, tag)
        elif not request["confirmed"] and (reason := rules.question(record, use)):
            return {"kind": "confirm", "reason": reason, "username": use.username}
        if old and old.reprompt and not request["masterPassword"]:
            return {"kind": "reprompt"}

        holder = account.holder_of(use.username, request["password"])
        login = holder or account.add(use.username, request["password"])
        result = {"kind": "saved", "key": login.key, "username": use.username}
        ticket = self._issue(request, account, login, use)
        return {**result, "ticket": ticket, "existed": holder is not None}

    def _settle(self, request: Message) -> Message:
        """Needs no ticket, since the host that answered `save` may have ended."""
        name, key, id = request["manager"], request["key"], request["id"]
        sign_in = self._tickets.find(request["ticket"] or "")
        if sign_in and (sign_in.manager, sign_in.key, sign_in.use.id) != (name, key, id):
            raise HostError("not-found", "The ticket is not for this new password.")
        account = Account(self._managers[name], request["origin"], id, key)
        login = self._unchanged(account, sign_in) if sign_in else account.read(key)
        return _accept(account, login, sign_in, request)

    def _discard(self, request: Message) -> Message:
        """Reads no entry, so that no passphrase stands in the way."""
        manager, key = self._managers[request["manager"]], request["key"]
        try:
            if manager.open(request["origin"], key).marks.get(key):
                manager.delete(key)
        except Unfinished as warning:
            return {"warning": warning.as_json()}
        return {"warning": None}

    def _rename(self, request: Message) -> Message:
        manager = self._managers[request["manager"]]
        account = Account(manager, request["origin"], request["id"], request["key"])
        login = account.read(request["key"])
        _check_field("username", request["username"])
        _check_field("password", login.password)
        # An entry without a name takes the form's, whatever that is.
        if login.username and not account.holder_of(request["username"], login.password):
            account.add(request["username"], login.password)
        return {}

    def _unlocked(self, request: Message) -> Manager:
        manager = self._managers[request["manager"]]
        if request["masterPassword"]:
            manager.unlock(request["masterPassword"])
        return manager

    def _issue(self, request: Message, account: Account, login: Login, use: rules.Use) -> str:
        fingerprint, older = self._tickets.fingerprint(login), tuple(account.waiting)
        return self._tickets.issue(SignIn(request["manager"], login.key, use, fingerprint, older))

    def _unchanged(self, account: Account, sign_in: SignIn) -> Login:
        login = account.read(sign_in.key)
        if self._tickets.fingerprint(login) != sign_in.fingerprint:
            raise HostError("conflict", "The entry changed meanwhile, so nothing was written.")
        return login


def _accept(account: Account, login: Login, sign_in: SignIn | None, request: Message) -> Message:
    """The site has accepted this entry's password. `sign_in` says where and how, if it is known."""
    if not account.may_confirm(login):
        return {"warning": None}
    real, old = account.real or login, account.record
    is_new = login.password != real.password
    # Left under the old password, the record would read as none, and guard no origin or level.
    record = old._replace(hash="") if old and is_new else old
    if sign_in and _may_write_record(real):
        hash = request["hash"] or rules.stored_hash(record, sign_in.use) or ""
        record = rules.updated(record, sign_in.use, hash)
    sealed = seal(record, login.password) if record and (is_new or record != old) else None

    older = sign_in.pending_keys if sign_in else tuple(account.waiting)
    warning = account.confirm(login, sealed, older if request["withdraw"] else ())
    return {"warning": warning and warning.as_json()}


def _use(request: Message, login: Login | None) -> rules.Use:
    """The entry's username comes before the form's."""
    username = (login and login.username) or request["username"]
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
    return settings.load().write_back and login.record is not None and not is_foreign(login.record)
