"""Serves the page script, writes the markup, and isolates the pages that hash."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

from flask import (
    Blueprint,
    Flask,
    Response,
    current_app,
    g,
    request,
    send_from_directory,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from werkzeug.exceptions import BadRequest
from wtforms.widgets import html_params

from clipaha._internal.scheme.errors import ClipahaError, invalid_input
from clipaha._internal.scheme.hashing import DEFAULT_LEVEL, levels_below
from clipaha._internal.server.old_formats import DEFAULT_DECOY, LegacyCheck, identify
from clipaha._internal.server.records import is_legacy, record_level
from clipaha._internal.server.site import Fields, Site
from clipaha.page_files import FRAME_HEADERS, PAGE_FILES, SCRIPT_HEADERS

_STATIC = PAGE_FILES
_RESULT_KEY = "clipaha_result"

SampleLoader = Callable[[], Iterable[str]]


class BadFields(ClipahaError):
    """A `ClipahaError` that is answered with a 400 and its message, unless the view catches it."""


@dataclass(frozen=True)
class Window:
    """What a login must send besides the hash, while some users have yet to move."""

    previous_levels: tuple[str, ...]
    #: A typical legacy record; None once the plaintext is no longer wanted.
    legacy_decoy: str | None


class Clipaha:
    """The Flask extension. Templates see it as `clipaha`.

    Args:
        app: The application, or a blueprint that it will register.
        id, level, text, previous_levels, legacy, decoy: As for `clipaha.Site`.
        check_passwords: False keeps new passwords from the server, and so skips their validators.
        isolate: False sends no COOP and COEP, which leaves the page one thread.
        spake2plus_endpoint: The name of the site's SPAKE2+ view; forms then send no hash.
        url_prefix: Where the script is served.

    Raises `ClipahaError`, naming the argument at fault.
    """

    def __init__(
        self,
        app: Flask | Blueprint | None = None,
        *,
        id: str,
        level: str = DEFAULT_LEVEL,
        text: str = "standard",
        previous_levels: Iterable[str] = (),
        legacy: bool | str | LegacyCheck = False,
        decoy: str | None = None,
        check_passwords: bool = True,
        isolate: bool = True,
        spake2plus_endpoint: str | None = None,
        url_prefix: str = "",
    ) -> None:
        self._site = site = Site(id, level, text, previous_levels, legacy, decoy)
        if spake2plus_endpoint and (site.previous_levels or site.legacy):
            raise invalid_input("spake2plus_endpoint", "excludes previous_levels and legacy")
        self.id, self.level, self.text = site.id, site.level, site.text
        self.check_passwords = check_passwords and not spake2plus_endpoint
        self.spake2plus_endpoint = spake2plus_endpoint
        self._decoy = decoy
        self._isolate = isolate
        self._url_prefix = url_prefix
        self._load_samples: SampleLoader | None = None
        if isinstance(app, Blueprint):
            app.record_once(lambda state: self.init_app(cast(Flask, state.app)))
        elif app is not None:
            self.init_app(app)

    def init_app(self, app: Flask) -> None:
        scripts = Blueprint("clipaha", __name__, url_prefix=self._url_prefix)
        scripts.add_url_rule("/clipaha.js", "script", _send_script)
        scripts.add_url_rule("/clipaha-<part>.js", "part", _send_script)
        scripts.add_url_rule("/clipaha-frame.html", "frame", _send_frame)
        app.register_blueprint(scripts)
        app.register_error_handler(BadFields, _answer_bad_fields)
        app.extensions["clipaha"] = self
        app.jinja_env.globals["clipaha"] = self
        if self._isolate:
            app.after_request(_isolate_hashing_pages)

    def sample_loader(self, load: SampleLoader) -> SampleLoader:
        """Registers a function that returns one stored record of each kind still in use.

        It replaces `previous_levels` and `legacy`, so that forms stop sending an old hash or the
        plaintext as soon as the last user has moved. It runs at most once per request.
        """
        self._load_samples = load
        return load

    @property
    def site(self) -> Site:
        """The `Site` for this request, which differs between requests only by `sample_loader`."""
        if self._load_samples is None or self.spake2plus_endpoint:
            return self._site
        if "clipaha_site" not in g:
            g.clipaha_site = self._site_from_samples(list(self._load_samples()))
        site: Site = g.clipaha_site
        return site

    def _site_from_samples(self, records: list[str]) -> Site:
        in_use = set(map(record_level, records))
        levels = [level for level in levels_below(self.level) if level in in_use]
        check = self._site.legacy_check
        unmoved = [record for record in records if is_legacy(record, check)]
        if not unmoved:
            return Site(self.id, self.level, self.text, levels)
        decoy = self._decoy or next(filter(identify, unmoved), unmoved[0])
        return Site(self.id, self.level, self.text, levels, check or True, decoy)

    def site_to_check(self, fields: Fields, name: str) -> Site:
        """Only a plaintext's check depends on the samples, so other logins do not load them."""
        has_plaintext = hasattr(fields, "get") and fields.get(f"{name}_plaintext")
        return self.site if has_plaintext else self._site

    def window(self) -> Window:
        site = self.site
        return Window(site.previous_levels, (site.decoy or DEFAULT_DECOY) if site.legacy else None)

    def username(self, name: object) -> str:
        """`Site.username`, whose error is also a 400."""
        with _as_bad_request():
            return self._site.username(name)

    def new_record(self, fields: Fields, name: str = "hash") -> str:
        """`Site.new_record`, whose error is also a 400."""
        with _as_bad_request():
            return self._site.new_record(fields, name)

    def check(self, fields: Fields, record: str | None, name: str = "hash") -> str | None:
        """`Site.check`."""
        return self.site_to_check(fields, name).check(fields, record, name)

    def advice(self, name: str = "hash") -> str:
        """`Site.advice` for the login that this request posted, or nothing if it posted none."""
        if request.method != "POST" or self.spake2plus_endpoint:
            return ""
        return self.site.advice(request.form, name)

    def attributes(self) -> Markup:
        """Returns the attributes that opt a form in: `<form {{ clipaha.attributes() }}>`."""
        g.clipaha_page = True
        attributes = self.site.attributes()
        if self.spake2plus_endpoint:
            attributes["data-clipaha-proof"] = "spake2plus"
            attributes["data-clipaha-endpoint"] = url_for(self.spake2plus_endpoint)
        return Markup(html_params(**attributes))

    def password_input(self, name: str = "hash", *, new: bool = False, **attributes: Any) -> Markup:
        """Returns the input for a current or a `new` password, with any further attributes.

        It has no `name`, so that a page whose script fails to load sends no password.
        """
        ours = self.site.input_attributes(name, new=new)
        if new and self.check_passwords:
            ours["data-clipaha-plaintext"] = f"{name}_plaintext"
        level = html_params(type="hidden", name=f"{name}_level", value=self.level)
        return password_tag({"id": name, **ours, **attributes}, new=new) + Markup(
            f"<input {level}>"
        )

    def script(self) -> Markup:
        """Returns the script tag, for each page with a form."""
        g.clipaha_page = True
        return Markup('<script src="{}" defer></script>').format(url_for("clipaha.script"))

    def report(self, accepted: bool) -> None:
        """Has the next page tell the browser extension how a login or password change ended."""
        session[_RESULT_KEY] = "accepted" if accepted else "rejected"

    def result(self) -> Markup:
        """Returns the meta tag for the last `report`, once. It belongs in every page's head."""
        if _RESULT_KEY not in session:
            return Markup()
        return Markup('<meta name="clipaha-result" content="{}">').format(session.pop(_RESULT_KEY))


