"""A thin layer over `Site`, which also writes the markup and carries a report to the next page."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar, cast

from flask import (
    Blueprint,
    Flask,
    Response,
    current_app,
    has_request_context,
    request,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from werkzeug.exceptions import BadRequest

from clipaha._internal.flask import script_routes
from clipaha._internal.flask.markup import html_attributes, input_tag, password_tag
from clipaha._internal.scheme.errors import ClipahaError
from clipaha._internal.scheme.hashing import DEFAULT_LEVEL, levels_below
from clipaha._internal.server.legacy_check import is_legacy
from clipaha._internal.server.old_formats import LegacyCheck
from clipaha._internal.server.records import Stored, record_level, stored_text
from clipaha._internal.server.site import Names, Posted, Site

_REPORT_KEY = "clipaha_result"
_REPORTS = {
    "accepted": {"content": "accepted"},
    "accepted, not moved": {"content": "accepted", "data-moved": "false"},
    "rejected": {"content": "rejected"},
}

SampleLoader = Callable[[], Iterable[Stored]]
_Record = TypeVar("_Record", str, str | None)


@dataclass
class _RequestState:
    site: Site | None = None
    #: Whether a record that this request returned has moved; None if it returned none.
    moved: bool | None = None
    has_form: bool = False
    #: The helper that wrote the script's tag, so that the other one writes no second.
    script_writer: str | None = None


class Clipaha:
    """The Flask extension. Templates see it as `clipaha`.

    Args:
        app: The application, or a blueprint that it will register.
        id, level, text, previous_levels, legacy, decoy, typed_names: As for `clipaha.Site`.
        check_passwords: True has a new password's plaintext sent, and runs its validators on it.
            False skips the validators that the page cannot carry out. Left out, they are an error.
        isolate: Send COOP and COEP with the pages that hash, which gives every browser all cores.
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
        legacy: bool | LegacyCheck = False,
        decoy: str | None = None,
        typed_names: bool = False,
        check_passwords: bool | None = None,
        isolate: bool = False,
        url_prefix: str = "",
    ) -> None:
        self._site = site = Site(
            id,
            level,
            text,
            previous_levels,
            legacy,
            decoy,
            typed_names=typed_names,
            check_passwords=bool(check_passwords),
        )
        self.id, self.level, self.text = site.id, site.level, site.text
        self.typed_names, self.check_passwords = typed_names, check_passwords
        self._isolate = isolate
        self._url_prefix = url_prefix
        self._load_site: Callable[[], Site] | None = None
        if isinstance(app, Blueprint):
            app.record_once(lambda state: self.init_app(cast(Flask, state.app)))
        elif app is not None:
            self.init_app(app)

    def init_app(self, app: Flask) -> None:
        app.register_blueprint(script_routes.blueprint, url_prefix=self._url_prefix)
        # A handler of the site's own wins, whether it is registered before this or after.
        app.error_handler_spec[None][None].setdefault(ClipahaError, _answer_bad_fields)
        app.extensions["clipaha"] = self
        app.jinja_env.globals["clipaha"] = self
        if self._isolate:
            app.after_request(_isolate_forms)

    @property
    def site(self) -> Site:
        """The `Site` that serves this request."""
        if self._load_site is None:
            return self._site
        state = _state()
        state.site = state.site or self._load_site()
        return state.site

    def _replace_site(self, load: Callable[[], Site]) -> None:
        """Has `load` give the `Site`, at most once per request."""
        if self._load_site is not None:
            raise RuntimeError("Clipaha takes either one sample_loader or Spake2Plus.")
        self._load_site = load

    def sample_loader(self, load: SampleLoader) -> SampleLoader:
        """Registers a function that returns one stored record of each kind still in use.

        It replaces `previous_levels` and `legacy`, so that forms stop sending an old hash or the
        plaintext as soon as the last user has moved. It runs at most once per request.
        """
        self._replace_site(lambda: self._site_for([*map(stored_text, filter(None, load()))]))
        return load

    def _site_for(self, samples: list[str]) -> Site:
        site, in_use = self._site, set(map(record_level, samples))
        old = next((each for each in samples if is_legacy(each, site._legacy_check)), None)
        return Site(
            site.id,
            site.level,
            site.text,
            [level for level in levels_below(site.level) if level in in_use],
            old is not None and (site._legacy_check or True),
            site.decoy or old,
            typed_names=site.typed_names,
            check_passwords=site.check_passwords,
        )

    def username(self, name: object) -> str:
        """`Site.username`. An error that the site does not catch is a 400 with its message."""
        return self._site.username(name)

    def new_record(self, fields: Posted, name: str = "hash", *, names: Names | None = None) -> str:
        """`Site.new_record`. An error that the site does not catch is a 400 with its message."""
        return self._noted(self.site.new_record(fields, name, names=names))

    def check(
        self, fields: Posted, record: Stored, name: str = "hash", *, names: Names | None = None
    ) -> str | None:
        """`Site.check`."""
        return self._noted(self.site.check(fields, record, name, names=names))

    def add_names(
        self, fields: Posted, record: Stored, name: str = "hash", *, names: Names
    ) -> str | None:
        """`Site.add_names`."""
        return self._noted(self.site.add_names(fields, record, name, names=names))

    def missing_names(self, record: Stored, names: Names) -> list[str]:
        """`Site.missing_names`."""
        return self.site.missing_names(record, names)

    def _noted(self, record: _Record) -> _Record:
        if record:
            state = _state()
            state.moved = state.moved or self.site.has_moved(record)
        return record

    def advice(self, name: str = "hash") -> str:
        """`Site.advice` for the login that this request posted, or nothing if it posted none."""
        return self.site.advice(_posted(), name) if request.method == "POST" else ""

    def refusal(self, wrong: str, name: str = "hash") -> str:
        """Returns what to show after a failed check: `wrong`, unless there was nothing to check."""
        fault = self.site.fault(_posted(), name)
        return str(fault) if fault else f"{wrong} {self.advice(name)}".strip()

    def report(self, accepted: bool, *, moved: bool | None = None) -> None:
        """Has the next page tell the browser how a login or a password change ended.

        After `moved`, that browser's next login sends no plaintext and no previous level. Pass it
        if the password was checked in an earlier request, as before a second factor.
        """
        has_moved = _state().moved is not False if moved is None else moved
        kind = "accepted" if has_moved else "accepted, not moved"
        session[_REPORT_KEY] = kind if accepted else "rejected"

    def attributes(self) -> Markup:
        """Returns the attributes that opt a form in: `<form {{ clipaha.attributes() }}>`."""
        _state().has_form = True
        return html_attributes(self.site.attributes())

    def password_input(
        self, name: str = "hash", *, new: bool = False, **keywords: object
    ) -> Markup:
        """Returns the input for a current or a `new` password, with any further attributes.

        It has no `name`, so that a page whose script fails to load sends no password.
        """
        ours = self.site.input_attributes(name, new=new)
        return password_tag({"id": name, **ours, **keywords}, new=new)

    def repeat_input(self, **keywords: object) -> Markup:
        """Returns a second input for a new password. The page compares it, and never sends it."""
        return password_tag(keywords, new=True)

    def name_inputs(self, names: Names) -> Markup:
        """Returns hidden inputs for a known account's names. The first is the form's username."""
        username, *aliases = filter(None, names)
        inputs = [{"autocomplete": "username", "value": username}]
        if marker := self._alias_attributes():
            inputs += [{**marker, "value": alias} for alias in aliases]
        return Markup().join(input_tag({"hidden": True, **each}) for each in inputs)

    def _alias_attributes(self) -> dict[str, str]:
        """Returns what marks an input as a further name. Only a credential can carry one."""
        return {"data-clipaha-alias": ""} if "data-clipaha-format" in self.site.attributes() else {}

    def script(self) -> Markup:
        """Returns the script's tag, for each page with a form."""
        _state().has_form = True
        return _script_tag("script")

    def result(self) -> Markup:
        """Returns the meta tag for the last `report`, once. It belongs in every page's head.

        An accepted login brings the script too, which notes in the browser that the user has moved.
        """
        if session.get(_REPORT_KEY) not in _REPORTS:
            return Markup()
        report = _REPORTS[session.pop(_REPORT_KEY)]
        tag = Markup('<meta name="clipaha-result" {}>').format(html_attributes(report))
        return tag + _script_tag("result") if report["content"] == "accepted" else tag


