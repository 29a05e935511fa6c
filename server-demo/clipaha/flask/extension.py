"""Serves the page script, writes the markup, and isolates the pages that hash."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from flask import Blueprint, Flask, Response, current_app, g, send_from_directory, session, url_for
from markupsafe import Markup
from wtforms.widgets import html_params

from clipaha.errors import invalid_input
from clipaha.legacy import DEFAULT_DECOY, identify
from clipaha.records import record_level
from clipaha.scheme import DEFAULT_LEVEL, check_level, levels_below
from clipaha.text import canonical_id, check_text_mode

_STATIC = Path(__file__).parent.parent / "static"
_RESULT_KEY = "clipaha_result"

SampleLoader = Callable[[], Iterable[str]]


@dataclass(frozen=True)
class Window:
    """What a login must send besides the hash, while some users have yet to move."""

    previous_levels: tuple[str, ...]
    #: A typical legacy record; None once the plaintext is no longer wanted.
    legacy_decoy: str | None


class Clipaha:
    """The Flask extension. Templates see it as `clipaha`.

    Args:
        id: Names the user database for life, such as `example.com`.
        level: The cost of the hash.
        text: `standard`, or `exact` for names and passwords to be hashed unchanged.
        previous_levels: Lower levels that some users are still at.
        legacy: Also ask for the plaintext at login, to move users from legacy records. Give a
            typical record in place of True, so that every login takes as long as that one's.
        check_passwords: False keeps new passwords from the server, and so skips their validators.
        isolate: False sends no COOP and COEP, which leaves the page one thread.
        spake2plus_endpoint: The name of the site's SPAKE2+ view; forms then send no hash.
        url_prefix: Where the script is served.

    Raises `ClipahaError`, naming the argument at fault.
    """

    def __init__(
        self,
        app: Flask | None = None,
        *,
        id: str,
        level: str = DEFAULT_LEVEL,
        text: str = "standard",
        previous_levels: Iterable[str] = (),
        legacy: bool | str = False,
        check_passwords: bool = True,
        isolate: bool = True,
        spake2plus_endpoint: str | None = None,
        url_prefix: str = "",
    ) -> None:
        self.id = canonical_id(id)
        self.level = check_level(level)
        self.text = check_text_mode(text)
        self.check_passwords = check_passwords and not spake2plus_endpoint
        self.spake2plus_endpoint = spake2plus_endpoint
        self._isolate = isolate
        self._url_prefix = url_prefix
        self._window = self._fixed_window(tuple(previous_levels), legacy)
        self._load_samples: SampleLoader | None = None
        if app is not None:
            self.init_app(app)

    def _fixed_window(self, levels: tuple[str, ...], legacy: bool | str) -> Window:
        if not set(levels) <= set(levels_below(self.level)):
            raise invalid_input("previous_levels", f"must be a list of levels below {self.level}")
        if isinstance(legacy, str) and not identify(legacy):
            raise invalid_input("legacy", "argument must be True, False or a legacy record")
        if self.spake2plus_endpoint and (levels or legacy):
            raise invalid_input("spake2plus_endpoint", "excludes previous_levels and legacy")
        return Window(levels, DEFAULT_DECOY if legacy is True else legacy or None)

    def init_app(self, app: Flask) -> None:
        scripts = Blueprint("clipaha", __name__, url_prefix=self._url_prefix)
        scripts.add_url_rule("/clipaha.js", "script", _send_script)
        scripts.add_url_rule("/clipaha-<part>.js", "part", _send_script)
        app.register_blueprint(scripts)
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

    def window(self) -> Window:
        if self._load_samples is None or self.spake2plus_endpoint:
            return self._window
        if "clipaha_window" not in g:
            records = list(self._load_samples())
            in_use = set(map(record_level, records))
            levels = tuple(level for level in levels_below(self.level) if level in in_use)
            g.clipaha_window = Window(levels, next(filter(identify, records), None))
        window: Window = g.clipaha_window
        return window

    def attributes(self) -> Markup:
        """Returns the attributes that opt a form in: `<form {{ clipaha.attributes() }}>`."""
        g.clipaha_page = True
        attributes = {"data-clipaha": self.id, "data-clipaha-level": self.level}
        if self.text != "standard":
            attributes["data-clipaha-text"] = self.text
        if levels := self.window().previous_levels:
            attributes["data-clipaha-previous-levels"] = " ".join(levels)
        if self.spake2plus_endpoint:
            attributes["data-clipaha-proof"] = "spake2plus"
            attributes["data-clipaha-endpoint"] = url_for(self.spake2plus_endpoint)
        return Markup(html_params(**attributes))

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


def _send_script(part: str | None = None) -> Response:
    name = f"clipaha-{part}.js" if part else "clipaha.js"
    response = send_from_directory(_STATIC, name, mimetype="text/javascript")
    # The script is also its own worker, and an isolated page starts only isolated workers.
    response.headers["Cross-Origin-Embedder-Policy"] = "require-corp"
    return response


def _isolate_hashing_pages(response: Response) -> Response:
    """Threads need shared memory, which browsers grant only under these two headers."""
    if g.get("clipaha_page"):
        response.headers.setdefault("Cross-Origin-Opener-Policy", "same-origin")
        response.headers.setdefault("Cross-Origin-Embedder-Policy", "require-corp")
    return response
