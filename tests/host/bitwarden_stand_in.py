"""Just enough of a Bitwarden server for its real command line: one account, on loopback."""

import base64
import hashlib
import hmac
import json
import os
import ssl
import sys
import threading
import time
import uuid
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from Crypto.Cipher import AES, PKCS1_OAEP
from Crypto.PublicKey import RSA
from Crypto.Util.Padding import pad, unpad

EMAIL = "test@example.test"
MASTER_PASSWORD = "master pässword"
# With fewer, the command line would try to raise the number.
ITERATIONS = 600_000
USER = str(uuid.uuid4())
ALL_RIGHTS = {"delete": True, "restore": True}
ORGANISATION = str(uuid.uuid4())


def b64(data):
    return base64.b64encode(data).decode()


def encrypt(data, key):
    """Bitwarden's type 2: AES-256-CBC, then HMAC-SHA-256."""
    iv = os.urandom(16)
    ciphertext = AES.new(key[:32], AES.MODE_CBC, iv).encrypt(pad(data, 16))
    tag = hmac.digest(key[32:], iv + ciphertext, "sha256")
    return f"2.{b64(iv)}|{b64(ciphertext)}|{b64(tag)}"


def decrypt(text, key):
    iv, ciphertext, _ = map(base64.b64decode, text.removeprefix("2.").split("|"))
    return unpad(AES.new(key[:32], AES.MODE_CBC, iv).decrypt(ciphertext), 16)


def now():
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def access_token():
    claims = {"sub": USER, "email": EMAIL, "email_verified": True, "exp": time.time() + 86400}
    parts = (base64.urlsafe_b64encode(json.dumps(part).encode()) for part in ({}, claims, {}))
    return b".".join(parts).decode().replace("=", "")


class StandIn(ThreadingHTTPServer):
    def __init__(self, certificate, certificate_key, features=()):
        super().__init__(("127.0.0.1", 0), Handler)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, certificate_key)
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"https://127.0.0.1:{self.server_port}"
        self._features = dict.fromkeys(features, True)
        self.ciphers = {}
        self._revised = 1
        self.online = True
        self.before_edit = lambda: None

        self.key = os.urandom(64)
        master = hashlib.pbkdf2_hmac("sha256", MASTER_PASSWORD.encode(), EMAIL.encode(), ITERATIONS)
        halves = (hmac.digest(master, purpose + b"\1", "sha256") for purpose in (b"enc", b"mac"))
        self._wrapped_key = encrypt(self.key, b"".join(halves))
        pair = RSA.generate(2048)
        self._private_key = encrypt(pair.export_key("DER", pkcs=8), self.key)
        self._public_key = b64(pair.public_key().export_key("DER"))
        self.organisation_key = os.urandom(64)
        shared_key = "4." + b64(PKCS1_OAEP.new(pair).encrypt(self.organisation_key))
        member = {"status": 2, "type": 2, "enabled": True, "usePolicies": False, "permissions": {}}
        self._organisation = {"id": ORGANISATION, "name": "Firm", "key": shared_key, **member}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request, client_address):
        # A command line that has been ended hangs up in mid-answer.
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)

    def save(self, cipher):
        self.ciphers[cipher["id"]] = {**cipher, "revisionDate": now(), "organizationUseTotp": False}
        # Rounded up, so that a sync in the same millisecond does not count as having seen it.
        self._revised = int(time.time() * 1000) + 1
        return self.ciphers[cipher["id"]]

    def respond(self, method, path, body):
        """The status and the JSON of the answer."""
        pair = {"wrappedPrivateKey": self._private_key, "publicKey": self._public_key}
        keys = {
            "key": self._wrapped_key,
            "privateKey": self._private_key,
            "accountKeys": {"publicKeyEncryptionKeyPair": pair},
        }
        unlock = {
            "salt": EMAIL,
            "kdf": {"kdfType": 0, "iterations": ITERATIONS},
            "masterKeyEncryptedUserKey": self._wrapped_key,
        }
        decryption = {"hasMasterPassword": True, "masterPasswordUnlock": unlock}
        match method, path.strip("/").split("/"):
            case _ if not self.online:
                return 503, {}
            case "POST", ["identity", "connect", "token"]:
                token = {"access_token": access_token(), "token_type": "Bearer"}
                kdf = {"kdf": 0, "kdfIterations": ITERATIONS}
                return 200, {**token, **keys, **kdf, "userDecryptionOptions": decryption}
            case "GET", ["api", "config"]:
                config = {"version": "2026.9.0", "environment": {}}
                return 200, {**config, "featureStates": self._features}
            case "GET", ["api", "accounts", "revision-date"]:
                return 200, self._revised
            case "GET", ["api", "sync"]:
                profile = {"id": USER, "email": EMAIL, "securityStamp": "stamp", **keys}
                profile["organizations"] = [self._organisation]
                ciphers = list(self.ciphers.values())
                return 200, {"profile": profile, "ciphers": ciphers, "userDecryption": decryption}
            case "POST", ["api", "accounts", "key-management", "user-key-id"]:
                return 200, {}
            case "PUT", ["api", "ciphers", name]:
                return self._edit(name, json.loads(body))
            case "POST", ["api", "ciphers"]:
                rights = {"edit": True, "viewPassword": True, "permissions": ALL_RIGHTS}
                added = {"id": str(uuid.uuid4()), "creationDate": now(), "attachments": None}
                return 200, self.save({**json.loads(body), **rights, **added})
            case "PUT", ["api", "ciphers", name, "delete"]:
                self.save({**self.ciphers[name], "deletedDate": now()})
                return 200, {}
        return 404, {}

    def _edit(self, name, edited):
        self.before_edit()
        stored = self.ciphers[name]
        known = datetime.fromisoformat(edited["lastKnownRevisionDate"])
        if known != datetime.fromisoformat(stored["revisionDate"]):
            return 400, {"message": "The cipher you are updating is out of date."}
        kept = {field: stored[field] for field in ("id", "edit", "viewPassword", "creationDate")}
        return 200, self.save({**edited, **kept, "permissions": ALL_RIGHTS, "attachments": None})


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer = self.server.respond(self.command, self.path.partition("?")[0], body)
        data = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = respond

    def log_message(self, *_):
        pass
