"""Turns each failure into a plain message: JSON for programs, a page for people."""

import math

from flask import Flask, abort, current_app, jsonify, make_response, render_template, request
from itsdangerous import BadData, URLSafeSerializer
from limits.errors import StorageError
from sqlalchemy.exc import InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from werkzeug import Response
from werkzeug.exceptions import BadHost, HTTPException, RequestEntityTooLarge

from clipaha._internal.scheme.errors import ClipahaError, invalid_input
from clipaha_demo.csrf import StaleForm
from clipaha_demo.navigation import form_url, is_browser_post, see
from clipaha_demo.reports import report_refusal
from clipaha_demo.site import site
from clipaha_demo.throttle import Throttled

_JSON_BLUEPRINTS = ("api", "spake2plus")


def init_app(app: Flask) -> None:
    app.before_request(_require_utf8_query)
    app.add_url_rule("/error", "error", _show_error)
    app.register_error_handler(HTTPException, _http_error)
    # Our error page builds links, which takes a usable Host header.
    app.register_error_handler(BadHost, lambda error: ("The Host header is malformed.", 400))
    app.register_error_handler(StaleForm, _stale_form)
    app.register_error_handler(RequestEntityTooLarge, _too_large)
    app.register_error_handler(ClipahaError, lambda error: _answer(400, "Bad request", str(error)))
    app.register_error_handler(Throttled, _throttled)
    for outage in (StorageError, InterfaceError, OperationalError, PoolTimeout):
        app.register_error_handler(outage, _unavailable)


def _require_utf8_query() -> None:
    """Otherwise `request.args` would raise in whichever view reads it."""
    try:
        request.query_string.decode()
    except UnicodeDecodeError:
        raise invalid_input("query", "is not UTF-8") from None


def _answer(status: int, title: str, message: str) -> Response:
    if request.blueprint in _JSON_BLUEPRINTS:
        return make_response(jsonify(error=message), status)
    if status < 500:
        report_refusal()
    if is_browser_post():
        # The cookie cannot carry this: it may be blocked, or withheld from a forged request.
        return see("error", about=_serializer().dumps([status, title, message, form_url()]))
    return _page(status, title, message)


def _show_error() -> Response:
    try:
        return _page(*_serializer().loads(request.args.get("about", "")))
    except BadData:
        abort(404)


def _serializer() -> URLSafeSerializer:
    """Signs the message, so that no link can put its own words on this site."""
    return URLSafeSerializer(site.key.derive("error"))


def _page(status: int, title: str, message: str, form: str | None = None) -> Response:
    page = render_template("error.html", title=title, message=message, form=form)
    return make_response(page, status)


def _http_error(error: HTTPException) -> Response:
    response = _answer(error.code or 500, error.name.capitalize(), error.description or "")
    response.headers.extend(item for item in error.get_headers() if item[0] != "Content-Type")
    return response


def _stale_form(error: StaleForm) -> Response:
    # Werkzeug reads a body that it cannot decode as an empty form, which then has no token.
    if request.content_length and not request.form:
        return _answer(400, "Bad request", "The request body is not a form in UTF-8.")
    message = "The form's csrf_token is missing or out of date. Allow cookies, and open it again."
    return _answer(400, "This form has expired", message)


def _too_large(error: RequestEntityTooLarge) -> Response:
    message = f"The request body is longer than {request.max_content_length} bytes."
    return _answer(413, "Too much data", message)


def _throttled(error: Throttled) -> Response:
    message = f"Too many attempts. Try again in {math.ceil(error.seconds / 60)} min."
    if error.action == "code":
        message = (
            "Your password has been given with too many wrong codes. If that was not you, someone "
            "else has it: sign in with a recovery code and change it. Codes from your app work "
            f"again in {math.ceil(error.seconds / 3600)} h."
        )
    response = _answer(429, "Please wait", message)
    response.headers["Retry-After"] = str(error.seconds)
    return response


def _unavailable(error: Exception) -> Response:
    current_app.logger.error("Storage is unavailable: %s", error)
    return _answer(503, "Unavailable", "The site cannot reach its storage. Try again in a minute.")
