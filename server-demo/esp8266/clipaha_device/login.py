"""The login's routes. They alone decide which requests reach the app."""

import binascii
import os
from typing import TYPE_CHECKING

from micropython import const

from .accounts import check_code, find_verifier, store_verifier
from .guards import forgive, issue_nonce, spend_nonce, throttle
from .proof import verify
from .request import Refusal, Request, header
from .response import message, page, redirect, static, text
from .sessions import end_session, find_session, start_session, take_news

if TYPE_CHECKING:
    from .response import Response

_MAX_NAME = const(64)


def route(
    request: Request, values: dict[str, str], peer: bytes, now: int, end: int
) -> "Response | None":
    """Answers a request, or returns None for one of a signed-in user that is the app's to answer.

    `values` holds the id, the level and `home`, and is filled in for the page. A session that
    starts now lasts until `end`.
    """
    path, post = request.path, request.method == "POST"
    if path == "/nonce":
        return text(binascii.hexlify(issue_nonce(peer, now)).decode())
    if (path.endswith(".js") or path.endswith(".css")) and path[1:] + ".gz" in os.listdir("www"):
        return static(path[1:])

    cookie = header(request.head, "cookie") or ""
    session, username = find_session(cookie.encode(), peer, now)
    request.username = values["username"] = username
    if path in ("/login", "/password", "/register"):
        status = 200
        try:
            if post:
                return submit(request, values, peer, now, end)
        except Refusal as refusal:
            status, values["error"] = refusal.args[0], message(refusal.args[1])
        return page(path[1:] + ".html", values, status)
    if path == "/logout" and post:
        if username:
            end_session(session)
        return redirect_with_cookie("/", "; Max-Age=0")
    if not username:
        values["notice"] = message("ended") if cookie else ""
        return page("login.html", values, 200 if path == "/" else 401)
    if path == "/" != values["home"]:
        return redirect(values["home"])

    if news := take_news(session):
        values["result"] = "accepted"
        values["notice"] = message("changed") if news == 2 else ""
    return None


def submit(request: Request, values: dict[str, str], peer: bytes, now: int, end: int) -> "Response":
    """A registration, a login or a password change. Raises Refusal."""
    name = request.fields.get("username", "").encode()
    if not 0 < len(name) <= _MAX_NAME or min(name) < ord(" "):
        values["result"] = "rejected"
        raise Refusal(400, "username")
    values["username"] = name.decode()

    if request.path == "/register":
        verifier = hex_field(request, "hash", 32, 400)
        throttle(peer, b"", now)
        is_right, is_open = check_code(request.fields.get("code", "").strip().lower().encode())
        if not (is_right and is_open):
            # A used code reports nothing: this may be a reload of the registration that used it.
            values["result"] = "" if is_right else "rejected"
            raise Refusal(403, "code")
        forgive()
        store_verifier(name, verifier, True)
        values["notice"] = message("register")
        return page("login.html", values)

    nonce = hex_field(request, "nonce", 16, 401)
    # Spent first: a right proof that is turned away must be no use to a listener either.
    fresh = spend_nonce(nonce, peer, now)
    throttle(peer, name, now)
    current = hex_field(request, "hash", 32, 401)
    new = hex_field(request, "new_hash", 32, 400) if request.path == "/password" else b""
    if not fresh:
        raise Refusal(401, "nonce")
    new_verifier = verify(find_verifier(name), nonce, name, current, new)
    if new_verifier is None:
        values["result"] = "rejected"
        raise Refusal(401, "password")
    forgive()

    if new_verifier:
        store_verifier(name, new_verifier, False)
    cookie = binascii.hexlify(os.urandom(16))
    start_session(cookie, peer, name, end, bool(new_verifier))
    return redirect_with_cookie(values["home"], cookie.decode())


def redirect_with_cookie(path: str, value: str) -> "Response":
    return redirect(
        path, f"Set-Cookie: clipaha_device={value}; Path=/; HttpOnly; SameSite=Strict\r\n"
    )


def hex_field(request: Request, key: str, size: int, status: int) -> bytes:
    try:
        value = binascii.unhexlify(request.fields.get(key, "").strip())
        if len(value) == size:
            return value
    except ValueError:
        pass
    raise Refusal(status, "hash")