def current_clipaha() -> Clipaha:
    """Returns the extension of the current application."""
    clipaha: Clipaha | None = current_app.extensions.get("clipaha")
    if clipaha is None:
        raise RuntimeError("Set up Clipaha(app, id=...) before using its fields.")
    return clipaha


def _state() -> _RequestState:
    # Not in `g`, which several requests share when a caller has pushed an application context.
    environ = request.environ if has_request_context() else {}
    return cast(_RequestState, environ.setdefault("clipaha.state", _RequestState()))


def _posted() -> Posted:
    try:
        return request.get_json(silent=True) if request.is_json else request.form
    except RecursionError:  # JSON that is nested too deeply.
        return None


def _script_tag(writer: str) -> Markup:
    state = _state()
    if state.script_writer not in (None, writer):
        return Markup()
    state.script_writer = writer
    return Markup('<script src="{}" defer></script>').format(url_for("clipaha.script"))


def _answer_bad_fields(error: ClipahaError) -> ResponseReturnValue:
    return current_app.handle_http_exception(BadRequest(str(error)))


def _isolate_forms(response: Response) -> Response:
    """Threads need shared memory, which every browser grants under these two headers."""
    if _state().has_form:
        response.headers.setdefault("Cross-Origin-Opener-Policy", "same-origin")
        response.headers.setdefault("Cross-Origin-Embedder-Policy", "require-corp")
    return response
