import re
from types import SimpleNamespace

import pytest
from demo_site import HASH, LEGACY, NEW_HASH, WRONG_HASH
from flask import Flask, render_template_string, request
from flask_wtf import FlaskForm
from manual import code_block
from werkzeug.datastructures import MultiDict
from wtforms import Form
from wtforms.validators import DataRequired, InputRequired, Length, ValidationError

from clipaha import ClipahaError, make_record
from clipaha._internal.server import old_formats
from clipaha.flask import Clipaha, ClipahaField, UsernameField, extension
from clipaha.testing import stand_in

LOW, MEDIUM = make_record(HASH, "low"), make_record(NEW_HASH, "medium")
PBKDF2 = LEGACY["records"][0]["record"]
PASSWORD = LEGACY["password"]


class Login(Form):
    password = ClipahaField(validators=[DataRequired()])


class Register(Form):
    username = UsernameField()
    password = ClipahaField(validators=[InputRequired(), Length(min=12)], new=True)


def make_app(**options):
    app = Flask(__name__)
    app.secret_key = "test"
    Clipaha(app, **{"id": "example.com", **options})
    app.add_url_rule("/form", "form", lambda: render_template_string("{{ clipaha.attributes() }}"))
    app.add_url_rule("/plain", "plain", lambda: render_template_string("{{ clipaha.result() }}"))
    return app


@pytest.mark.parametrize(
    ("options", "path", "isolated"),
    [({}, "/form", True), ({}, "/plain", False), ({"isolate": False}, "/form", False)],
)
def test_only_pages_with_a_form_are_isolated(options, path, isolated):
    headers = make_app(**options).test_client().get(path).headers
    sent = [headers.get(f"Cross-Origin-{name}-Policy") for name in ("Opener", "Embedder")]
    assert sent == (["same-origin", "require-corp"] if isolated else [None, None])


def test_the_script_and_its_parts_are_served_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr(extension, "_STATIC", tmp_path)
    for name in ("clipaha.js", "clipaha-noble.js", "other.js"):
        (tmp_path / name).write_text(name)
    client = make_app(url_prefix="/assets").test_client()
    for name in ("clipaha.js", "clipaha-noble.js"):
        with client.get(f"/assets/{name}") as response:
            assert (response.text, response.mimetype) == (name, "text/javascript")
            assert response.headers["Cross-Origin-Embedder-Policy"] == "require-corp"
    for path in ("other.js", "clipaha-%2f..%2fother.js", "clipaha-%00.js"):
        assert client.get(f"/assets/{path}").status_code == 404


@pytest.mark.parametrize(
    ("old", "stored"), [(NEW_HASH, make_record(HASH, "medium")), (HASH, MEDIUM)]
)
def test_the_guides_password_change_needs_the_old_password(old, stored):
    names = {"FlaskForm": FlaskForm, "ClipahaField": ClipahaField}
    exec(code_block("sites.md", "class ChangeForm"), names)
    app, user = make_app(), SimpleNamespace(password_hash=MEDIUM)
    app.config["WTF_CSRF_ENABLED"] = False
    with app.test_request_context(method="POST", data={"old": old, "new": HASH}):
        names["change_password"](user)
    assert user.password_hash == stored


def test_the_attributes_are_escaped():
    app = make_app(id='a.test/"><b>', level="high", text="exact", previous_levels=["low", "medium"])
    assert app.test_client().get("/form").text == (
        'data-clipaha="a.test/&#34;&gt;&lt;b&gt;" data-clipaha-level="high" '
        'data-clipaha-previous-levels="low medium" data-clipaha-text="exact"'
    )


@pytest.mark.parametrize(
    ("field", "options"),
    [
        ("id", {"id": ""}),
        ("level", {"level": "highest"}),
        ("text", {"text": "loose"}),
        ("previous_levels", {"previous_levels": ["medium"]}),
        ("previous_levels", {"previous_levels": "low"}),
        ("legacy", {"legacy": "yes"}),
        ("spake2plus_endpoint", {"spake2plus_endpoint": "x", "legacy": True}),
    ],
)
def test_bad_options_are_named(field, options):
    with pytest.raises(ClipahaError) as raised:
        make_app(**options)
    assert raised.value.field == field


