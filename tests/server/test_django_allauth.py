"""django-allauth, added to the project by the manual's lines, with its own templates."""

import re
from html import unescape
from types import ModuleType, SimpleNamespace
from unittest import mock

import pyotp
import pytest
from django.conf import settings
from django.contrib.auth import get_user_model
from django.contrib.auth.hashers import MD5PasswordHasher, make_password
from django.core import mail
from django.core.management import call_command
from django.test import modify_settings, override_settings
from django.urls import include, path
from django_project import (
    LOGIN,
    NEW,
    OLD,
    QUESTION,
    Visitor,
    add,
    check_ids,
    clipaha_settings,
    credential,
    kinds,
    mailed_link,
    opted_in,
    posted_by,
    project,  # noqa: F401
    record,
    result,
    server_hashes,  # noqa: F401
    signed_in,
    signs_in,
)
from manual import code_block

SIGNUP, EMAIL, HOME = "/accounts/signup/", "/accounts/email/", "/accounts/2fa/"
ADDRESS, OTHER = "ann@example.com", "ann@example.org"
ADD = {"email": OTHER, "action_add": ""}
ADDRESS_ONLY = override_settings(
    ACCOUNT_LOGIN_METHODS={"email"},
    ACCOUNT_SIGNUP_FIELDS=["email*", "password1*", "password2*"],
    ACCOUNT_CHANGE_EMAIL=True,
)


@pytest.fixture(scope="module", autouse=True)
def allauth(project):
    # The admin would keep allauth's models after this module has ended.
    left_out = ("clipaha.django", "django.contrib.admin")
    others = [app for app in settings.INSTALLED_APPS if app not in left_out]
    own = ["allauth", "allauth.account", "allauth.mfa", "django.contrib.humanize"]
    listed = {"INSTALLED_APPS": [*others, *own]}
    exec(code_block("django.md", '"clipaha.django.allauth",'), listed)
    urls = ModuleType("urls")
    vars(urls).update(urlpatterns=[], path=path, include=include)
    with (
        override_settings(
            MIDDLEWARE=[*settings.MIDDLEWARE, "allauth.account.middleware.AccountMiddleware"],
            AUTHENTICATION_BACKENDS=[
                "django.contrib.auth.backends.ModelBackend",
                "allauth.account.auth_backends.AuthenticationBackend",
            ],
            ACCOUNT_LOGIN_METHODS={"username", "email"},
            ACCOUNT_SIGNUP_FIELDS=["username*", "email*", "password1*", "password2*"],
            LOGIN_REDIRECT_URL=HOME,
        ),
        override_settings(INSTALLED_APPS=listed["INSTALLED_APPS"], ROOT_URLCONF=urls),
    ):
        exec(code_block("django.md", "clipaha.django.allauth.urls"), vars(urls))
        call_command("migrate", verbosity=0)
        yield


def member(stored=None, name="ann", address=ADDRESS, **columns):
    user = add(name, stored or record(name, OLD, address), email=address, **columns)
    user.emailaddress_set.create(email=address, verified=True, primary=True)
    return user


def confirm(visitor=None):
    return (visitor or Visitor()).send(mailed_link(), {})


def goes_straight_in(name, password=OLD):
    visitor = Visitor()
    return visitor.sign_in(name, password) and visitor.path == HOME


def test_the_manuals_project_passes_every_check():
    assert check_ids(databases=["default"]) == []


class OwnRules:
    def clean_password(self, password, user=None):
        return password


@pytest.mark.parametrize(
    ("changes", "id"),
    [
        ({"ACCOUNT_LOGIN_METHODS": {"phone"}}, "E009"),
        ({"ACCOUNT_ADAPTER": f"{__name__}.OwnRules"}, "E011"),
        ({"ROOT_URLCONF": "allauth.urls"}, "E006"),
    ],
)
def test_what_cannot_be_served_is_named(changes, id):
    with override_settings(**changes):
        assert check_ids(tags=["clipaha"]) == [id]


