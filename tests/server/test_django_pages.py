"""Django's pages: its own forms, the admin's, DRF's, and those that a site wrote itself."""

import asyncio
import json
import logging
import re
from html import unescape
from pathlib import Path

import django
import pytest
from django import forms
from django.conf import settings
from django.contrib.auth import authenticate, get_user_model, login
from django.contrib.auth.hashers import make_password
from django.core import mail
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.core.management import call_command
from django.core.validators import RegexValidator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template import RequestContext, Template, TemplateSyntaxError
from django.test import AsyncClient, Client, modify_settings, override_settings
from django.utils import translation
from django.views.decorators.gzip import gzip_page
from django_project import (
    ANY_CASE,
    CHANGE,
    LOGIN,
    NEW,
    OLD,
    QUESTION,
    REGISTER,
    Visitor,
    add,
    check_ids,
    clipaha_settings,
    credential,
    kinds,
    mailed_link,
    more_urls,
    opted_in,
    project,  # noqa: F401
    record,
    result,
    rows,
    server_hashes,  # noqa: F401
    signed_in,
    signs_in,
)
from manual import code_block

import clipaha.django
from clipaha import Site
from clipaha.testing import stand_in

HAND_WRITTEN = """<form method="post">{% csrf_token %}<INPUT name=who>
<input type='password' name="password" value="x" data-note="a > b &amp; c"></form>"""


@pytest.fixture
def admin():
    return signed_in(add("root", is_staff=True, is_superuser=True))


def render(request, text, **context):
    return HttpResponse(Template(text).render(RequestContext(request, context)))