def test_a_password_input_never_has_a_name_or_a_value():
    with make_app().test_request_context():
        form = Register(MultiDict({"password": HASH, "password_plaintext": "a marker"}))
        form.validate()
        markup = f"{form.password(name='p', value='v', class_='wide')}{form.password.repeat()}"
    first, second = re.findall('<input [^>]*type="password"[^>]*>', markup)
    assert not re.search(" (name|value)=", first + second)
    assert 'class="wide" data-clipaha-name="password"' in first
    assert 'minlength="12"' in first
    assert "data-clipaha" not in second


@pytest.mark.parametrize(
    ("options", "plaintext", "passes"),
    [
        ({}, "twelve chars", True),
        ({}, "eleven char", False),
        ({}, "", True),
        ({"check_passwords": False}, "short", True),
    ],
)
def test_a_sites_own_validators_see_the_password_and_data_never_holds_it(
    options, plaintext, passes
):
    user = SimpleNamespace()
    with make_app(**options).test_request_context():
        sent = {"username": " ANN", "password": NEW_HASH, "password_plaintext": plaintext}
        form = Register(MultiDict(sent))
        assert form.validate() == passes
    form.populate_obj(user)
    assert vars(user) == {"username": "ann", "password": MEDIUM if passes else None}


@pytest.mark.parametrize(
    ("stored", "sent", "kept"),
    [
        (MEDIUM, {}, MEDIUM),
        (MEDIUM, {"password": WRONG_HASH, "password_low": NEW_HASH}, None),
        (LOW, {"password_low": HASH}, MEDIUM),
        (LOW, {"password_low": WRONG_HASH}, None),
        (LOW, {"password": HASH}, None),
        (make_record(HASH, "high"), {"password": HASH, "password_high": HASH}, None),
        (PBKDF2, {"password_plaintext": PASSWORD}, MEDIUM),
        (PBKDF2, {"password_plaintext": PASSWORD.strip()}, None),
        (PBKDF2, {}, None),
        # The decoy's own password must open no other account.
        (LOW, {"password_plaintext": PASSWORD}, None),
        (None, {"password_plaintext": PASSWORD}, None),
        (None, {"password": "0" * 64}, None),
        ("", {}, None),
        ("clipaha1$medium$", {}, None),
    ],
)
def test_verify_returns_the_record_to_keep(stored, sent, kept):
    with make_app(previous_levels=["low"], legacy=PBKDF2).test_request_context():
        form = Login(MultiDict({"password": NEW_HASH, **sent}))
        assert form.validate()
        assert form.password.verify(stored) == kept


@pytest.mark.parametrize(
    ("decoy", "samples", "used"),
    [
        ("mine:decoy", ["oauth", PBKDF2], "mine:decoy"),
        (None, ["oauth", PBKDF2], PBKDF2),
        (None, [MEDIUM, "mine:ann"], "mine:ann"),
        ("mine:decoy", [MEDIUM], None),
    ],
)
def test_the_sites_own_decoy_comes_before_the_samples(decoy, samples, used):
    app = make_app(legacy=lambda *_: False, decoy=decoy)
    app.extensions["clipaha"].sample_loader(lambda: samples)
    with app.test_request_context():
        assert app.extensions["clipaha"].window().legacy_decoy == used


def check_password(form, field):
    if not field.verify(MEDIUM):
        raise ValidationError("Wrong password.")


class CheckedInline(Login):
    validate_password = check_password


class CheckedInTheList(Form):
    password = ClipahaField(validators=[InputRequired(), Length(8, 40), check_password])


@pytest.mark.parametrize("form_class", [CheckedInline, CheckedInTheList])
@pytest.mark.parametrize(("hash", "errors"), [(NEW_HASH, []), (WRONG_HASH, ["Wrong password."])])
def test_a_site_that_checks_the_password_in_a_validator_stays_shut(form_class, hash, errors):
    with make_app().test_request_context():
        form = form_class(MultiDict({"password": hash}))
        assert (form.validate(), form.password.errors) == (not errors, errors)


