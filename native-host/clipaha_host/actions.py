"""What each request does. Requests arrive here validated, and on several threads."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from . import rules, settings
from .errors import HostError, named
from .managers.interface import Entry, Login, Manager
from .protocol import Message
from .record import is_foreign, seal, unseal
from .tickets import SignIn, Tickets

MAX_LISTED = 100
MAX_LABEL_CHARACTERS = 200
# The scheme's own limits apply to canonical text, which may be shorter; the extension checks them.
MAX_FIELD_CHARACTERS = 16384


class Actions:
    def __init__(self, managers: Mapping[str, Manager]) -> None:
        self._managers = managers
        self._tickets = Tickets()
        self._writing = threading.Lock()

    def run(self, request: Message) -> Message:
        """The request's result. Raises `HostError`."""
        action: Callable[[Message], Message] = {
            "status": self._status,
            "list": self._list,
            "unlock": self._unlock,
            "get": self._get,
            "store": self._store,
            "configure": self._configure,
        }[request["action"]]
        return action(request)

    def _status(self, _: Message) -> Message:
        # Imported here, since it would slow down every start of the host.
        from importlib.metadata import version

        return {
            "version": version("clipaha-host"),
            "writeBack": settings.load().write_back,
            "managers": [state for state, _ in self._ask_all(lambda manager: manager.check())],
        }

    def _list(self, request: Message) -> Message:
        managers, entries = [], []
        for state, found in self._ask_all(lambda manager: manager.find(request["origin"])):
            if not state["problem"] or state["problem"]["code"] != "not-installed":
                managers.append(state)
            entries += [_listed(state["manager"], entry) for entry in found[:MAX_LISTED]]
        return {"entries": entries, "managers": managers}

    def _unlock(self, request: Message) -> Message:
        self._manager(request["manager"]).unlock(request.get("masterPassword") or "")
        return {}

    def _get(self, request: Message) -> Message:
        manager = self._manager(request["manager"])
        if master_password := request.get("masterPassword"):
            manager.unlock(master_password)
        login = manager.read(request["key"], request["origin"])
        username = login.username or request.get("username") or ""
        _check_usable(username, login)
        use = rules.Use(
            request["origin"], request["id"], username, request["text"], request["level"]
        )
        record = unseal(login.record, login.password)

        if rules.is_downgrade(record, use):
            raise HostError("failed", "This entry signs in over HTTPS. Open the site with https.")
        reason = rules.question(record, use)
        if reason and not request.get("confirmed"):
            return {"kind": "confirm", "reason": reason, "username": username}
        if login.reprompt and not master_password:
            return {"kind": "reprompt"}

        ticket = None
        if rules.needs_writing(record, use) and _may_write(login):
            fingerprint = self._tickets.fingerprint(login)
            sign_in = SignIn(request["manager"], request["key"], use, fingerprint)
            ticket = self._tickets.issue(sign_in)
        if stored := rules.stored_hash(record, use):
            return {"kind": "hash", "username": username, "hash": stored, "ticket": ticket}
        password = login.password
        return {"kind": "password", "username": username, "password": password, "ticket": ticket}

    def _store(self, request: Message) -> Message:
        sign_in = self._tickets.redeem(request["ticket"])
        manager = self._manager(sign_in.manager)
        with self._writing:
            # Read afresh: the user, or another machine, may have edited the entry since `get`.
            login = manager.read(sign_in.key, sign_in.use.origin)
            if self._tickets.fingerprint(login) != sign_in.fingerprint:
                raise HostError("conflict", "The entry changed meanwhile, so no hash was saved.")
            record = unseal(login.record, login.password)
            if rules.needs_writing(record, sign_in.use) and _may_write(login):
                record = rules.updated(record, sign_in.use, request["hash"])
                manager.write(sign_in.key, login, seal(record, login.password))
        return {}

    def _configure(self, request: Message) -> Message:
        settings.update(lambda old: replace(old, write_back=request["writeBack"]))
        return {}

    def _manager(self, name: str) -> Manager:
        if name not in (chosen := settings.load().managers):
            flags = " ".join(f"--manager {each}" for each in (*chosen, name))
            advice = f"To turn it on, run: clipaha-host install {flags}"
            raise HostError("not-installed", f"This manager is turned off. {advice}")
        return self._managers[name]

    def _ask_all(
        self, ask: Callable[[Manager], list[Entry] | None]
    ) -> list[tuple[Message, list[Entry]]]:
        """Each manager's state and answer. One that fails does not hide the others."""

        def attempt(name: str) -> tuple[Message, list[Entry]]:
            try:
                return {"manager": name, "problem": None}, ask(self._manager(name)) or []
            except Exception as error:
                return {"manager": name, "problem": named(error).as_json()}, []

        with ThreadPoolExecutor() as pool:
            return list(pool.map(attempt, self._managers))


def _listed(manager: str, entry: Entry) -> Message:
    title, username = entry.title[:MAX_LABEL_CHARACTERS], entry.username[:MAX_LABEL_CHARACTERS]
    return {"manager": manager, "key": entry.key, "title": title, "username": username}


def _check_usable(username: str, login: Login) -> None:
    for field, value in ("username", username), ("password", login.password):
        if not value:
            raise HostError("bad-entry", f"The entry has no {field}. Add one in its manager.")
        if len(value) > MAX_FIELD_CHARACTERS:
            limit = f"{MAX_FIELD_CHARACTERS} characters"
            raise HostError("too-large", f"The entry's {field} is longer than {limit}.")


def _may_write(login: Login) -> bool:
    return settings.load().write_back and not is_foreign(login.record)