@pytest.mark.parametrize(
    ("change", "id"),
    [({"remove": "clipaha.django.allauth"}, "E002"), ({"append": "allauth.headless"}, "E010")],
)
def test_a_wrong_list_of_apps_is_named(change, id):
    with modify_settings(INSTALLED_APPS=change):
        assert id in check_ids(tags=["clipaha"])


@pytest.mark.parametrize(
    ("methods", "names"),
    [({"username"}, ["ANN"]), ({"email"}, [ADDRESS]), ({"username", "email"}, ["ann", ADDRESS])],
)
def test_a_new_user_signs_in_by_each_method(methods, names, server_hashes):
    with override_settings(ACCOUNT_LOGIN_METHODS=methods):
        visitor = Visitor()
        page = visitor.submit(SIGNUP, None, OLD, username="Ann", email="Ann@example.com")
        assert (result(page), visitor.path, kinds()) == (["accepted"], HOME, {"Ann": "clipaha2"})
        confirm()
        assert all(goes_straight_in(name) for name in names)
        assert not signs_in(names[0], NEW)
    assert server_hashes == []


@override_settings(ACCOUNT_EMAIL_VERIFICATION="mandatory")
def test_a_sign_up_does_not_show_whether_the_address_has_an_account():
    member()
    answers = []
    for name, address in (("bob", ADDRESS), ("cai", OTHER)):
        visitor = Visitor()
        page = visitor.submit(SIGNUP, None, NEW, username=name, email=address)
        answers.append((visitor.path, result(page), sorted(visitor.cookies)))
    assert answers[0] == answers[1]
    confirm()
    assert goes_straight_in(OTHER, NEW)


@ADDRESS_ONLY
def test_an_account_with_only_an_address_changes_it():
    visitor = Visitor()
    visitor.submit(SIGNUP, None, OLD, email=ADDRESS)
    assert visitor.path == HOME
    confirm()
    assert f"sign in as {OTHER}" in visitor.send(EMAIL, ADD).text
    assert (result(visitor.submit(None, NEW)), len(mail.outbox)) == (["rejected"], 1)
    assert result(visitor.submit(None, OLD)) == ["accepted"]
    assert goes_straight_in(ADDRESS)
    assert "tied to its former name" not in confirm().text
    assert (goes_straight_in(OTHER), signs_in(ADDRESS), visitor.is_signed_in) == (1, 0, 1)


@ADDRESS_ONLY
def test_an_address_that_replaces_the_last_covered_one_says_that_a_reset_is_needed():
    ann = member(record(ADDRESS))
    ann.emailaddress_set.create(email=OTHER)
    signed_in(ann).send(EMAIL, {"email": OTHER, "action_send": ""})
    assert "until the password is reset" in confirm().text


@override_settings(
    ACCOUNT_EMAIL_VERIFICATION_BY_CODE_ENABLED=True, ACCOUNT_EMAIL_VERIFICATION="mandatory"
)
def test_an_address_confirmed_by_a_code_is_covered_before():
    visitor = signed_in(member())
    visitor.send(EMAIL, ADD)
    visitor.submit(None, OLD)
    code = re.search(r"^[A-Z0-9-]{6,}$", mail.outbox[-1].body, re.MULTILINE)[0]
    visitor.send(visitor.path, {"code": code})
    assert all(goes_straight_in(name) for name in ("ann", ADDRESS, OTHER))


def test_a_fifth_name_is_never_asked_about():
    ann = member(record("ann", OLD, ADDRESS, "b@example.com", "c@example.com"))
    for address in ("b@example.com", "c@example.com"):
        ann.emailaddress_set.create(email=address, verified=True)
    assert "Confirm your password" not in signed_in(ann).send(EMAIL, ADD).text
    assert (ann.emailaddress_set.count(), goes_straight_in("c@example.com")) == (4, True)


