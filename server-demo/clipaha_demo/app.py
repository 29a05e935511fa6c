"""Wires the Flask application together."""

from flask import Flask, request
from werkzeug.middleware.proxy_fix import ProxyFix

from clipaha.flask import Clipaha
from clipaha_demo import csrf, errors, headers, known_browsers, levels, repeats, visitor
from clipaha_demo.site import DemoSite, site
from clipaha_demo.storage import sessions, users
from clipaha_demo.views import (
    account,
    address,
    login,
    machines,
    mailbox,
    password,
    register,
    spake2plus,
    totp,
)

#: Room for two passwords of 4,096 bytes and a username of 1,024, all percent-encoded.
MAX_REQUEST_BYTES = 64 * 1024


def create_app(site: DemoSite) -> Flask:
    app = Flask(__name__)
    app.extensions["site"] = site
    settings = site.settings
    app.config.update(
        SECRET_KEY=site.key.derive("cookie"),
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        # With this prefix, browsers let no subdomain or plain-HTTP page plant the cookie.
        SESSION_COOKIE_NAME="__Host-clipaha_demo" if settings.https else "clipaha_demo",
        SESSION_COOKIE_SECURE=settings.https,
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=sessions.LIFETIME_SECONDS,
        # A slow reply to another tab would otherwise put back the cookie from before a login.
        SESSION_REFRESH_EACH_REQUEST=False,
        WTF_I18N_ENABLED=False,
    )
    app.jinja_env.globals["site"] = site
    if settings.proxies:
        # The scheme comes from --url. A proxy that does not set its header passes on the client's.
        behind_proxies = ProxyFix(app.wsgi_app, x_for=settings.proxies, x_proto=0)
        app.wsgi_app = behind_proxies  # type: ignore[method-assign]

    errors.init_app(app)
    csrf.init_app(app)
    app.after_request(headers.secure)
    app.after_request(known_browsers.remember)

    proves = site.identity.proof == "spake2plus"
    clipaha = Clipaha(
        app,
        id=site.identity.id,
        level=site.identity.level,
        check_passwords=settings.plaintext,
        isolate=settings.isolate,
        spake2plus_endpoint="spake2plus.exchange" if proves else None,
    )
    clipaha.sample_loader(_records_to_expect)

    for view in (account, address, levels, login, machines, password, register, repeats, totp):
        app.register_blueprint(view.blueprint)
    app.register_blueprint(machines.api)
    if proves:
        app.register_blueprint(spake2plus.blueprint)
    if site.mailbox:
        app.register_blueprint(mailbox.blueprint)
    return app


def _records_to_expect() -> list[str]:
    """Only a login can be anyone's. Other forms ask for no more than their own user needs."""
    if request.blueprint != "login":
        signed_in = visitor.current()
        return [signed_in.user.record] if signed_in else []
    with site.db.connect() as db:
        return users.sample_records(db, with_legacy=site.settings.plaintext)