def test_verify_fails_closed_without_validation_or_a_window():
    with make_app().test_request_context():
        form = Login(MultiDict({"password": NEW_HASH, "password_plaintext": PASSWORD}))
        assert form.password.verify(MEDIUM) is None
        assert form.validate()
        assert form.password.verify(PBKDF2) is None


@pytest.mark.parametrize("stored", [None, MEDIUM, PBKDF2])
def test_in_a_window_every_login_pays_for_one_legacy_check(monkeypatch, stored):
    checked = []
    monkeypatch.setattr(old_formats, "verify", lambda record, _: bool(checked.append(record)))
    with make_app(legacy=True).test_request_context():
        form = Login(MultiDict({"password": NEW_HASH, "password_plaintext": "x"}))
        form.validate()
        form.password.verify(stored)
    assert [bool(old_formats.identify(record)) for record in checked] == [True]


def test_a_page_from_before_a_change_of_level_stores_nothing():
    with make_app().test_request_context():
        form = Register(MultiDict({"username": "ann", "password": HASH, "password_level": "low"}))
        assert not form.validate()
    assert "Reload the page" in form.password.errors[0]
    assert form.password.data is None


def test_the_frame_is_isolated_and_the_site_may_frame_it():
    with make_app().test_client().get("/clipaha-frame.html") as response:
        assert response.mimetype == "text/html"
        assert response.headers["Document-Isolation-Policy"] == "isolate-and-credentialless"
        assert response.headers["X-Frame-Options"] == "SAMEORIGIN"


def own_format(record, password):
    return record == f"mine:{password}"


@pytest.mark.parametrize("samples", [None, ["!", MEDIUM, "mine:other"]])
def test_a_legacy_function_is_used_with_and_without_wtforms(samples):
    app = make_app(legacy=own_format)
    clipaha = app.extensions["clipaha"]
    if samples:
        clipaha.sample_loader(lambda: samples)
    with app.test_request_context():
        fields, moved = stand_in(clipaha.site, "ann", "pw", "password")
        form = Login(MultiDict(fields))
        assert form.validate()
        assert 'data-clipaha-plaintext="password_plaintext"' in form.password()
        for record, kept in [("mine:pw", moved), ("mine:other", None), (None, None)]:
            assert form.password.verify(record) == clipaha.check(fields, record, "password") == kept


@pytest.mark.parametrize(
    ("sent", "status", "answer"),
    [
        ({}, 200, f"ann {MEDIUM}"),
        ({"username": "\0"}, 400, "Sorry: The username holds a control character."),
        ({"hash": "x"}, 400, "Sorry: The hash must be 64 hex digits."),
        ({"hash_plaintext": "x"}, 400, "Sorry: The password is too short."),
    ],
)
def test_without_wtforms_a_bad_field_is_a_400_with_its_cause(sent, status, answer):
    app = make_app()
    clipaha = app.extensions["clipaha"]
    app.register_error_handler(400, lambda error: (f"Sorry: {error.description}", 400))

    @app.post("/register")
    def register():
        return f"{clipaha.username(request.form['username'])} {clipaha.new_record(request.form)}"

    response = app.test_client().post(
        "/register", data={"username": "Ann", "hash": NEW_HASH, **sent}
    )
    assert (response.status_code, response.text[: len(answer)]) == (status, answer)


def test_advice_follows_only_a_post():
    app = make_app(legacy=True)
    for method, advice in [("GET", ""), ("POST", "If you have not signed in since")]:
        with app.test_request_context(method=method, data={"hash": HASH}):
            assert app.extensions["clipaha"].advice()[:31] == advice


def test_a_login_with_no_plaintext_loads_no_samples():
    app = make_app()
    app.extensions["clipaha"].sample_loader(lambda: pytest.fail("It ran a query."))
    with app.test_request_context():
        form = Login(MultiDict({"password": NEW_HASH}))
        assert form.validate()
        assert form.password.verify(MEDIUM) == MEDIUM
