"""Tokens against forged forms, which stay good when another tab signs in or out.

A token is `USER.NONCE.SIGNATURE`, signed together with a secret in the browser's cookie. Whoever
planted that cookie has tokens for it, but none that names the victim as its user.
"""

import hashlib
import secrets

from flask import Flask, request
from itsdangerous import BadSignature, Signer

from clipaha_demo import visitor
from clipaha_demo.reports import is_from_this_site
from clipaha_demo.site import site

_SIGNED_OUT = "0"
#: These do the same whoever is signed in, so they take any token of this browser's.
_PUBLIC = {
    "login.code",
    "login.login",
    "login.without_script",
    "password.confirm_reset",
    "password.reset",
    "register.confirm",
    "register.register",
    "spake2plus.exchange",
}


class StaleForm(Exception):
    """The token is missing, or was made for another browser or account."""


def init_app(app: Flask) -> None:
    app.jinja_env.globals["csrf_token"] = _new_token
    app.before_request(_check)


def submitted_token() -> str:
    return (
        request.form.get("csrf_token")
        or request.headers.get("X-CSRFToken")
        or request.headers.get("X-CSRF-Token", "")
    )


def _new_token() -> str:
    """The nonce makes each form unique, which is how `repeats.py` recognises a second press."""
    signed_in = visitor.current()
    user = signed_in.user.id if signed_in else _SIGNED_OUT
    return _signer(visitor.browser()).sign(f"{user}.{secrets.token_hex(16)}").decode()


def _check() -> None:
    # No other site's page can send JSON to the API without a preflight.
    if request.method != "POST" or request.endpoint in (None, "api.login"):
        return
    token = submitted_token()
    if not is_from_this_site():
        raise StaleForm
    try:
        user = _signer(visitor.browser()).unsign(token).decode().partition(".")[0]
    except BadSignature:
        raise StaleForm from None
    if request.endpoint in _PUBLIC or (request.endpoint == "login.logout" and user != _SIGNED_OUT):
        return
    if (signed_in := visitor.current()) and user != str(signed_in.user.id):
        raise StaleForm


def _signer(browser: str) -> Signer:
    return Signer(site.key.derive("csrf"), browser, digest_method=hashlib.sha256)