def test_a_name_added_by_others_is_asked_about_and_may_be_declined():
    member().emailaddress_set.create(email=OTHER, verified=True)
    visitor = Visitor()
    assert (visitor.sign_in(), visitor.path) == (True, QUESTION)
    assert f"Until then, sign in as ann, {ADDRESS}." in visitor.page.text
    assert f'href="{HOME}">Not now' in visitor.page.text
    assert not signs_in(OTHER)
    visitor.submit(None, OLD)
    assert (visitor.path, goes_straight_in(OTHER), goes_straight_in("ann")) == (HOME, True, True)


@pytest.mark.parametrize(("page", "new"), [("password/change/", NEW), ("reauthenticate/", None)])
def test_a_signed_in_user_proves_her_password_by_any_name_that_is_covered(page, new):
    visitor = signed_in(member(record(ADDRESS)))
    assert result(visitor.submit(f"/accounts/{page}", OLD, new)) == ["accepted"]
    renamed = signed_in(member(record("former"), "bob", OTHER))
    assert "Reset it to sign in" in renamed.submit(f"/accounts/{page}", OLD, new).text


def test_guesses_at_the_question_are_limited():
    visitor = signed_in(member(record()))
    for _ in range(5):
        assert "not your password" in visitor.submit(QUESTION, NEW).text
    assert "Too many" in visitor.submit(QUESTION, OLD).text


def test_an_existing_user_moves_by_the_question_and_then_costs_no_old_hash():
    member(make_password(OLD))
    member(make_password(OLD), "bob", "bob@example.com")
    visitor = Visitor()
    assert (visitor.sign_in(ADDRESS), result(visitor.page)) == (True, ["accepted, unmoved"])
    assert result(visitor.submit(None, OLD)) == ["accepted"]
    with mock.patch.object(MD5PasswordHasher, "encode", side_effect=AssertionError):
        assert (goes_straight_in("ann"), goes_straight_in(ADDRESS)) == (True, True)


@override_settings(ACCOUNT_RATE_LIMITS=False)
def test_every_failed_login_costs_one_old_hash():
    for name, stored in (("moved", None), ("old", make_password(OLD)), ("none", "!")):
        member(stored, name, f"{name}@example.com")
    for name in ("unknown", "moved", "old", "none"):
        for typed in (name, f"{name}@example.com"):
            for sent in (credential(NEW, typed), credential(NEW, typed, new=True), NEW):
                with mock.patch.object(MD5PasswordHasher, "encode", return_value="") as run:
                    page = Visitor().send(LOGIN, {"login": typed, "password": sent})
                assert (run.call_count, result(page)) == (1, ["rejected"])


@override_settings(ACCOUNT_LOGIN_METHODS={"username"})
def test_a_move_waits_for_the_second_factor():
    from allauth.mfa.totp.internal.auth import TOTP

    secret = pyotp.random_base32()
    TOTP.activate(member(make_password(OLD)), secret)
    visitor = Visitor()
    visitor.submit(LOGIN, OLD, login="ann")
    assert (visitor.path, kinds()) == ("/accounts/2fa/authenticate/", {"ann": "md5"})
    with override_settings(MFA_TOTP_TOLERANCE=1):
        page = visitor.send(visitor.path, {"code": pyotp.TOTP(secret).now()})
    assert (result(page), kinds()) == (["accepted"], {"ann": "clipaha2"})
    assert visitor.is_signed_in


def test_a_change_and_a_reset_cover_every_name():
    visitor = signed_in(member())
    assert result(visitor.submit("/accounts/password/change/", NEW, NEW)) == ["rejected"]
    assert result(visitor.submit(None, OLD, NEW)) == ["accepted"]
    assert (goes_straight_in("ann", NEW), goes_straight_in(ADDRESS, NEW)) == (True, True)
    Visitor().send("/accounts/password/reset/", {"email": ADDRESS})
    link = mailed_link()
    assert result(Visitor().submit(link, None, NEW)) == ["accepted"]
    assert ("Bad Token" in Visitor().open(link).text, visitor.is_signed_in) == (True, False)
    assert (goes_straight_in("ann", NEW), goes_straight_in(ADDRESS, NEW)) == (True, True)


