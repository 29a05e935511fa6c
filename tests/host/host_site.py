"""A site that asks for sign-ins through the host, as the extension would on its behalf."""

import secrets

import pytest
from host_home import Refused

# The real managers, for `pytest.mark.parametrize`.
MANAGERS = [
    pytest.param("keepassxc", marks=pytest.mark.needs("keepassxc", "Xvfb", "xdotool")),
    pytest.param("pass", marks=pytest.mark.needs("pass", "gpg")),
    pytest.param("bitwarden", marks=[pytest.mark.needs("bw"), pytest.mark.slow]),
]
HASH = "5a" * 32
NEW_PASSWORD = 'nëw pass-phrase #1: "quoted" $HOME'
NEW_HASH = "c7" * 32
PASSWORD = " pä$$'\"\\ `word` 🔑"


class Warned(Refused):
    """The host did what mattered most, and warned of the rest."""


def without_warning(result):
    if result["warning"]:
        raise Warned("{code}: {message}".format(**result["warning"]))


class Site:
    """Each has a domain of its own, so tests can share one manager."""

    def __init__(self, rig, host):
        self.rig, self.host = rig, host
        self.id = f"site{secrets.token_hex(4)}.com"
        self.origin = f"https://{self.id}"

    def add(self, username="Ann", password=PASSWORD, **more):
        self.key = self.rig.add(self.origin, username, password, **more)
        if self.rig.name == "bitwarden":
            # Bitwarden syncs before a read, not before a listing.
            self.get()
        return self.key

    def list(self, origin=None):
        request = {"origin": origin or self.origin, "managers": [self.rig.name]}
        return self.host.call("list", **request)["entries"]

    def entry(self, key=None):
        return {"manager": self.rig.name, "key": key or self.key, "origin": self.origin}

    def request(self, **changes):
        form = {"id": self.id, "text": "standard", "level": "medium", "username": ""}
        form |= {"previousLevels": [], "otherNames": False}
        return {**self.entry(), **form, "confirmed": False, "masterPassword": "", **changes}

    def get(self, **changes):
        return self.host.call("get", **self.request(**changes))

    def ticket(self, **changes):
        return self.get(confirmed=True, **changes)["ticket"]

    def store(self, ticket, hash=HASH, withdraw=True):
        without_warning(self.host.call("store", ticket=ticket, hash=hash, withdraw=withdraw))

    def save(self, password=NEW_PASSWORD, confirmed=True, **changes):
        """A new password for the entry, or with `key=None` for a new one."""
        request = self.request(password=password, confirmed=confirmed, **changes)
        saved = self.host.call("save", **request)
        return {**saved, "id": request["id"]} if saved["kind"] == "saved" else saved

    def settlement(self, saved, withdraw=True):
        proof = {"id": saved["id"], "ticket": saved["ticket"], "hash": NEW_HASH}
        return {**self.entry(saved["key"]), **proof, "withdraw": withdraw}

    def settle(self, saved, withdraw=True):
        without_warning(self.host.call("settle", **self.settlement(saved, withdraw)))

    def discard(self, saved):
        without_warning(self.host.call("discard", **self.entry(saved["key"])))

    def rename(self, username):
        self.host.call("rename", **self.entry(), id=self.id, username=username)

    def pending(self):
        return [entry for entry in self.list() if entry["pending"]]

    def key_of(self, username):
        """The key of this user's one real entry."""
        real = (entry for entry in self.list() if not entry["pending"])
        (key,) = (entry["key"] for entry in real if entry["username"] == username)
        return key

    def passwords(self):
        """Every password that the manager holds for the site."""
        return {password for _, password in self.rig.passwords(self.origin)}

    def sign_in(self, hash=HASH, **changes):
        """A use that the user confirms and the site accepts."""
        self.store(self.ticket(**changes), hash)
