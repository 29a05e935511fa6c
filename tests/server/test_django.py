"""Django, by the guide. Django's modules that load models are imported once there is a project."""

import asyncio
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from unittest import mock

import django
import pytest
from django.conf import settings
from django.contrib.auth import aauthenticate, authenticate, get_user_model
from django.contrib.auth.hashers import make_password
from django.core import checks, mail
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.test import AsyncClient, Client, RequestFactory, override_settings
from django_project import start_project
from hypothesis import HealthCheck, given
from hypothesis import settings as fuzz_settings
from hypothesis import strategies as st

from clipaha import Site
from clipaha._internal.scheme import hashing
from clipaha.testing import stand_in

ALICE = json.loads((Path(__file__).parent.parent / "vectors.json").read_text())["hashes"][0]
OLD, NEW = "her first pass phrase", "quite another phrase"
LOGIN, CHANGE = "/accounts/login/", "/accounts/password_change/"
REAL_HASH = hashing.hash


def clipaha_settings(**options):
    return override_settings(CLIPAHA={"id": "example.com", "level": "low", **options})


def site():
    from clipaha.django.conf import current_site

    return current_site()


def record(name="ann", password=OLD):
    return stand_in(site(), name, password).record


def current(password=OLD, name="ann", field="password"):
    return stand_in(site(), name, password, field).fields


def new(field, password=NEW, name="ann"):
    fields = stand_in(site(), name, password, field, new=True).fields
    return {**fields, f"{field}_plaintext": password}


def add(name="ann", stored=None, **columns):
    """Inserts a row as it is, as one from before Clipaha."""
    model = get_user_model()
    user = model(username=name, password=stored or record(name), **columns)
    return model.objects.bulk_create([user])[0]


def rows():
    return dict(get_user_model().objects.values_list("username", "password"))


def signs_in(name="ann", password=OLD):
    return Client().post(LOGIN, current(password, name)).status_code == 302


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def result(response):
    return re.findall(r'<meta name="clipaha-result" content="(\w+)">', response.text)


def ids(messages):
    return [message.id for message in messages if message.id.startswith("clipaha")]


