"""The WTForms fields, and the validators that the page carries out."""

import html
import json
import re
import subprocess
from io import BytesIO
from types import SimpleNamespace

import pytest
from flask_app import LEGACY, NO_SCRIPT, OLD_RECORD, PASSWORD, App
from flask_wtf import FlaskForm
from werkzeug.datastructures import MultiDict
from wtforms import Form
from wtforms.validators import (
    DataRequired,
    EqualTo,
    InputRequired,
    Length,
    Optional,
    Regexp,
    ValidationError,
)

from clipaha import ClipahaError
from clipaha.flask import ClipahaField, UsernameField

ADDRESS = "ann@example.com"
RECORD = App().post_of().record


class Login(Form):
    username = UsernameField()
    hash = ClipahaField(validators=[DataRequired()])


class Register(Form):
    username = UsernameField()
    email = UsernameField(validators=[Optional()], alias=True)
    hash = ClipahaField(validators=[InputRequired(), Length(min=12)], new=True)


@pytest.fixture
def open_app():
    contexts = []

    def open_one(**options):
        app = App(**options)
        contexts.append(app.test_request_context())
        contexts[-1].push()
        return app

    yield open_one
    for context in reversed(contexts):
        context.pop()


@pytest.fixture
def app(open_app):
    return open_app()


def posted(form_class, fields, **more):
    form = form_class(MultiDict({**fields, **more}))
    form.validate()
    return form


def new_password_form(*validators, **options):
    class NewPassword(Form):
        hash = ClipahaField(validators=validators, new=True, **options)

    return NewPassword


def attributes(markup):
    return {key: html.unescape(value) for key, value in re.findall(r'([\w-]+)="(.*?)"', markup)}


def test_a_password_input_never_has_a_name_or_a_value(open_app):
    app = open_app(check_passwords=True)
    field = posted(Register, app.post_of().fields).hash
    first, second = field(name="p", value="v", class_="wide"), field.repeat(name="p")
    assert not re.search(" (name|value)=", first + second)
    assert 'class="wide" data-clipaha-name="hash"' in first
    assert "data-clipaha" not in second
    assert PASSWORD not in f"{field.data} {field.raw_data}"


def test_an_alias_is_marked_and_is_not_the_username(app):
    form = Register()
    assert attributes(form.username())["autocomplete"] == "username"
    assert 'data-clipaha-alias=""' in form.email()
    assert not re.search("autocomplete|required", form.email())


@pytest.mark.parametrize(("typed_names", "stored"), [(False, "ann"), (True, " Ann")])
def test_registration_stores_a_record_for_each_name(open_app, typed_names, stored):
    app, user = open_app(typed_names=typed_names), SimpleNamespace()
    fields = app.post_of(aliases=[ADDRESS], new=True).fields
    posted(Register, fields, username=" Ann", email=ADDRESS).populate_obj(user)
    assert (user.username, user.email) == (stored, ADDRESS)
    for name in ("ann", ADDRESS):
        assert posted(Login, app.post_of(name).fields).hash.verify(user.hash) == user.hash


@pytest.mark.parametrize(
    ("sent", "fault"),
    [
        ({"email": " "}, None),
        ({"email": ADDRESS}, "made for another name"),
        ({"username": "bob"}, "made for another name"),
        ({"hash": ""}, NO_SCRIPT),
        (App(id="exmaple.com").post_of().fields, "another site's id"),
    ],
)
def test_no_record_is_made_that_would_lock_a_name_out(app, sent, fault):
    field = posted(Register, app.post_of().fields, **sent).hash
    assert (field.data is None) == bool(fault)
    assert [fault in error for error in field.errors] == [True] * bool(fault)


def test_a_form_without_names_is_held_to_the_accounts(app):
    field = posted(new_password_form(), app.post_of(aliases=[ADDRESS]).fields).hash
    assert app.clipaha.missing_names(field.new_record(["Ann"]), ["ann", ADDRESS]) == [ADDRESS]
    with pytest.raises(ClipahaError, match="another name"):
        field.new_record(["bob"])


def test_a_login_whose_script_failed_names_the_cause(app):
    [error] = posted(Login, {"username": "ann"}).hash.errors
    assert NO_SCRIPT in error


def test_an_upload_in_place_of_text_is_a_field_error():
    class Uploaded(FlaskForm, Register):
        pass

    files = {name: (BytesIO(b"x"), "x.txt") for name in ("username", "email", "hash")}
    with App().test_request_context(method="POST", data=files):
        form = Uploaded(meta={"csrf": False})
        assert (form.validate(), set(form.errors)) == (False, set(files))


def test_verify_moves_a_user_only_with_every_name(open_app):
    app, names = open_app(**LEGACY), ["ann", ADDRESS]
    login = posted(Login, app.post_of(new=False).fields).hash
    assert login.verify(OLD_RECORD, names=names) == OLD_RECORD
    assert login.verify(None) is None
    question = posted(Login, app.post_of(new=False, aliases=[ADDRESS]).fields).hash
    assert app.clipaha.missing_names(question.add_names(OLD_RECORD, names=names), names) == []


def test_a_form_that_was_not_validated_signs_nobody_in(app):
    form = Login(MultiDict(app.post_of().fields))
    assert form.hash.verify(RECORD) is None
    assert (form.validate(), form.hash.verify(RECORD)) == (True, RECORD)