def current_clipaha() -> Clipaha:
    clipaha: Clipaha | None = current_app.extensions.get("clipaha")
    if clipaha is None:
        raise RuntimeError("Set up Clipaha(app, id=...) before using its fields.")
    return clipaha


def password_tag(attributes: dict[str, Any], *, new: bool) -> Markup:
    """Returns an `<input>` that has neither a name nor a value, whatever `attributes` say."""
    autocomplete = "new-password" if new else "current-password"
    fixed = {"type": "password", "name": False, "value": False, "autocomplete": autocomplete}
    return Markup(f"<input {html_params(**{'required': True, **attributes, **fixed})}>")


@contextmanager
def _as_bad_request() -> Iterator[None]:
    try:
        yield
    except ClipahaError as error:
        raise BadFields(error.code, str(error), error.field) from None


def _answer_bad_fields(error: BadFields) -> ResponseReturnValue:
    return current_app.handle_http_exception(BadRequest(str(error)))


def _send_script(part: str | None = None) -> Response:
    response = send_from_directory(_STATIC, f"clipaha-{part}.js" if part else "clipaha.js")
    response.headers.update(SCRIPT_HEADERS)
    return response


def _send_frame() -> Response:
    response = send_from_directory(_STATIC, "clipaha-frame.html")
    response.headers.update(FRAME_HEADERS)
    return response


def _isolate_hashing_pages(response: Response) -> Response:
    """Threads need shared memory, which browsers grant only under these two headers."""
    if g.get("clipaha_page"):
        response.headers.setdefault("Cross-Origin-Opener-Policy", "same-origin")
        response.headers.setdefault("Cross-Origin-Embedder-Policy", "require-corp")
    return response