@pytest.fixture(scope="module", autouse=True)
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("django")
    start_project(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setenv("DJANGO_SETTINGS_MODULE", "fresh.settings")
        django.setup()
    call_command("migrate", verbosity=0, skip_checks=False)
    return folder


@pytest.fixture(autouse=True)
def server_hashes(monkeypatch):
    """Empties the table, and lists each name that the server hashes for, with the stand-in."""
    get_user_model().objects.all().delete()
    names = []

    def hash(*, id, username, password, level, text):
        names.append(username)
        return stand_in(Site(id, level, text), username, password).fields["hash"]

    monkeypatch.setattr(hashing, "hash", hash)
    return names


@pytest.fixture
def admin():
    return signed_in(add("root", is_staff=True, is_superuser=True))


def test_the_guides_project_passes_every_check():
    assert checks.run_checks(databases=["default"]) == []


def test_every_password_page_opts_in_and_names_no_password_input(admin):
    ann = add(email="ann@example.com")
    Client().post("/accounts/password_reset/", {"email": ann.email})
    reset = re.search(r"/accounts/reset/\S+", mail.outbox[-1].body)[0]
    own = [CHANGE, "/admin/password_change/", "/admin/auth/user/add/"]
    pages = [
        Client().get(path, follow=True) for path in (LOGIN, "/admin/login/", "/register/", reset)
    ]
    pages += [admin.get(path) for path in (*own, f"/admin/auth/user/{ann.pk}/password/")]
    for page in pages:
        [form] = re.findall("<form data-clipaha=.*?</form>", page.text, re.DOTALL)
        assert form.startswith('<form data-clipaha="example.com" data-clipaha-level="low" ')
        assert 'autocomplete="username"' in form
        inputs = re.findall('<input [^>]*type="password"[^>]*>', page.text)
        assert inputs
        assert not re.search(" (name|value)=", "".join(inputs))
        assert page.text.count('src="/static/clipaha/clipaha.js" defer></script></head>') == 1
        assert int(page["Content-Length"]) == len(page.content)
    assert "clipaha.js" not in admin.get("/admin/").text


def test_the_script_is_collected_and_the_frame_has_its_headers(tmp_path):
    with override_settings(STATIC_ROOT=tmp_path):
        call_command("collectstatic", "--noinput", "--ignore=admin", verbosity=0)
    assert (tmp_path / "clipaha/clipaha.js").exists()
    address = re.search('data-frame="(.+?)"', Client().get(LOGIN).text)[1]
    frame = Client().get(address)
    assert frame["Document-Isolation-Policy"] == "isolate-and-credentialless"
    assert frame["X-Frame-Options"] == "SAMEORIGIN"
    assert Client().get(address.replace(".html", ".js")).status_code == 200
    for name in ("clipaha-none.js", "clipaha-licenses.txt", "..%2fsite.py"):
        assert Client().get(f"/accounts/clipaha/{name}").status_code == 404


@pytest.mark.parametrize("path", [LOGIN, "/admin/login/"])
def test_a_login_is_reported_once_and_costs_no_argon2(path, server_hashes):
    add(is_staff=True)
    client = Client()
    assert result(client.post(path, current(NEW))) == ["rejected"]
    assert result(client.post(path, {**current(), "next": "/admin/"}, follow=True)) == ["accepted"]
    index = client.get("/admin/")
    assert (index.status_code, result(index), server_hashes) == (200, [], [])


def test_a_login_is_reported_under_asgi():
    add(is_staff=True)
    login = AsyncClient().post(LOGIN, {**current(), "next": "/admin/"}, follow=True)
    assert result(asyncio.run(login)) == ["accepted"]


def test_a_forged_result_cookie_writes_nothing():
    client = Client()
    client.cookies["clipaha_result"] = "<b>"
    assert "clipaha-result" not in client.get(LOGIN).text


@pytest.mark.parametrize("path", [LOGIN, "/admin/login/"])
@pytest.mark.parametrize(
    ("sent", "advice"),
    [({}, "for a long time"), ({"password_plaintext": ""}, "type your password")],
)
def test_a_refusal_reads_the_same_for_every_kind_of_account(path, sent, advice):
    add("moved", record("moved", NEW))
    add("old", make_password(NEW))
    add("inactive", is_active=False)
    add("none", make_password(None))
    names = ["moved", "old", "inactive", "none", "unknown"]
    if path != LOGIN:
        names.append(add("notstaff").username)
    before = rows()
    pages = {
        re.sub(
            f'value="({name}|\\w{{64}})"', "", Client().post(path, current(OLD, name) | sent).text
        )
        for name in names
    }
    assert len(pages) == 1
    assert advice in pages.pop()
    assert rows() == before


@pytest.mark.parametrize("spelling", ["ann", "Ann", "ÉMILE", "Zoe\u0308", "İpek", "İÇİM"])
def test_an_existing_user_moves_whatever_the_spelling(spelling):
    add(spelling, make_password(OLD))
    assert not signs_in(spelling, NEW)
    assert Client().post("/register/", new("password1", NEW, spelling)).status_code == 200
    assert list(rows()) == [spelling]
    client = Client()
    client.post(LOGIN, current(OLD, spelling))
    assert client.get(CHANGE).status_code == 200
    assert rows() == {site().username(spelling): record(spelling)}
    with clipaha_settings():
        assert signs_in(spelling)


def test_a_record_that_django_lacks_moves_too():
    add("ann", "$P$9IQRaTwmfeRo7ud9Fh4E2PdI0S3r.L0")
    assert signs_in("ann", "test12345")


def own_format(record, password):
    return record == f"mine:{password}"


def test_legacy_may_be_the_path_of_a_function():
    add("ann", f"mine:{OLD}")
    with clipaha_settings(legacy=f"{__name__}.own_format"):
        assert signs_in()


@pytest.mark.parametrize("stored", ["unknown", "moved", "old", "costly"])
def test_every_login_in_the_window_runs_one_hasher_at_a_bounded_cost(stored):
    add("moved")
    add("old", make_password(OLD))
    add("costly", f"pbkdf2_sha256$4000000000$salt${'A' * 43}=")
    with mock.patch("django.contrib.auth.hashers.MD5PasswordHasher.encode", return_value="") as run:
        assert not signs_in(stored, NEW)
    assert run.call_count == 1


def test_raising_the_level_moves_a_user():
    add()
    with clipaha_settings(level="medium", previous_levels=["low"]):
        assert 'data-clipaha-previous-levels="low"' in Client().get(LOGIN).text
        assert signs_in()
        assert rows()["ann"].startswith("clipaha1$medium$")


def test_a_move_does_not_undo_a_password_change_made_meanwhile():
    add("ann", make_password(OLD))

    def change_meanwhile(*_):
        get_user_model().objects.update(password=record("ann", NEW))
        return True

    with clipaha_settings(legacy=change_meanwhile):
        assert not signs_in()
    assert rows() == {"ann": record("ann", NEW)}


def passed_first_factor(fields):
    from clipaha.django.forms import AuthenticationForm

    form = AuthenticationForm(data=fields)
    assert form.is_valid()
    return form.get_user()


def test_nothing_is_stored_before_the_last_factor():
    add("Ann", make_password(OLD))
    before = rows()
    passed_first_factor({**current(), "password": "ab" * 32})
    assert rows() == before
    client = signed_in(passed_first_factor(current()))
    assert rows() == {"ann": record()}
    client.post(CHANGE, current(field="old_password") | new("new_password1"))
    assert (rows(), client.get(CHANGE).status_code) == ({"ann": record("ann", NEW)}, 200)


def test_a_password_change_between_the_factors_stays_and_ends_the_login():
    add("ann", make_password(OLD))
    user = passed_first_factor(current())
    get_user_model().objects.update(password=record("ann", NEW))
    assert signed_in(user).get(CHANGE).status_code == 302
    assert rows() == {"ann": record("ann", NEW)}


def test_a_user_whom_a_wizard_reloads_signs_in_unmoved_and_moves_by_a_password_change():
    old = add("Ann", make_password(OLD)).password
    client = signed_in(get_user_model().objects.get(pk=passed_first_factor(current()).pk))
    assert rows() == {"Ann": old}
    client.post(CHANGE, current(field="old_password") | new("new_password1"))
    assert (rows(), client.get(CHANGE).status_code) == ({"ann": record("ann", NEW)}, 200)


def test_no_record_is_made_under_a_name_that_the_page_did_not_salt_with():
    add("ann", make_password(OLD))
    with clipaha_settings(text="exact", legacy=True):
        assert not signs_in(" ann")
        page = Client().post("/register/", new("password1", NEW, "ｂob"))
        assert "stored in another form" in page.text
    assert list(rows()) == ["ann"]


def test_registration_runs_djangos_validators(server_hashes):
    weak = Client().post("/register/", new("password1", "12345678"))
    assert ("too common" in weak.text, "12345678" in weak.text, rows()) == (True, False, {})
    done = Client().post("/register/", {**new("password1"), "username": "Ann"}, follow=True)
    assert (rows(), result(done), server_hashes) == ({"ann": record("ann", NEW)}, [], [])
    with clipaha_settings(check_passwords=False):
        assert "plaintext" not in Client().get("/register/").text


@pytest.mark.parametrize("path", [CHANGE, "/admin/password_change/"])
def test_a_password_change(path, server_hashes):
    ann = add(is_staff=True)
    client, other = signed_in(ann), signed_in(ann)
    wrong = client.post(path, current(NEW, field="old_password") | new("new_password1"))
    assert result(wrong) == ["rejected"]
    weak = client.post(path, current(field="old_password") | new("new_password1", "short"))
    assert ("too short" in weak.text, result(weak), rows()) == (True, [], {"ann": record()})
    done = client.post(path, current(field="old_password") | new("new_password1"), follow=True)
    assert (result(done), rows()) == (["accepted"], {"ann": record("ann", NEW)})
    assert (client.get(path).status_code, other.get(path).status_code) == (200, 302)
    assert server_hashes == []


@pytest.mark.parametrize(("namesakes", "works"), [([], True), (["ann"], False)])
def test_a_reset_lets_in_a_user_whom_the_window_left_behind(namesakes, works):
    for name in ("Ann", *namesakes):
        add(name, make_password(OLD), email="ann@example.com" * (name == "Ann"))
    with clipaha_settings():
        assert "reset it" in Client().post(LOGIN, current()).text
        client = Client()
        client.post("/accounts/password_reset/", {"email": "ann@example.com"})
        form = client.get(re.search(r"/accounts/reset/\S+", mail.outbox[-1].body)[0]).url
        page = client.post(form, new("new_password1"), follow=True)
        assert (signs_in("Ann", NEW), "another spelling" not in page.text) == (works, works)


def test_the_admin_adds_a_user_and_sets_and_disables_a_password(admin, server_hashes):
    added = admin.post("/admin/auth/user/add/", new("password1", OLD), follow=True)
    assert "clipaha1" in added.text
    assert record()[-58:] not in added.text
    assert signs_in()
    page = f"/admin/auth/user/{get_user_model().objects.get(username='ann').pk}/password/"
    assert "Turn on JavaScript" in admin.post(page, {"usable_password": "true"}).text
    assert result(admin.post(page, new("password1"), follow=True)) == []
    assert signs_in("ann", NEW)
    admin.post(page, {"usable_password": "false", "unset-password": "1"})
    admin.post("/admin/auth/user/add/", {"username": "sso", "usable_password": "false"})
    assert (rows()["ann"][0], rows()["sso"][0], server_hashes) == ("!", "!", [])


def test_a_rename_needs_a_new_password(admin):
    ann = add()
    form = {"username": "bea", "date_joined_0": "2020-01-01", "date_joined_1": "00:00"}
    assert "needs a new password" in admin.post(f"/admin/auth/user/{ann.pk}/change/", form).text
    ann.username = "bea"
    for fields in (None, ["username"]):
        with pytest.raises(ValidationError, match="needs a new password"):
            ann.save(update_fields=fields)
    ann.set_password(NEW)
    for fields in (["username"], ["password"]):
        with pytest.raises(ValidationError, match="needs a new password"):
            ann.save(update_fields=fields)
    assert signs_in()
    ann.save()
    assert signs_in("bea", NEW)


def test_a_name_changed_after_the_page_hashed_is_refused(server_hashes):
    from clipaha.django.forms import UserCreationForm

    user = UserCreationForm(new("password1")).save(commit=False)
    user.username = "ann@example.com"
    with pytest.raises(ValidationError, match="needs a new password"):
        user.save()
    assert (rows(), server_hashes) == ({}, [])


def set_then_name(users):
    user = users.model()
    user.set_password(OLD)
    user.username = "Ann"
    user.full_clean()
    user.save()


def set_then_rename(users):
    user = users.model(username="draft")
    user.set_password(OLD)
    user.username = "Ann"
    user.save()


def set_on_an_old_spelling(users):
    user = add("Ann", make_password(NEW))
    user.set_password(OLD)
    user.save(update_fields=["password"])


def change_by_command(users):
    add("Ann", make_password(NEW))
    with mock.patch("getpass.getpass", return_value=OLD):
        call_command("changepassword", "Ann", stdout=io.StringIO())


@pytest.mark.parametrize("legacy", [False, True])
@pytest.mark.parametrize(
    "make",
    [
        lambda users: users.create_user("Ann", "ann@example.com", OLD),
        lambda users: users.create_superuser("Ann", password=OLD),
        lambda users: asyncio.run(users.acreate_user("Ann", password=OLD)),
        set_then_name,
        set_then_rename,
        set_on_an_old_spelling,
        change_by_command,
    ],
)
def test_a_password_given_in_code_becomes_a_record(make, legacy):
    with clipaha_settings(legacy=legacy):
        make(get_user_model().objects)
        assert rows() == {"ann": record()}


def test_createsuperuser_writes_the_real_record(monkeypatch):
    monkeypatch.setattr(hashing, "hash", REAL_HASH)
    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", ALICE["password"])
    flags = ["--noinput", "--username=Alice", "--email=a@example.com", "--verbosity=0"]
    call_command("createsuperuser", *flags)
    assert rows() == {"alice": f"clipaha1$low${ALICE['verifier']}"}
    monkeypatch.delenv("DJANGO_SUPERUSER_PASSWORD")
    with pytest.raises(CommandError, match="another spelling"):
        call_command("createsuperuser", *flags)


def test_a_save_that_would_lock_a_user_out_names_the_cause():
    users = get_user_model().objects
    with clipaha_settings():
        with pytest.raises(ValidationError, match="make_password"):
            users.create(username="ann", password=make_password(OLD))
        with pytest.raises(ValidationError, match="password is empty"):
            users.create_user("ann", password="")
        with pytest.raises(ValidationError, match="control character"):
            users.create_user("a\x01n", password=OLD)
        assert rows() == {}
        add("Old", make_password(OLD)).save()
        user = users.create_user("sso")
        user.set_password(OLD)
        user.set_unusable_password()
        user.save()
    assert rows()["sso"].startswith("!")


def test_a_name_that_the_save_would_respell_cannot_take_an_unmoved_users_place():
    add("Ann", make_password(OLD))
    bob, before = add("bob"), rows()
    with pytest.raises(ValidationError, match="Another user"):
        get_user_model().objects.create_user("Ann", password=NEW)
    bob.username = "Ann"
    bob.set_password(NEW)
    with pytest.raises(ValidationError, match="Another user"):
        bob.save()
    assert (rows(), signs_in("Ann")) == (before, True)


def test_a_password_as_text_is_checked_only_outside_a_request(server_hashes, caplog):
    ann = add()
    assert (ann.check_password(OLD), ann.check_password(NEW), ann.check_password(None)) == (1, 0, 0)
    assert asyncio.run(ann.acheck_password(OLD))
    assert Client().login(username="Ann", password=OLD)
    assert asyncio.run(aauthenticate(username="ann", password=OLD)) == ann
    assert authenticate(username="bob", password=OLD) is None
    server_hashes.clear()
    assert authenticate(RequestFactory().post("/api"), username="ann", password=OLD) is None
    assert Client().post(LOGIN, {"username": "ann", "password": OLD}).status_code == 200
    assert server_hashes == []
    assert "'/api' was sent a password" in caplog.text


def test_model_backend_left_in_place_gives_nothing_away():
    add()
    backends = [*settings.AUTHENTICATION_BACKENDS, "django.contrib.auth.backends.ModelBackend"]
    with override_settings(AUTHENTICATION_BACKENDS=backends):
        assert ids(checks.run_checks()) == ["clipaha.W001"]
        for name in ("ann", "bob"):
            assert "Please enter a correct" in Client().post(LOGIN, current(NEW, name)).text
        assert signs_in()


@pytest.mark.parametrize(
    ("changes", "id", "says"),
    [
        ({"CLIPAHA": None}, "E001", "Set CLIPAHA"),
        ({"CLIPAHA": {"id": "a.test", "levl": "low"}}, "E001", "no key 'levl'"),
        ({"CLIPAHA": {"id": "a.test", "level": "max"}}, "E001", "level must be one of"),
        ({"CLIPAHA": {"id": "a.test", "legacy": "no.such"}}, "E001", "No module named"),
        (
            {"AUTHENTICATION_BACKENDS": ["django.contrib.auth.backends.ModelBackend"]},
            "E002",
            "lacks",
        ),
        ({"STATICFILES_FINDERS": []}, "E005", "clipaha.js"),
        ({"ROOT_URLCONF": "django.contrib.auth.urls"}, "E006", "Nobody can sign in at 'login/'"),
    ],
)
def test_a_bad_set_up_is_named(changes, id, says):
    with override_settings(**changes):
        [message] = checks.run_checks(tags=["clipaha"], databases=["default"])
    assert (message.id, says in message.msg) == (f"clipaha.{id}", True)


def test_an_admin_site_with_a_plain_login_form_is_named(monkeypatch):
    from django.contrib import admin
    from django.contrib.auth.forms import AuthenticationForm

    monkeypatch.setattr(admin.site, "login_form", AuthenticationForm)
    assert ids(checks.run_checks()) == ["clipaha.E006"]


@pytest.mark.parametrize(
    ("name", "value", "id"), [("USERNAME_FIELD", "id", "E003"), ("max_length", 60, "E004")]
)
def test_a_user_model_that_cannot_hold_a_record_is_named(monkeypatch, name, value, id):
    model = get_user_model()
    monkeypatch.setattr(model if name.isupper() else model._meta.get_field("password"), name, value)
    assert ids(checks.run_checks(tags=["clipaha"])) == [f"clipaha.{id}"]


@pytest.mark.parametrize(
    ("stored", "options", "hint"),
    [
        ("md5$salt$00", {}, 'Set "legacy"'),
        ("sha1$salt$00", {"legacy": True}, "No hasher"),
        ("$2b$31$" + "." * 53, {"legacy": True}, "more time or memory"),
        ("clipaha1$high$" + "0" * 64, {}, "cannot be lowered"),
        ("clipaha1$low$" + "0" * 64, {"level": "high"}, "previous_levels"),
    ],
)
def test_users_who_could_not_sign_in_are_counted_before_deployment(stored, options, hint):
    add("ann", stored)
    add("sso", "!")
    with clipaha_settings(**options):
        [message] = checks.run_checks(databases=["default"])
    assert (message.id, message.msg[-3:], hint in message.hint) == ("clipaha.W003", " 1.", True)


def test_names_are_reported_and_converted_all_or_none():
    for name in ("Ann", "ｂob", "Eve", "eve"):
        add(name)
    assert ids(checks.run_checks(databases=["default"])) == ["clipaha.W002"]
    output = io.StringIO()
    with pytest.raises(CommandError, match="Nothing was converted"):
        call_command("clipaha_names", "--convert", stdout=output)
    assert "'Eve' and 'eve' become the same name" in output.getvalue()
    get_user_model().objects.filter(username="Eve").delete()
    with pytest.raises(CommandError, match="--convert"):
        call_command("clipaha_names", stdout=output)
    assert not signs_in("bob")
    call_command("clipaha_names", "--convert", stdout=output)
    assert (sorted(rows()), signs_in("bob")) == (["ann", "bob", "eve"], True)


def test_a_name_that_converting_would_make_invalid_is_reported():
    add("İpek")
    add("Invalid Already")
    output = io.StringIO()
    with pytest.raises(CommandError, match="Nothing was converted"):
        call_command("clipaha_names", "--convert", stdout=output)
    assert "'İpek' becomes 'i\u0307pek', which its field refuses: Enter a" in output.getvalue()
    assert "by hand: 1. Names to convert: 1." in output.getvalue()
    with pytest.raises(ValidationError, match="Another user"):
        get_user_model().objects.create_user("i\u0307pek", password=NEW)


FIELDS = ["username", "usable_password"] + [
    name + suffix
    for name in ("password", "password1", "old_password", "new_password1")
    for suffix in ("", "_level", "_plaintext")
]


@fuzz_settings(suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from([LOGIN, "/register/", CHANGE, "/admin/auth/user/add/"]),
    st.dictionaries(st.sampled_from(FIELDS), st.text(max_size=9) | st.just("ab" * 32)),
)
def test_fuzzed_fields_cause_no_server_error_and_harm_no_record(admin, path, fields):
    assert admin.post(path, {**dict.fromkeys(FIELDS[2::3], "cd" * 32), **fields}).status_code < 400
    assert rows()["root"] == record("root")


CUSTOM_MODEL = """
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.hashers import make_password
from django.db import models

class Members(BaseUserManager):
    def create_superuser(self, email, password):
        return self.create(email=email, password=make_password(password))

class Member(AbstractBaseUser):
    email = models.EmailField(unique=True)
    objects = Members()
    USERNAME_FIELD = "email"
"""

CUSTOM_SCRIPT = """
import json, sys
from django.core.management import call_command
from django.test import Client
from clipaha.django.conf import current_site
from clipaha.testing import stand_in

call_command("makemigrations", "members", verbosity=0)
call_command("migrate", verbosity=0, skip_checks=False)
call_command("createsuperuser", "--noinput", "--email=Root@example.com", verbosity=0)
fields = stand_in(current_site(), "Ann@Example.com", "a pass phrase", "password").fields
Client().post("/register/", {"email": "Ann@Example.com", "password1": fields["password"]})
json.dump({
    "page": Client().get("/register/").text,
    "login": Client().post("/accounts/login/", fields).status_code,
    "rows": dict(Member.objects.values_list("email", "password")),
}, sys.stdout)
"""


def test_a_custom_user_model_and_manager_without_the_admin(tmp_path):
    start_project(
        tmp_path,
        'INSTALLED_APPS = [*INSTALLED_APPS[2:], "members", "clipaha.django"]\n'
        'AUTH_USER_MODEL = "members.Member"\nCLIPAHA["legacy"] = False',
    )
    urls = tmp_path / "fresh/urls.py"
    urls.write_text(re.sub(".*admin.*", "", urls.read_text()))
    (tmp_path / "members").mkdir()
    (tmp_path / "members/__init__.py").touch()
    (tmp_path / "members/models.py").write_text(CUSTOM_MODEL)
    command = [sys.executable, "manage.py", "shell", "--verbosity=0", "--command", CUSTOM_SCRIPT]
    env = {**os.environ, "DJANGO_SUPERUSER_PASSWORD": OLD}
    seen = json.loads(subprocess.check_output(command, cwd=tmp_path, env=env))
    assert re.search('<input type="text" name="email"[^>]* autocomplete="username"', seen["page"])
    assert seen["login"] == 302
    assert {name: stored[:13] for name, stored in seen["rows"].items()} == {
        "root@example.com": "clipaha1$low$",
        "ann@example.com": "clipaha1$low$",
    }


def test_django_loads_nothing_of_flask(project):
    listing = "import sys, clipaha.django.urls; print(*sys.modules)"
    command = [sys.executable, "manage.py", "shell", "--verbosity=0", "--command", listing]
    loaded = subprocess.check_output(command, cwd=project, text=True).split()
    assert "clipaha.django.middleware" in loaded
    assert not {"flask", "werkzeug", "wtforms", "jinja2", "clipaha.flask"} & set(loaded)
