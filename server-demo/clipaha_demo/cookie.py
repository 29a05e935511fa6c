"""Flask's signed cookie, in Flask's format, without the work that Flask repeats for each one."""

import json
from typing import Any

from flask import Flask
from flask.sessions import SecureCookieSessionInterface
from itsdangerous import Signer, URLSafeTimedSerializer
from itsdangerous.encoding import base64_encode

# Setting zlib up costs more than signing, and gains nothing on the random tokens of a short cookie.
_COMPRESSED_PAST_BYTES = 512
_to_json = json.JSONEncoder(separators=(",", ":")).encode


class _Serializer(URLSafeTimedSerializer):
    def dump_payload(self, obj: Any) -> bytes:
        """The site keeps only JSON's own types in the cookie, which need none of Flask's tags."""
        text = _to_json(obj).encode()
        if len(text) > _COMPRESSED_PAST_BYTES:
            return super().dump_payload(obj)
        return base64_encode(text)


class SessionCookie(SecureCookieSessionInterface):
    def __init__(self, secret_key: str) -> None:
        digest = self.digest_method
        key = Signer(secret_key, self.salt, ".", self.key_derivation, digest).derive_key()
        already_derived = {"key_derivation": "none", "digest_method": digest}
        self._serializer = _Serializer(key, None, self.serializer, signer_kwargs=already_derived)

    def get_signing_serializer(self, app: Flask) -> URLSafeTimedSerializer:
        return self._serializer
