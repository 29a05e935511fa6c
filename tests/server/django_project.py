"""A project fresh from `startproject` with the lines of docs/django.md, and a stand-in browser.

A process can set up only one project, so all the Django suites share this one. Django's modules
that load models are imported inside the tests, once there is a project.
"""

import re
import subprocess
import sys
from html.parser import HTMLParser
from types import ModuleType
from urllib.parse import urljoin

import django
import pytest
from django.conf import settings
from django.contrib.auth import get_user_model
from django.core import checks, mail
from django.core.cache import cache
from django.core.management import call_command
from django.db import connection
from django.test import Client, override_settings
from django.urls import include, path
from manual import code_block

from clipaha import Site
from clipaha._internal.scheme import hashing
from clipaha._internal.scheme.credential import read_credential
from clipaha.testing import stand_in

OLD, NEW = "her first pass phrase", "quite another phrase"
LOGIN, CHANGE, REGISTER = "/accounts/login/", "/accounts/password_change/", "/register/"
QUESTION = "/accounts/clipaha/names/"
ANY_CASE = override_settings(AUTHENTICATION_BACKENDS=["clipaha.django.backends.ClipahaBackend"])
REAL_HASH = hashing.hash

QUICK_SETTINGS = """
CLIPAHA["level"] = "low"
DEBUG = False
ALLOWED_HOSTS = ["testserver"]
INSTALLED_APPS += ["rest_framework", "rest_framework.authtoken", "axes"]
AXES_ENABLED = False
LOGIN_REDIRECT_URL = "/accounts/password_change/done/"
if "MAILERS" in globals():
    MAILERS = {"default": {"BACKEND": "django.core.mail.backends.locmem.EmailBackend"}}
else:
    EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
PASSWORD_HASHERS = [
    "django.contrib.auth.hashers.MD5PasswordHasher",
    "django.contrib.auth.hashers.PBKDF2PasswordHasher",
]
DATABASES["default"]["OPTIONS"] = {"init_command": "PRAGMA synchronous = OFF"}
"""

MORE_URLS = """
from django.views.generic import CreateView
from rest_framework.authtoken.views import obtain_auth_token
from clipaha.django.forms import UserCreationForm
view = CreateView.as_view(
    form_class=UserCreationForm, template_name="clipaha/login.html", success_url="/accounts/login/"
)
urlpatterns += [
    path("register/", view),
    path("api-auth/", include("rest_framework.urls")),
    path("token/", obtain_auth_token),
]
"""


def append(file, *parts):
    file.write_text("\n".join([file.read_text(), *parts]))


def start_project(folder, more_settings=""):
    subprocess.run([sys.executable, "-m", "django", "startproject", "fresh", folder], check=True)
    guide = code_block("django.md", "CLIPAHA = "), code_block("django.md", '"legacy": True')
    append(folder / "fresh/settings.py", *guide, QUICK_SETTINGS, more_settings)
    urls = code_block("django.md", "clipaha.django.urls")
    append(folder / "fresh/urls.py", "from django.urls import include", urls, MORE_URLS)


@pytest.fixture(scope="module", autouse=True)
def project(tmp_path_factory):
    if not settings.configured:
        folder = tmp_path_factory.mktemp("django")
        start_project(folder)
        with pytest.MonkeyPatch.context() as patch:
            patch.syspath_prepend(folder)
            patch.setenv("DJANGO_SETTINGS_MODULE", "fresh.settings")
            django.setup()
        call_command("migrate", verbosity=0)
    return settings.BASE_DIR


@pytest.fixture(autouse=True)
def server_hashes(project, monkeypatch):
    """Empties the tables, and lists each name that the server hashes for, with the stand-in."""
    with connection.constraint_checks_disabled(), connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if not re.match("django_(mig|content)|auth_perm|clipaha", table):
                cursor.execute(f"DELETE FROM {table}")
    cache.clear()
    mail.outbox = []
    names = []

    def hash(*, id, username, password, level, text):
        names.append(username)
        fields = stand_in(Site(id, level, text), username, password).fields
        return read_credential(fields["hash"]).hash

    monkeypatch.setattr(hashing, "hash", hash)
    return names


def clipaha_settings(**options):
    return override_settings(CLIPAHA={"id": "example.com", "level": "low", **options})


