"""A site that asks for sign-ins through the host, as the extension would on its behalf."""

import secrets

HASH = "5a" * 32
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
        return self.host.call("list", origin=origin or self.origin)["entries"]

    def request(self, **changes):
        entry = {"manager": self.rig.name, "key": self.key, "origin": self.origin}
        return {**entry, "id": self.id, "text": "standard", "level": "medium", **changes}

    def get(self, **changes):
        return self.host.call("get", **self.request(**changes))

    def ticket(self, **changes):
        return self.get(confirmed=True, **changes)["ticket"]

    def store(self, ticket, hash=HASH):
        return self.host.call("store", ticket=ticket, hash=hash)

    def sign_in(self, hash=HASH, **changes):
        """A use that the user confirms and the site accepts."""
        self.store(self.ticket(**changes), hash)
