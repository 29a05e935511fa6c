"""Names the options of allauth that Clipaha cannot serve."""

from collections.abc import Iterator

from allauth import app_settings as allauth_settings
from allauth.account import app_settings
from allauth.account.adapter import DefaultAccountAdapter
from django.core.checks import CheckMessage, Error
from django.utils.module_loading import import_string

from clipaha.django.allauth.apps import project_adapter_path
from clipaha.django.conf import options


def check_allauth() -> Iterator[CheckMessage]:
    if app_settings.LoginMethod.PHONE in app_settings.LOGIN_METHODS:
        yield Error(
            "A phone number cannot be a login name, because one number is typed in many ways.",
            hint='Take "phone" out of ACCOUNT_LOGIN_METHODS.',
            id="clipaha.E009",
        )
    if allauth_settings.HEADLESS_ENABLED:
        yield Error(
            "Clipaha's script does not run in the clients of allauth.headless, and a user who has "
            "moved cannot sign in there with a password.",
            hint="Have the clients post credentials, and then silence this check.",
            id="clipaha.E010",
        )
    adapter = import_string(path := project_adapter_path())
    is_own = adapter.clean_password is not DefaultAccountAdapter.clean_password
    if is_own and options().get("check_passwords") is not False:
        yield Error(
            f"{path}.clean_password is given a credential, not the password.",
            hint='Make its rule one of AUTH_PASSWORD_VALIDATORS, or set "check_passwords" to False '
            "in CLIPAHA and have it pass credentials.",
            id="clipaha.E011",
        )