def more_urls(**views):
    urls = ModuleType("urls")
    own = [path(f"{name}/", view) for name, view in views.items()]
    urls.urlpatterns = [*own, path("", include(settings.ROOT_URLCONF))]
    return override_settings(ROOT_URLCONF=urls)


def site():
    from clipaha.django.conf import current_site

    return current_site()


def record(name="ann", password=OLD, *aliases):
    return stand_in(site(), name, password, aliases=aliases).record


def credential(password=OLD, name="ann", new=False):
    return stand_in(site(), name, password, new=new).fields["hash"]


def add(name="ann", stored=None, **columns):
    """Inserts a row as it is."""
    users = get_user_model().objects
    users.bulk_create([users.model(username=name, password=stored or record(name), **columns)])
    return users.get(username=name)


def rows():
    return dict(get_user_model().objects.values_list("username", "password"))


def kinds():
    return {name: re.match(r"!|[^$]*", stored)[0] for name, stored in rows().items()}


def check_ids(**options):
    return [each.id[8:] for each in checks.run_checks(**options) if each.id.startswith("clipaha")]


def mailed_link():
    return re.search(r"http://testserver(/\S+)", mail.outbox[-1].body)[1]


class Page(HTMLParser):
    """The forms of a response, each as its attributes and those of its inputs."""

    def __init__(self, response):
        super().__init__()
        self.forms = []
        self.feed(response.text)

    def handle_starttag(self, tag, attrs):
        if tag == "form":
            self.forms.append((dict(attrs), []))
        elif tag == "input" and self.forms:
            self.forms[-1][1].append(dict(attrs))


def opted_in(response):
    [found] = [form for form in Page(response).forms if "data-clipaha" in form[0]]
    return found


def posted_by(response, password, new, typed):
    """Returns what the page's script would post, going by the markup alone."""
    form, inputs = opted_in(response)

    def value(input):
        return typed.get(input.get("name"), input.get("value") or "")

    [username, *_] = (value(each) for each in inputs if each.get("autocomplete") == "username")
    aliases = [value(each) for each in inputs if "data-clipaha-alias" in each and value(each)]
    is_sent = ("checkbox", "radio", "submit")
    data = {e["name"]: value(e) for e in inputs if e.get("name") and (e.get("type") not in is_sent)}
    for input in (each for each in inputs if each.get("type") == "password"):
        assert not {"name", "value"} & input.keys()
        is_new, shows = input["autocomplete"] == "new-password", "data-clipaha-plaintext" in input
        page = Site(
            form["data-clipaha"],
            form["data-clipaha-level"],
            form.get("data-clipaha-text", "standard"),
            form.get("data-clipaha-previous-levels", "").split(),
            legacy=shows and (lambda *_: False),
            decoy="unused",
            check_passwords=shows,
        )
        if text := new if is_new else password:
            others = aliases if is_new or not new else []
            made = stand_in(page, username, text, new=is_new, aliases=others)
            data[input["data-clipaha-name"]] = made.fields["hash"]
    return form.get("action") or "", data | typed


class Visitor(Client):
    page = None

    def open(self, address):
        self.page = self.get(address, follow=True)
        return self.page

    def send(self, address, data):
        self.page = self.post(address, data, follow=True)
        return self.page

    def submit(self, address, password=None, new=None, /, **typed):
        """Fills in the page at `address`, or the one shown, and returns the next."""
        page = self.open(address) if address else self.page
        action, data = posted_by(page, password, new, typed)
        return self.send(urljoin(self.path, action), data)

    def sign_in(self, name="ann", password=OLD):
        self.submit(LOGIN, password, username=name, login=name)
        return self.is_signed_in

    @property
    def path(self):
        return self.page.request["PATH_INFO"]

    @property
    def is_signed_in(self):
        return self.get(LOGIN).wsgi_request.user.is_authenticated


def signs_in(name="ann", password=OLD):
    return Visitor().sign_in(name, password)


def signed_in(user):
    visitor = Visitor()
    visitor.force_login(user)
    return visitor


def result(response):
    found = re.findall(r'<meta name="clipaha-result" content="(\w+)"( data-moved)?', response.text)
    assert not found or "/clipaha.js" in response.text
    return [f"{word}, unmoved" if unmoved else word for word, unmoved in found]