def templates(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.html").write_text(text)
    return override_settings(TEMPLATES=[settings.TEMPLATES[0] | {"DIRS": [folder]}])


def form_view(form_class, on_valid):
    def view(request):
        form = form_class(request.POST or None)
        if form.is_valid():
            on_valid(form)
            return redirect(LOGIN)
        return render(request, "<form method=post>{{ form }}</form>", form=form)

    return view


def passwords_of(page):
    return [each for each in opted_in(page)[1] if each.get("type") == "password"]


def reset_link(user):
    Client().post("/accounts/password_reset/", {"email": user.email})
    return mailed_link()


def test_every_password_page_opts_in_and_asks_for_no_plaintext(admin):
    ann = add(email="ann@example.com")
    own = [CHANGE, "/admin/password_change/", "/admin/auth/user/add/"]
    public = [LOGIN, "/admin/login/", "/api-auth/login/", REGISTER, reset_link(ann)]
    pages = [Visitor().open(path) for path in public]
    pages += [admin.get(path) for path in (*own, f"/admin/auth/user/{ann.pk}/password/")]
    for page in pages:
        assert opted_in(page)[0]["data-clipaha-format"] == "credential"
        for input in passwords_of(page):
            assert not {"name", "value", "data-clipaha-plaintext"} & input.keys()
        assert page.text.count('src="/static/clipaha/clipaha.js" defer></script></head>') == 1
        assert int(page["Content-Length"]) == len(page.content)
    assert "clipaha.js" not in admin.get("/admin/").text
    add("old", make_password(OLD))
    assert "data-clipaha-plaintext" in passwords_of(Client().get(LOGIN))[0]
    with clipaha_settings():
        assert "plaintext" not in Client().get(LOGIN).text


def test_a_page_that_its_view_has_compressed_opts_in():
    from django.contrib.auth.views import LoginView

    view = gzip_page(LoginView.as_view(template_name="admin/login.html"))
    with more_urls(packed=view):
        page = Client().get("/packed/", headers={"Accept-Encoding": "gzip"})
    assert opted_in(page)[0]["data-clipaha-format"] == "credential"
    assert (page.get("Content-Encoding"), int(page["Content-Length"])) == (None, len(page.content))


def test_every_file_loads_when_only_hashed_names_are_kept(tmp_path):
    storage = {"BACKEND": "whitenoise.storage.CompressedManifestStaticFilesStorage"}
    with (
        override_settings(
            STATIC_ROOT=tmp_path,
            STORAGES=settings.STORAGES | {"staticfiles": storage},
            WHITENOISE_KEEP_ONLY_HASHED_FILES=True,
            WHITENOISE_SKIP_COMPRESS_EXTENSIONS=["js", "html", "txt"],
            STATICFILES_FINDERS=["django.contrib.staticfiles.finders.FileSystemFinder"],
        ),
        modify_settings(MIDDLEWARE={"prepend": "whitenoise.middleware.WhiteNoiseMiddleware"}),
    ):
        call_command("collectstatic", "--noinput", verbosity=0)
        client = Client()
        script = dict(re.findall(r'(src|data-files|data-frame)="(.+?)"', client.get(LOGIN).text))
        files = json.loads(unescape(script["data-files"]))
        assert {"clipaha-policy.js", "clipaha-noble.js"} <= files.keys()
        assert client.head("/static/clipaha/clipaha-policy.js").status_code == 404
        assert {client.head(each).status_code for each in [script["src"], *files.values()]} == {200}
        frame = client.get(script["data-frame"])
    assert frame["Document-Isolation-Policy"] == "isolate-and-credentialless"
    assert frame["X-Frame-Options"] == "SAMEORIGIN"
    for name in ("clipaha-none.js", "clipaha-licenses.txt", "..%2fsite.py"):
        assert Client().get(f"/accounts/clipaha/{name}").status_code == 404


@pytest.mark.parametrize("is_djangos_own", [False, *[True] * (django.VERSION >= (6,))])
def test_the_script_carries_the_nonce_of_a_csp(is_djangos_own):
    from csp.constants import NONCE

    own = "django.middleware.csp.ContentSecurityPolicyMiddleware"
    with (
        override_settings(
            CONTENT_SECURITY_POLICY={"DIRECTIVES": {"script-src": [NONCE]}},
            SECURE_CSP={"script-src": ["<CSP_NONCE_SENTINEL>"]},
        ),
        modify_settings(
            MIDDLEWARE={"append": own if is_djangos_own else "csp.middleware.CSPMiddleware"}
        ),
    ):
        page = Client().get(LOGIN)
        frame = Client().get("/accounts/clipaha/clipaha-frame.html")
    nonce = re.search('<script [^>]*nonce="(.+?)"', page.text)[1]
    assert f"script-src 'nonce-{nonce}'" in page["Content-Security-Policy"]
    assert "script-src 'self'" in frame["Content-Security-Policy"]


@pytest.mark.parametrize("path", [LOGIN, "/admin/login/", "/api-auth/login/"])
def test_a_login_is_reported_once(path):
    add(is_staff=True)
    visitor = Visitor()
    assert result(visitor.submit(path, NEW, username="ann")) == ["rejected"]
    assert result(visitor.submit(None, OLD, username="ann", next="/admin/")) == ["accepted"]
    index = visitor.get("/admin/")
    assert (index.status_code, result(index)) == (200, [])
    visitor.cookies["clipaha_result"] = "<b>"
    assert "clipaha-result" not in visitor.get(LOGIN).text


def test_a_user_moves_under_asgi():
    add("ann", make_password(OLD))
    fields = {"username": "ann", "password": credential()}
    assert result(asyncio.run(AsyncClient().post(LOGIN, fields, follow=True))) == ["accepted"]
    assert kinds() == {"ann": "clipaha2"}


@pytest.mark.parametrize("path", [LOGIN, "/admin/login/"])
@pytest.mark.parametrize("is_typed", [True, False])
def test_a_refusal_reads_the_same_for_every_kind_of_account(path, is_typed):
    add("moved", record("moved", NEW))
    add("old", make_password(NEW))
    add("inactive", is_active=False)
    add("none", make_password(None))
    names = ["moved", "old", "inactive", "none", "unknown"]
    if path != LOGIN:
        names.append(add("notstaff").username)
    before, pages = rows(), set()
    for name in names:
        sent = credential(OLD, name).split(":never" if is_typed else ":plaintext")[0]
        page = Client().post(path, {"username": name, "password": sent})
        pages.add(re.sub(f'value="({name}|\\w{{64}})"', "", page.text))
    [page] = pages
    assert ("type it by hand" in page, rows()) == (not is_typed, before)


@pytest.mark.parametrize("path", [LOGIN, "/admin/login/"])
def test_a_fault_is_shown_instead_of_wrong_password_and_harms_no_record(path):
    before = {"ann": add("ann", make_password(OLD), is_staff=True).password}
    mistyped = Site("exampel.com", "low", legacy=lambda *_: False, decoy="unused")
    for fields, cause in [
        ({"clipaha": "1"}, "script did not run"),
        (stand_in(mistyped, "ann", OLD, "password").fields, "another site's id"),
    ]:
        text = unescape(Client().post(path, {"username": "ann"} | fields).text)
        assert (cause in text, "enter a correct" in text, "required." in text) == (1, 0, 0)
    assert rows() == before


def test_texts_follow_djangos_language():
    with modify_settings(MIDDLEWARE={"append": "django.middleware.locale.LocaleMiddleware"}):
        client = Client(headers={"Accept-Language": "de-AT"})
        page = client.post(LOGIN, {"username": "ann", "clipaha": "1"}).text
    translation.deactivate()
    assert "Laden Sie die Seite" in page
    assert re.search(r'clipaha\.js" defer></script><script src="[^"]*clipaha-de\.js"', page)


@pytest.mark.parametrize("language", ["de", "es", "fr", "ja"])
def test_every_text_is_compiled(language):
    source = Path(clipaha.django.__file__).parent / f"locale/{language}/LC_MESSAGES/django.po"
    pairs = re.findall('msgid "(.+)"\nmsgstr "(.*)"', source.read_text("utf-8"))
    with translation.override(language):
        assert [translation.gettext(text) for text, _ in pairs] == [each for _, each in pairs]
    assert len(pairs) == 19


def test_the_stock_validators_become_markup(admin):
    ann = add(email="ann@example.com", last_name='O"Hara')
    entries = [
        {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
        for name in ("MinimumLength", "NumericPassword", "UserAttributeSimilarity")
    ]
    entries[0]["OPTIONS"] = {"min_length": 12}
    with override_settings(AUTH_PASSWORD_VALIDATORS=entries):
        page = admin.get(f"/admin/auth/user/{ann.pk}/password/")
        assert check_ids() == []
    first = passwords_of(page)[0]
    assert (first["minlength"], first["data-clipaha-avoid"]) == ("12", 'ann O"Hara ann@example.com')
    assert (bool(first["pattern"]), "entirely numeric" in first["title"]) == (True, True)
    assert "at least 12 characters" in page.text


class History:
    seen = None

    def validate(self, password, user):
        if password == OLD:
            raise ValidationError("Used before.")

    def password_changed(self, password, user):
        History.seen = password

    def get_help_text(self):
        return ""


@override_settings(AUTH_PASSWORD_VALIDATORS=[{"NAME": f"{__name__}.History"}])
def test_a_validator_that_the_page_lacks_needs_a_choice():
    visitor = signed_in(add(is_staff=True))
    assert check_ids() == ["E007"]
    assert "Used before." in visitor.submit(CHANGE, OLD, OLD).text
    with clipaha_settings(check_passwords=False):
        assert "plaintext" not in visitor.open(CHANGE).text
        assert (result(visitor.submit(None, OLD, OLD)), History.seen) == (["accepted"], None)
        stale = visitor.open("/admin/password_change/")
    with clipaha_settings(check_passwords=True):
        visitor.page = stale
        assert "so that the site can check it" in visitor.submit(None, OLD, NEW).text
        visitor.submit(None, OLD, NEW)
        assert (check_ids(), History.seen) == ([], NEW)


@pytest.mark.parametrize("name", ["Ann", "İpek"])
def test_registration_keeps_the_name_as_typed(name, server_hashes):
    Visitor().submit(REGISTER, None, NEW, username=name)
    assert (kinds(), signs_in(name, NEW), server_hashes) == ({name: "clipaha2"}, True, [])


def test_djangos_own_forms_refuse_a_plain_text_without_legacy(admin, server_hashes):
    fields = {"username": "ann", "password1": NEW, "password2": NEW}
    with clipaha_settings(), override_settings(AUTH_PASSWORD_VALIDATORS=[]):
        for path in (REGISTER, "/admin/auth/user/add/"):
            assert admin.post(path, fields).text.count("script did not run") == 1
    assert (list(rows()), server_hashes) == (["root"], [])


@pytest.mark.parametrize("path", [CHANGE, "/admin/password_change/"])
def test_a_password_change(path):
    ann = add(is_staff=True)
    visitor, other = signed_in(ann), signed_in(ann)
    assert result(visitor.submit(path, NEW, NEW)) == ["rejected"]
    assert result(visitor.submit(None, OLD, NEW)) == ["accepted"]
    assert (visitor.is_signed_in, other.is_signed_in, signs_in("ann", NEW)) == (True, False, True)


def test_a_reset_to_the_same_password_ends_the_link_and_the_other_sessions():
    ann = add(email="ann@example.com")
    other, link = signed_in(ann), reset_link(ann)
    assert result(Visitor().submit(link, None, OLD)) == ["accepted"]
    assert "link was invalid" in Visitor().open(link).text
    assert (other.is_signed_in, signs_in()) == (False, True)


def test_the_admin_adds_a_user_and_sets_and_disables_a_password(admin):
    added = admin.submit("/admin/auth/user/add/", None, OLD, username="ann")
    assert ("clipaha2" in added.text, rows()["ann"][-20:] in added.text) == (True, False)
    assert signs_in()
    page = f"/admin/auth/user/{get_user_model().objects.get(username='ann').pk}/password/"
    assert "script did not run" in admin.submit(page, usable_password="true").text
    assert result(admin.submit(None, None, NEW)) == []
    assert signs_in("ann", NEW)
    admin.submit(page, **{"usable_password": "false", "unset-password": "1"})
    admin.submit("/admin/auth/user/add/", username="sso", usable_password="false")
    assert kinds() == {"root": "clipaha2", "ann": "!", "sso": "!"}


def rename(admin, user, name):
    fields = {"username": name, "date_joined_0": "2020-01-01", "date_joined_1": "00:00"}
    flags = {flag: "on" for flag in ("is_active", "is_staff", "is_superuser") if vars(user)[flag]}
    return admin.send(f"/admin/auth/user/{user.pk}/change/", fields | flags)


def test_an_admins_rename_says_what_follows_and_a_page_from_before_it_is_refused(admin):
    ann = add()
    stale = admin.open(f"/admin/auth/user/{ann.pk}/password/")
    assert "until the password is reset" not in rename(admin, ann, "Ann").text
    assert "until the password is reset" in rename(admin, ann, "bea").text
    assert "until the password is reset" not in rename(admin, ann, "bea").text
    admin.page = stale
    refused = admin.submit(None, None, NEW).text
    assert ("made for another name" in refused, "successfully" in refused) == (True, False)
    assert "Reset it" in signed_in(get_user_model().objects.get(pk=ann.pk)).open(QUESTION).text
    admin.submit(None, None, NEW)
    assert signs_in("bea", NEW)


def test_a_user_who_renames_herself_is_asked_for_her_password_first(admin):
    page = rename(admin, get_user_model().objects.get(), "boss")
    assert ("sign in as boss" in page.text, list(rows())) == (True, ["root"])
    assert result(admin.submit(None, NEW)) == ["rejected"]
    assert list(rows()) == ["root"]
    assert result(admin.submit(None, OLD)) == ["accepted"]
    assert (admin.is_signed_in, signs_in("boss"), signs_in("root")) == (True, True, False)


def test_a_sites_own_rename_is_held_and_a_programs_is_refused():
    def profile(request):
        request.user.username = request.POST.get("username") or request.GET["username"]
        request.user.save()
        return redirect(CHANGE)

    visitor = signed_in(add())
    with more_urls(profile=profile):
        refused = visitor.put("/profile/?username=bea")
        assert (refused.status_code, "tied to the login name" in refused.text) == (400, True)
        assert "sign in as &lt;b&gt;" in visitor.send("/profile/", {"username": "<b>"}).text
        visitor.submit(None, OLD)
    assert (visitor.path, signs_in("<b>")) == (CHANGE, True)


def test_a_manager_that_finds_users_its_own_way_is_reported(monkeypatch):
    manager = type(get_user_model()._default_manager)
    monkeypatch.setattr(manager, "get_by_natural_key", lambda self, name: self.get(email=name))
    assert check_ids() == ["W004"]


class ByAnything:
    def authenticate(self, request, username=None, password=None):
        for field in ("username", "email", "last_name"):
            for user in get_user_model().objects.filter(**{field: username}):
                return user if user.check_password(password) else None

    def get_user(self, pk):
        return get_user_model().objects.get(pk=pk)


@override_settings(AUTHENTICATION_BACKENDS=[f"{__name__}.ByAnything"])
def test_a_backend_of_the_sites_own_keeps_every_name_working(caplog):
    add("ann", make_password(OLD), email="Ann@example.com", last_name="jurgen")
    assert check_ids() == ["W004"]
    visitor = Visitor()
    assert visitor.sign_in("jurgen")
    assert (result(visitor.page), visitor.path) == (["accepted, unmoved"], CHANGE + "done/")
    assert '["names"] lacks' in caplog.text

    visitor = Visitor()
    visitor.submit(LOGIN, OLD, username="Ann@example.com", next=CHANGE)
    assert (visitor.path, kinds()) == (QUESTION, {"ann": "md5"})
    assert result(visitor.page) == ["accepted, unmoved"]
    assert result(visitor.submit(None, OLD)) == ["accepted"]
    assert (visitor.path, kinds()) == (CHANGE, {"ann": "clipaha2"})
    visitor.submit(None, OLD, NEW)
    with clipaha_settings(names=["username", "email"]):
        assert (signs_in("ann", NEW), signs_in("Ann@example.com", NEW)) == (True, True)
        assert check_ids() == []


def test_a_login_view_may_write_its_own_inputs_and_read_the_request(tmp_path):
    from django.contrib.auth.views import LoginView

    class Own(LoginView):
        template_name = "own.html"

        def get_form_class(self):
            return self.request.method and super().get_form_class()

    add()
    own = HAND_WRITTEN.replace("who", "username")
    with templates(tmp_path, own=own), more_urls(own=Own.as_view()):
        assert check_ids() == []
        visitor = Visitor()
        assert passwords_of(visitor.open("/own/"))[0]["data-note"] == "a > b & c"
        assert result(visitor.submit(None, OLD, username="ann")) == ["accepted"]


def test_a_hand_written_form_is_reported_until_it_has_the_tag(tmp_path, caplog):
    from django.core import checks
    from django.template.response import TemplateResponse

    def own(request):
        name, password = request.POST.get("who"), request.POST.get("password")
        if name and (user := authenticate(request, username=name, password=password)):
            login(request, user)
        return TemplateResponse(request, "own.html")

    add()
    with templates(tmp_path, own=HAND_WRITTEN), more_urls(own=own):
        [message] = checks.run_checks(tags=["clipaha"])
        assert ("own.html" in message.msg, "{% clipaha %}" in message.hint) == (True, True)
        Client().get("/own/")
        assert "The template own.html posts the password 'password' in plain text" in caplog.text
    tagged = code_block("django.md", "{% clipaha %}").replace('name="username"', 'name="who"')
    with templates(tmp_path, own=tagged), more_urls(own=own):
        assert check_ids() == []
        assert result(Visitor().submit("/own/", OLD, who="ann")) == ["accepted"]


def test_a_views_form_that_has_not_opted_in_is_reported():
    from django.views.generic import FormView

    class Plain(forms.Form):
        password = forms.CharField(widget=forms.PasswordInput)

    with more_urls(plain=FormView.as_view(form_class=Plain)):
        assert check_ids() == ["W005"]


def test_a_forms_own_rule_that_would_judge_a_credential_is_reported():
    from django.contrib.auth.forms import UserCreationForm
    from django.views.generic import FormView

    class ByMethod(UserCreationForm):
        def clean_password1(self):
            return RegexValidator(r"\d")(self.cleaned_data["password1"])

    class ByValidator(UserCreationForm):
        password1 = forms.CharField(widget=forms.PasswordInput, validators=[RegexValidator(r"\d")])

    for form, ids in ((UserCreationForm, []), (ByMethod, ["W007"]), (ByValidator, ["W007"])):
        with more_urls(join=FormView.as_view(form_class=form)):
            assert check_ids() == ids


def test_the_tag_takes_the_visitors_name_and_needs_a_whole_form():
    def confirm(request):
        text = '<form method="post"><input name="why"><input type="password" name="pw"></form>'
        is_right = request.POST and request.user.check_password(request.POST["pw"])
        return render(
            request, f"{{% load clipaha %}}{{% clipaha %}}{text}{{% endclipaha %}}{is_right}"
        )

    with more_urls(confirm=confirm):
        assert "True" in signed_in(add()).submit("/confirm/", OLD, why="bored").text
    inside = "{% load clipaha %}{% clipaha %}<input type=password name=pw>{% endclipaha %}"
    with pytest.raises(TemplateSyntaxError, match="around the <form>"):
        render(Client().get(LOGIN).wsgi_request, inside)


def test_the_manuals_form_hands_its_credential_to_create_user():
    names = {}
    exec(code_block("django.md", "HashedPasswordsMixin,"), names)
    visitor = Visitor()
    with more_urls(join=form_view(names["SignUpForm"], names["SignUpForm"].save)):
        avoided = [
            each for each in opted_in(visitor.open("/join/"))[1] if "data-clipaha-avoid" in each
        ]
        assert [each["name"] for each in avoided] == ["email"]
        visitor.submit(None, None, NEW, username="ann", email="ann@example.com")
    assert signs_in("ann", NEW)


@pytest.mark.parametrize("commit", [False, True])
def test_a_model_form_that_calls_set_password(commit):
    from clipaha.django.forms import HashedPasswordsMixin

    class Join(HashedPasswordsMixin, forms.ModelForm):
        class Meta:
            model = get_user_model()
            fields = ("username", "email", "password")

    def save(form):
        user = form.save(commit)
        user.set_password(user.password if commit else form.cleaned_data["password"])
        user.save()

    with clipaha_settings(names=["username", "email"]), more_urls(join=form_view(Join, save)):
        Visitor().submit("/join/", None, NEW, username="ann", email="ann@example.com")
        visitor = Visitor()
        assert (visitor.sign_in("ann", NEW), visitor.path) == (True, CHANGE + "done/")


def test_a_fields_own_validator_needs_a_choice():
    from clipaha.django.forms import HashedPasswordsMixin

    class Join(HashedPasswordsMixin, forms.Form):
        username = forms.CharField()
        new_password = forms.CharField(
            widget=forms.PasswordInput, max_length=30, validators=[RegexValidator("!", "Add a !")]
        )

    with pytest.raises(ImproperlyConfigured, match=r"Join\.new_password"):
        Join()
    with clipaha_settings(check_passwords=True), more_urls(join=form_view(Join, bool)):
        assert "Add a !" in Visitor().submit("/join/", None, NEW, username="ann").text
        assert Visitor().submit("/join/", None, NEW + "!", username="ann").redirect_chain


@pytest.mark.parametrize("path", [LOGIN, "/token/"])
@override_settings(
    AXES_ENABLED=True,
    AXES_LOCKOUT_PARAMETERS=["username"],
    AUTHENTICATION_BACKENDS=[
        "axes.backends.AxesStandaloneBackend",
        "clipaha.django.backends.ClipahaBackend",
    ],
)
@modify_settings(MIDDLEWARE={"append": "axes.middleware.AxesMiddleware"})
def test_axes_masks_the_field_and_counts_every_spelling_as_one(path):
    from axes import signals  # noqa: F401
    from axes.models import AccessAttempt

    add("ann", make_password(OLD))
    for name in ("ann ", "Ann", "ＡNN"):
        Client().post(path, {"username": name, "password": credential(NEW)})
    [attempt] = AccessAttempt.objects.all()
    assert (attempt.username, attempt.failures_since_start) == ("ann", 3)
    assert "clipaha2" not in attempt.post_data
    assert not signs_in()


@pytest.mark.parametrize("shows_variables", [False, True])
def test_an_error_report_holds_no_credential(shows_variables, monkeypatch):
    """Django's own backend does not hide its variables, whatever the password is."""
    from clipaha.django import logins

    def fail(*_):
        raise RuntimeError

    add("ann", make_password(OLD))
    monkeypatch.setattr(logins, "all_users", fail)
    handler = next(h for h in logging.getLogger("django").handlers if hasattr(h, "include_html"))
    monkeypatch.setattr(handler, "include_html", True)
    backend = ANY_CASE if shows_variables else override_settings()
    with (
        backend,
        override_settings(
            ADMINS=["root@example.com" if django.VERSION >= (6,) else ("root", "root@example.com")]
        ),
    ):
        fields = {"username": "ann", "password": credential()}
        Client(raise_request_exception=False).post(LOGIN, fields)
        monkeypatch.setattr("clipaha._internal.server.site.Site._record_for", fail)
        Client(raise_request_exception=False).post(LOGIN, fields)
    assert len(mail.outbox) == 2
    for report in mail.outbox:
        text = report.alternatives[0].content if shows_variables else report.body
        assert "RuntimeError" in text
        assert not any(
            secret in text for secret in (OLD, OLD.encode().hex(), fields["password"][50:90])
        )
