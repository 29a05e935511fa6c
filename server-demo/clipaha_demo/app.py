"""Wires the Flask application together."""

from flask import Flask
from werkzeug.middleware.proxy_fix import ProxyFix

from clipaha.flask import Clipaha
from clipaha_demo import csrf, errors, headers, known_browsers, levels, moving, repeats
from clipaha_demo.navigation import is_browser_post
from clipaha_demo.request_headers import sifted
from clipaha_demo.site import DemoSite
from clipaha_demo.storage import sessions
from clipaha_demo.views import (
    account,
    address,
    login,
    machines,
    mailbox,
    names,
    password,
    register,
    spake2plus,
    totp,
)

#: Room for two credentials and three names at their limits, all percent-encoded.
MAX_REQUEST_BYTES = 64 * 1024


def create_app(site: DemoSite) -> Flask:
    app = Flask(__name__)
    add_login(app, site, name_label="E-mail address")
    for view in (account, address, levels, machines, password, register):
        app.register_blueprint(view.blueprint)
    app.register_blueprint(machines.api)
    app.route("/login/extension", endpoint="login.without_script", methods=["GET", "POST"])(
        login.without_script
    )
    if site.mailbox:
        app.register_blueprint(mailbox.blueprint)
    return app


def add_login(app: Flask, site: DemoSite, *, name_label: str) -> None:
    """Adds what the gate has too: sessions, error pages, signing in and one-time codes."""
    app.extensions["site"] = site
    settings = site.settings
    cookie = app.name.removesuffix(".app")
    app.config.update(
        SECRET_KEY=site.key.derive("cookie"),
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        # With this prefix, browsers let no subdomain or plain-HTTP page plant the cookie.
        SESSION_COOKIE_NAME=f"__Host-{cookie}" if settings.https else cookie,
        SESSION_COOKIE_SECURE=settings.https,
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=sessions.LIFETIME_SECONDS,
        # A slow reply to another tab would otherwise put back the cookie from before a login.
        SESSION_REFRESH_EACH_REQUEST=False,
        WTF_I18N_ENABLED=False,
        NAME_LABEL=name_label,
    )
    app.jinja_env.globals.update(site=site, is_browser_post=is_browser_post)
    if settings.proxies:
        # The scheme comes from --url. A proxy that does not set its header passes on the client's.
        behind_proxies = ProxyFix(app.wsgi_app, x_for=settings.proxies, x_proto=0)
        app.wsgi_app = behind_proxies  # type: ignore[method-assign]
    app.wsgi_app = sifted(app.wsgi_app)  # type: ignore[method-assign,assignment]

    errors.init_app(app)
    csrf.init_app(app)
    app.after_request(headers.secure)
    app.after_request(known_browsers.remember)

    clipaha = Clipaha(
        app,
        id=site.identity.id,
        level=site.identity.level,
        check_passwords=settings.check_passwords,
        isolate=settings.isolate,
    )
    if site.identity.proof == "spake2plus":
        spake2plus.init_app(app, clipaha, site.key)
    else:
        clipaha.sample_loader(moving.records_to_expect)

    for view in (login, names, repeats, totp):
        app.register_blueprint(view.blueprint)