@override_settings(ACCOUNT_PASSWORD_MIN_LENGTH=15, AUTH_PASSWORD_VALIDATORS=[])
def test_a_user_without_a_password_sets_one():
    visitor = signed_in(member("!"))
    page = visitor.open("/accounts/password/set/")
    assert "15" in [each.get("minlength") for each in opted_in(page)[1]]
    assert "at least 15" in visitor.submit(None, password1="short", password2="short").text
    assert result(visitor.submit(None, None, NEW)) == ["accepted"]
    assert (goes_straight_in("ann", NEW), goes_straight_in(ADDRESS, NEW)) == (True, True)


@override_settings(ACCOUNT_REAUTHENTICATION_REQUIRED=True)
def test_reauthentication_resumes_the_request_and_keeps_no_credential():
    ann = member()
    visitor = signed_in(ann)
    visitor.send(EMAIL, ADD)
    visitor.submit(None, OLD)
    assert visitor.path == "/accounts/reauthenticate/"
    assert "clipaha2" not in str(dict(visitor.session))
    assert result(visitor.submit(None, NEW)) == ["rejected"]
    assert result(visitor.submit(None, OLD)) == ["accepted"]
    assert (ann.emailaddress_set.count(), goes_straight_in(OTHER)) == (2, True)


@ADDRESS_ONLY
def test_staff_keep_their_username_for_the_admin():
    member(record(ADDRESS))
    get_user_model().objects.update(is_staff=True)
    visitor = Visitor()
    assert (visitor.sign_in(ADDRESS), "sign in as ann." in visitor.page.text) == (True, True)


def test_a_visitor_whose_script_failed_is_told_so():
    text = unescape(Visitor().submit(LOGIN, login="ann").text)
    assert ("script did not run" in text, "required." in text) == (True, False)


def by_ajax(visitor, address, password=None, new=None, /, **typed):
    """Fetches a form as a site's script would, fills it in, and posts it the same way."""
    headers = {"X-Requested-With": "XMLHttpRequest"}
    shown = SimpleNamespace(text=visitor.get(address, headers=headers).json()["html"])
    _, data = posted_by(shown, password, new, typed)
    answer = visitor.post(address, data, headers=headers).json()
    return (
        visitor.open(answer["location"])
        if "location" in answer
        else SimpleNamespace(text=answer["html"])
    )


def test_a_form_that_is_fetched_by_ajax_opts_in_and_is_reported():
    member()
    visitor = Visitor()
    assert result(by_ajax(visitor, LOGIN, NEW, login="ann")) == ["rejected"]
    assert result(by_ajax(visitor, LOGIN, OLD, login="ann")) == ["accepted"]
    assert result(by_ajax(visitor, "/accounts/password/change/", OLD, NEW)) == ["accepted"]
    assert (signs_in("ann", NEW), signs_in(ADDRESS, NEW)) == (True, True)


def test_a_login_by_ajax_leads_to_the_question_that_completes_a_move():
    member(make_password(OLD))
    visitor = Visitor()
    assert result(by_ajax(visitor, LOGIN, OLD, login="ann")) == ["accepted, unmoved"]
    assert visitor.path == QUESTION


def test_a_plain_text_that_is_posted_by_ajax_is_refused_with_its_cause():
    member()
    with clipaha_settings():
        answer = Visitor().post(
            LOGIN, {"login": "ann", "password": OLD}, HTTP_ACCEPT="application/json"
        )
    assert "script did not run" in answer.json()["form"]["errors"][0]


def test_the_projects_own_adapter_still_serves(monkeypatch):
    from allauth.account.adapter import DefaultAccountAdapter

    class Own(DefaultAccountAdapter):
        def ajax_response(self, request, response, **rest):
            return super().ajax_response(request, response, **rest | {"data": "own"})

    monkeypatch.setitem(globals(), "Own", Own)
    with override_settings(ACCOUNT_ADAPTER=f"{__name__}.Own"):
        answer = Visitor().get(LOGIN, HTTP_ACCEPT="application/json").json()
    assert (answer["data"], 'data-clipaha-format="credential"' in answer["html"]) == ("own", True)
