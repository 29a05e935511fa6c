"""Routes each request, and answers those that touch no secret.

Requests arrive here validated, and on several threads.
"""

import threading
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from . import settings
from .errors import UNUSED, as_host_error
from .managers import Managers
from .managers.interface import Entry, Manager
from .protocol import MANAGER_TITLES, MANAGERS, Message

if TYPE_CHECKING:
    from .secret_actions import SecretActions

MAX_LISTED = 100
MAX_LABEL_CHARACTERS = 200


class Actions:
    def __init__(self, managers: Managers) -> None:
        self._managers = managers
        self._secret_actions: SecretActions | None = None
        self._loading = threading.Lock()

    def run(self, request: Message) -> Message:
        """The request's result. Raises `HostError`."""
        match request["action"]:
            case "status":
                return self._status()
            case "list":
                return self._list(request)
            case "unlock":
                self._managers[request["manager"]].unlock(request["masterPassword"])
                return {}
            case "configure":
                changes = {"write_back": request["writeBack"], "hidden_records": []}
                settings.update(lambda old: old._replace(**changes))
                return {}
        return self._load_secret_actions().run(request)

    def _load_secret_actions(self) -> "SecretActions":
        # Imported here, since the first listing would otherwise wait for the record's cipher.
        from .secret_actions import SecretActions

        with self._loading:
            self._secret_actions = self._secret_actions or SecretActions(self._managers)
            return self._secret_actions

    def _status(self) -> Message:
        # Imported here, since it would slow down every start of the host.
        from importlib.metadata import version

        answers = self._ask_each(MANAGERS, lambda manager: manager.check())
        return {
            "version": version("clipaha-host"),
            "writeBack": settings.load().write_back,
            "managers": [state for state, _ in answers],
        }

    def _list(self, request: Message) -> Message:
        managers, entries = [], []
        answers = self._ask_each(request["managers"], lambda each: each.find(request["origin"]))
        for state, found in answers:
            if not state["problem"] or state["problem"]["code"] not in UNUSED:
                managers.append(state)
            entries += [_listed(state["manager"], entry) for entry in found[:MAX_LISTED]]
        return {"entries": entries, "managers": managers}

    def _ask_each(
        self, wanted: Collection[str], ask: Callable[[Manager], list[Entry] | None]
    ) -> list[tuple[Message, list[Entry]]]:
        """The state and the answer of each of these managers, asked side by side."""
        names = [name for name in MANAGERS if name in wanted]
        answers: dict[str, tuple[Message, list[Entry]]] = {}

        def attempt(name: str) -> None:
            try:
                answers[name] = {"manager": name, "problem": None}, ask(self._managers[name]) or []
            except Exception as error:
                answers[name] = {"manager": name, "problem": _problem(name, error)}, []

        threads = [threading.Thread(target=attempt, args=[name]) for name in names]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        return [answers[name] for name in names]


def _problem(manager: str, error: Exception) -> Message:
    """Its message names the manager, so that it can be shown alone."""
    problem, title = as_host_error(error).as_json(), MANAGER_TITLES[manager]
    if title not in problem["message"]:
        problem["message"] = f"{title}: {problem['message']}"
    return problem


def _listed(manager: str, entry: Entry) -> Message:
    title, username = entry.title[:MAX_LABEL_CHARACTERS], entry.username[:MAX_LABEL_CHARACTERS]
    listed = {"manager": manager, "key": entry.key, "title": title, "username": username}
    return {**listed, "pending": entry.pending and entry.pending.as_json()}
