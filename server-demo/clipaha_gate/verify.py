"""`/verify`, which the proxy asks about every request to a protected origin.

The proxy lets the request through on a 200, and otherwise hands our answer to the client. So this
also answers at `CALLBACK` on each of those origins, and can set cookies there. A login goes:

1. No pass: the origin gets a cookie with a secret, and the browser goes to the gate's /enter with
   a signed errand that holds the secret's digest.
2. Once signed in, it comes back to `CALLBACK` with a one-time code for that errand.
3. If the origin and the secret are the errand's, it gets a pass, and goes where it was going.
"""

import logging
import secrets
from urllib.parse import parse_qs, quote

from itsdangerous import URLSafeSerializer
from sqlalchemy.exc import SQLAlchemyError
from werkzeug import Request, Response
from werkzeug.datastructures import Headers

from clipaha_demo.site import DemoSite
from clipaha_demo.storage import machine_tokens, sessions
from clipaha_demo.storage.database import commit_without_flush
from clipaha_demo.storage.tables import digest
from clipaha_gate import passes
from clipaha_gate.origins import Origin, Protection
from clipaha_gate.passes import Errand

CALLBACK = "/.clipaha/enter"
_HEADERS = ("X-Forwarded-Proto", "X-Forwarded-Host", "X-Forwarded-Uri")
_NO_COOKIE = (
    "The gate's cookie did not come back. "
    "Allow cookies, or have the proxy pass on the headers Cookie and Set-Cookie."
)

_log = logging.getLogger(__name__)


def errand_signer(site: DemoSite) -> URLSafeSerializer:
    return URLSafeSerializer(site.key.derive("errand"))


class Verifier:
    """Plain WSGI beside the gate's pages: it reads no session, form or query of the request's."""

    def __init__(self, site: DemoSite, protection: Protection) -> None:
        self._site = site
        self._protection = protection

    def answer(self, request: Request) -> Response:
        if missing := [name for name in _HEADERS if not request.headers.get(name)]:
            return _say(403, f"The proxy did not send the gate {' or '.join(missing)}.")
        scheme, host, path = (request.headers[name] for name in _HEADERS)
        origin = Origin.parse(f"{scheme}://{host}")
        if origin is None or origin not in self._protection.origins:
            named = f"The proxy's X-Forwarded-Proto and X-Forwarded-Host name {scheme}://{host}"
            return _say(403, f"{named}, which is not among the gate's --protect.")
        if not path.startswith("/"):
            return _say(403, "The proxy's X-Forwarded-Uri must be a path with its query.")
        try:
            return self._decide(request, origin, path)
        except SQLAlchemyError as error:
            _log.error("Storage is unavailable: %s", error)
            return _say(503, "The gate cannot reach its storage. Try again in a minute.")

    def _decide(self, request: Request, origin: Origin, path: str) -> Response:
        # Only a navigation asks for HTML by name.
        is_browser = "text/html" in request.headers.get("Accept", "")
        route, _, query = path.partition("?")
        if route == CALLBACK:
            return self._finish(request, origin, query) if is_browser else _unauthorized()
        username = self._identify(request, origin)
        if username is None:
            return self._begin(request, origin, path) if is_browser else _unauthorized()
        if not self._protection.admits(origin, username):
            gate = self._protection.gate
            return _say(403, f"{username} is not admitted to {origin}. Change accounts at {gate}/")
        # WSGI takes a header's bytes as Latin-1 text.
        return _say(200, "", {"Remote-User": username.encode().decode("latin-1")})

    def _identify(self, request: Request, origin: Origin) -> str | None:
        """An `Authorization` that is no token for this origin is the application's business."""
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        cookie = request.cookies.get(_cookie_name(origin, "pass"))
        with self._site.db.connect() as db:
            is_bearer = scheme.lower() == "bearer"
            if is_bearer and (owner := machine_tokens.find_owner(db, token.strip(), str(origin))):
                return owner.username
            return passes.holder(db, cookie, origin, self._site.now()) if cookie else None

    def _begin(self, request: Request, origin: Origin, path: str) -> Response:
        secret = request.cookies.get(_cookie_name(origin, "browser")) or secrets.token_urlsafe(32)
        # Only bytes that no URL may hold are escaped, so the address stays the very same.
        path = quote(path, safe=bytes(range(0x21, 0x7F)), encoding="latin-1")
        errand = errand_signer(self._site).dumps(Errand(str(origin), path, digest(secret)))
        response = _redirect(f"{self._protection.gate}/enter?errand={errand}")
        return _with_cookie(response, origin, "browser", secret)

    def _finish(self, request: Request, origin: Origin, query: str) -> Response:
        (code, *_) = parse_qs(query).get("code", [""])
        if not code:
            return _say(403, "The proxy's X-Forwarded-Uri lacks the query.")
        secret = request.cookies.get(_cookie_name(origin, "browser"))
        with self._site.db.begin() as db:
            commit_without_flush(db)
            session, errand = passes.use_code(db, code, self._site.now()) or ("", None)
            if errand is None or errand.origin != str(origin):
                return _say(403, f"This sign-in is used or has expired. Open {origin}/ again.")
            if secret is None:
                return _say(403, f"{_NO_COOKIE} Then open {origin}/ again.")
            onward = _redirect(errand.origin + errand.path)
            # Another tab may have replaced the secret. This one then starts again, with no pass.
            if errand.browser != digest(secret):
                return onward
            return _with_cookie(onward, origin, "pass", passes.issue_pass(db, session, origin))


def _cookie_name(origin: Origin, kind: str) -> str:
    """With the prefix, no subdomain can plant it. With the port, no neighbour overwrites it."""
    return f"{'__Host-' if origin.is_https else ''}clipaha_{kind}_{origin.port}"


def _with_cookie(response: Response, origin: Origin, kind: str, value: str) -> Response:
    name, lifetime = _cookie_name(origin, kind), sessions.LIFETIME_SECONDS
    response.set_cookie(
        name, value, lifetime, secure=origin.is_https, httponly=True, samesite="Lax"
    )
    return response


class _Answer(Response):
    def get_wsgi_headers(self, environ: object) -> Headers:
        """Werkzeug would respell `Location`, which must be the very address asked for."""
        return self.headers


def _say(status: int, text: str, headers: dict[str, str] | None = None) -> Response:
    always = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return _Answer(text and f"{text}\n", status, {**always, **(headers or {})})


def _redirect(url: str) -> Response:
    return _say(303, "", {"Location": url})


def _unauthorized() -> Response:
    message = "Sign in with a browser, or send a token from the gate as Authorization: Bearer."
    return _say(401, message, {"WWW-Authenticate": "Bearer"})
