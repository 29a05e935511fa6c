"""A project fresh from `startproject`, with the lines of docs/sites.md added."""

import subprocess
import sys

from manual import code_block

QUICK_SETTINGS = """
CLIPAHA["level"] = "low"
ALLOWED_HOSTS = ["testserver"]
EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
PASSWORD_HASHERS = [
    "django.contrib.auth.hashers.MD5PasswordHasher",
    "django.contrib.auth.hashers.PBKDF2PasswordHasher",
]
DATABASES["default"]["OPTIONS"] = {"init_command": "PRAGMA synchronous = OFF"}
"""

REGISTRATION = """
from django.views.generic import CreateView
from clipaha.django.forms import UserCreationForm
view = CreateView.as_view(
    form_class=UserCreationForm, template_name="clipaha/login.html", success_url="/accounts/login/"
)
urlpatterns += [path("register/", view)]
"""


def append(path, *parts):
    path.write_text("\n".join([path.read_text(), *parts]))


def start_project(folder, settings=""):
    subprocess.run([sys.executable, "-m", "django", "startproject", "fresh", folder], check=True)
    guide = code_block("sites.md", "CLIPAHA = ")
    append(folder / "fresh/settings.py", guide, QUICK_SETTINGS, settings)
    urls = code_block("sites.md", "clipaha.django.urls")
    append(folder / "fresh/urls.py", "from django.urls import include", urls, REGISTRATION)
