"""Bitwarden's real command line, signed in to the stand-in server and to nothing else."""

import json
import uuid
from contextlib import suppress

from bitwarden_stand_in import MASTER_PASSWORD, StandIn, decrypt, encrypt, now
from host_home import Refused

HIDDEN = 1
# What a server adds to an item, or a client to its request.
BOOKKEEPING = {"revisionDate", "lastKnownRevisionDate", "encryptedFor", "encryptedByKeyId", "key"}
BOOKKEEPING |= {"permissions"}


class BitwardenRig:
    name = "bitwarden"

    def __init__(self, home, seeded=(), features=()):
        self.home = home
        certificate, key = home.path / "certificate.pem", home.path / "key.pem"
        home.run(
            *["openssl", "req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj", "/CN=stand-in"],
            *["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key],
        )
        self.server = StandIn(certificate, key, features)
        home.env["NODE_EXTRA_CA_CERTS"] = str(certificate)
        # Written before bw first runs, so that it never knows another server.
        self.data = home.path / ".config/Bitwarden CLI/data.json"
        self.data.parent.mkdir(parents=True)
        self.forget_account()
        account = {"BW_CLIENTID": f"user.{uuid.uuid4()}", "BW_CLIENTSECRET": "secret"}
        home.run("env", *map("=".join, account.items()), "bw", "login", "--apikey")
        home.install("--manager=bitwarden")
        for origin, username in seeded:
            self.add(origin, username, "seeded")

    def forget_account(self):
        server = {"region": "Self-hosted", "urls": {"base": self.server.url}}
        values = {"stateVersion": 85, "global_environment_environment": server}
        self.data.write_text(json.dumps(values))

    def add(self, origin, username, password, match=0, **more):
        """The host lists it after its next sync: at an unlock, or when it reads any item."""

        def sealed(text):
            return encrypt(text.encode(), self._key_of(more))

        long_ago = "2020-01-02T03:04:05.000Z"
        login = {
            "username": sealed(username),
            "password": sealed(password),
            "passwordRevisionDate": long_ago,
            "totp": sealed("JBSWY3DPEHPK3PXP"),
            "uris": [{"uri": sealed(origin), "match": match}],
        }
        item = {
            "id": str(uuid.uuid4()),
            "type": 1,
            "name": sealed(origin),
            "notes": sealed("café \r\n"),
            "login": login,
            "fields": [{"name": sealed("PIN"), "value": sealed("1234"), "type": HIDDEN}],
            # As many as Bitwarden keeps, so that one more would push the oldest out.
            "passwordHistory": [
                {"password": sealed(f"old {n}"), "lastUsedDate": long_ago} for n in range(5)
            ],
            "favorite": True,
            "reprompt": 0,
            "edit": True,
            "viewPassword": True,
            "creationDate": now(),
        }
        return self.server.save({**item, **more})["id"]

    def set_password(self, key, password):
        item = self.server.ciphers[key]
        sealed = encrypt(password.encode(), self._key_of(item))
        self.server.save({**item, "login": {**item["login"], "password": sealed}})

    def _key_of(self, item):
        owners = self.server.organisation_key if item.get("organizationId") else self.server.key
        return decrypt(item["key"], owners) if item.get("key") else owners

    def passwords(self, origin):
        """The site's usernames and passwords, outside the bin."""
        items = (self.item(key) for key in list(self.server.ciphers))
        logins = (item["login"] for item in items if "deletedDate" not in item)
        ours = (login for login in logins if login["uris"][0]["uri"] == origin)
        return sorted([login["username"], login["password"]] for login in ours)

    def other_fields(self, key):
        """All but the password, its date and history, and the record."""
        item = self.snapshot(key)
        login = {**item["login"], "password": None, "passwordRevisionDate": None}
        return {**item, "login": login, "passwordHistory": None}

    def item(self, key):
        """The item on the server, decrypted, without what is empty."""
        item = self.server.ciphers[key]

        def opened(value):
            if isinstance(value, dict):
                names = value.keys() - BOOKKEEPING - {"uriChecksum"}
                return {name: opened(value[name]) for name in names if value[name]}
            if isinstance(value, list):
                return [opened(each) for each in value]
            if isinstance(value, str) and value.startswith("2."):
                return decrypt(value, self._key_of(item)).decode()
            return value

        return opened(item)

    def record(self, key):
        records = [
            field for field in self.item(key).get("fields", []) if "clipaha" in field["name"]
        ]
        assert all(field["type"] == HIDDEN for field in records)
        return records[-1]["value"] if records else None

    def snapshot(self, key):
        item = self.item(key)
        return {
            **item,
            "fields": [field for field in item["fields"] if "clipaha" not in field["name"]],
        }

    def lock(self, host):
        with suppress(Refused):
            host.call("unlock", manager=self.name, masterPassword="a wrong one locks it")

    def unlock(self, host):
        host.call("unlock", manager=self.name, masterPassword=MASTER_PASSWORD)

    def close(self):
        self.server.shutdown()
        self.server.server_close()
