"""Where a browser goes next.

A browser's POST is always answered by a redirect, so that Back and reload never send it again.
A program gets the status and the page at once.
"""

from contextlib import suppress
from urllib.parse import quote

from flask import current_app, request, url_for
from werkzeug import Response
from werkzeug.exceptions import HTTPException


def is_browser_post() -> bool:
    """Only a navigation asks for HTML by name. curl and `fetch` accept `*/*`."""
    return request.method == "POST" and "text/html" in request.headers.get("Accept", "")


def see(endpoint: str, **query: str) -> Response:
    return see_url(url_for(endpoint, **query))  # type: ignore[arg-type]


def see_url(url: str) -> Response:
    """No client shows a redirect's body, which would cost the server a second write."""
    return current_app.response_class(status=303, headers={"Location": url})


def form_url() -> str:
    """Returns the page that shows the form which is being posted."""
    rule = request.url_rule
    if rule is None or "GET" not in (rule.methods or ()):
        return url_for("account.account")
    return _with_query(url_for(rule.endpoint), request.query_string)


def url_after_login() -> str:
    """Returns `?next=` if it is one of this site's pages, and otherwise the account page.

    The address is built anew from the route, so no spelling of another site can get through.
    """
    wanted = request.args.get("next", "") if request.query_string else ""
    path, _, query = wanted.partition("?")
    if path.startswith("/"):
        routes = current_app.url_map.bind("")
        with suppress(HTTPException):
            endpoint, arguments = routes.match(path.removeprefix(request.script_root), "GET")
            return _with_query(url_for(endpoint, **arguments), query.encode())
    return url_for("account.account")


def _with_query(path: str, query: bytes) -> str:
    return f"{path}?{quote(query, safe='%&=+/:,')}" if query else path