def check_password(form, field):
    if not field.verify(RECORD):
        raise ValidationError("Wrong password.")


class CheckedInline(Login):
    validate_hash = check_password


class CheckedInTheList(Form):
    hash = ClipahaField(validators=[InputRequired(), Length(8, 40), check_password])


@pytest.mark.parametrize("form_class", [CheckedInline, CheckedInTheList])
@pytest.mark.parametrize(("password", "errors"), [(PASSWORD, []), ("x", ["Wrong password."])])
def test_a_site_that_checks_the_password_in_a_validator_stays_shut(
    app, form_class, password, errors
):
    assert posted(form_class, app.post_of(password=password).fields).hash.errors == errors


def no_spaces(form, field):
    if " " in field.data:
        raise ValidationError("No spaces.")


class InlineRule(new_password_form()):
    validate_hash = no_spaces


class OwnLength(Length):
    pass


@pytest.mark.parametrize(
    ("form_class", "name"),
    [
        (new_password_form(no_spaces), "no_spaces"),
        (InlineRule, "no_spaces"),
        (new_password_form(OwnLength(9)), "OwnLength"),
        (new_password_form(EqualTo("absent")), "EqualTo"),
        (new_password_form(Regexp(r"(.)\1")), "Regexp"),
        (new_password_form(Regexp(r"\bx")), "Regexp"),
        (new_password_form(Regexp("x", re.IGNORECASE)), "Regexp"),
        (new_password_form(Regexp("(?i:x)")), "Regexp"),
    ],
)
def test_a_validator_that_the_page_cannot_carry_out_makes_the_site_choose(app, form_class, name):
    for use in (form_class().hash, lambda: posted(form_class, app.post_of().fields)):
        with pytest.raises(RuntimeError, match=f"validator {name} .* check_passwords=True"):
            use()


@pytest.mark.parametrize("form_class", [new_password_form(no_spaces), InlineRule])
@pytest.mark.parametrize(("choice", "errors"), [(True, ["No spaces."]), (False, [])])
def test_the_sites_choice_runs_the_validator_or_skips_it(open_app, form_class, choice, errors):
    field = posted(form_class, open_app(check_passwords=choice).post_of().fields).hash
    assert (field.errors, field.data is None) == (errors, bool(errors))
    assert ("plaintext" in field()) == choice


def test_with_check_passwords_a_page_that_sent_no_plaintext_is_refused(open_app):
    open_app(check_passwords=True)
    [error] = posted(new_password_form(no_spaces), App().post_of().fields).hash.errors
    assert "HTTPS" in error


@pytest.mark.parametrize("choice", [None, True])
def test_a_second_field_may_be_equal_to_the_first(open_app, choice):
    class Twice(new_password_form()):
        again = ClipahaField(validators=[EqualTo("hash")], new=True)

    fields = open_app(check_passwords=choice).post_of().fields
    assert posted(Twice, fields, again=fields["hash"]).errors == {}


def test_length_becomes_rules_that_cut_no_password_short(app):
    shown = attributes(new_password_form(Length(12, 72))().hash(minlength=9))
    assert (shown["minlength"], "maxlength" in shown) == ("12", False)
    assert shown["title"] == "Field cannot be longer than 72 characters."
    assert attributes(new_password_form(Length(min=3))().hash())["minlength"] == "8"


RULES = [
    [Length(max=8)],
    [Regexp(r"^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[@$!%*?&])[A-Za-z\d@$!%*?&]{8,}$")],
    [Regexp(r".*[\W_]"), Regexp(r"(?!.*\s)"), Length(max=12)],
    [Regexp(r"[\w.()|/{}-]+\Z")],
    [Regexp(r"pass|[^P]+?\d{2}$")],
    [Regexp(r"(?x) \D* [^\d\s]{,3} $  # a comment")],
]
TYPED = ["Passw0rd!", "password", "päss_wörd", "two words", "a-b.c(d)", "x٣٣", "😀" * 8, "a\u2028b"]
AS_A_BROWSER = """const [patterns, typed] = JSON.parse(process.argv[1]);
const judge = (pattern) => typed.map((text) => new RegExp(`^(?:${pattern})$`, "v").test(text));
console.log(JSON.stringify(patterns.map(judge)));"""


def test_the_pages_pattern_takes_what_the_validators_take(app):
    def passes(validators, text):
        field = SimpleNamespace(data=text, gettext=str, ngettext=lambda *_: "")
        try:
            return all(validator(None, field) or True for validator in validators)
        except ValidationError:
            return False

    expected = [[passes(rules, text) for text in TYPED] for rules in RULES]
    patterns = [attributes(new_password_form(*rules)().hash())["pattern"] for rules in RULES]
    own = new_password_form(Length(max=8), render_kw={"pattern": "p.*|x.*"})
    patterns.append(attributes(own().hash())["pattern"])
    expected.append([text in ("password", "x٣٣") for text in TYPED])
    judged = subprocess.check_output(["node", "-e", AS_A_BROWSER, json.dumps([patterns, TYPED])])
    assert json.loads(judged) == expected
    assert all(set(verdicts) == {True, False} for verdicts in expected)
