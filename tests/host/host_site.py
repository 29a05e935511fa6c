"""A site that asks for sign-ins through the host, as the extension would on its behalf."""

import secrets

import pytest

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

    def request(self, **changes):
        entry = {"manager": self.rig.name, "key": self.key, "origin": self.origin}
        return {**entry, "id": self.id, "text": "standard", "level": "medium", **changes}

    def get(self, **changes):
        return self.host.call("get", **self.request(**changes))

    def ticket(self, **changes):
        return self.get(confirmed=True, **changes)["ticket"]

    def store(self, ticket, hash=HASH):
        return self.host.call("store", ticket=ticket, hash=hash)

    def save(self, password=NEW_PASSWORD, confirmed=True, **changes):
        """A new password for the entry, or with `key=None` for a new one."""
        request = self.request(password=password, confirmed=confirmed, **changes)
        return self.host.call("save", **request)

    def settlement(self, saved, accepted):
        entry = {"manager": self.rig.name, "key": saved["key"], "origin": self.origin}
        return {**entry, "accepted": accepted, "ticket": saved["ticket"], "hash": NEW_HASH}

    def settle(self, saved, accepted):
        return self.host.call("settle", **self.settlement(saved, accepted))

    def passwords(self):
        """Every password that the manager holds for the site."""
        return {password for _, password in self.rig.passwords(self.origin)}

    def sign_in(self, hash=HASH, **changes):
        """A use that the user confirms and the site accepts."""
        self.store(self.ticket(**changes), hash)
