"""allauth's answers to what Clipaha asks of an auth library."""

from typing import Any

from allauth.account import app_settings
from allauth.account.app_settings import LoginMethod
from allauth.account.models import EmailAddress
from allauth.core import ratelimit
from django.conf import settings
from django.http import HttpRequest

from clipaha._internal.scheme.credential import MAX_NAMES
from clipaha.django.library import AuthLibrary
from clipaha.django.names import user_model

_PAGES = ("login", "signup", "password_change", "password_set", "password_reset_from_key")


def signs_in_by_address() -> bool:
    return LoginMethod.EMAIL in app_settings.LOGIN_METHODS


class Allauth(AuthLibrary):
    backends = (*AuthLibrary.backends, "allauth.")
    layout = "account/base_entrance.html"
    reset_url = "account_reset_password"
    urls = "clipaha.django.allauth.urls"
    templates = (
        *AuthLibrary.templates,
        *(f"account/{page}.html" for page in (*_PAGES, "reauthenticate")),
    )
    most_names = MAX_NAMES

    def forms(self) -> tuple[type, ...]:
        from allauth.account import forms  # It imports the project's own sign-up form.

        own = (forms.LoginForm, forms.SignupForm, forms.ReauthenticateForm)
        return *super().forms(), *own, forms.PasswordVerificationMixin

    def name_fields(self, user: Any) -> list[str]:
        by_username = LoginMethod.USERNAME in app_settings.LOGIN_METHODS
        fields = [
            by_username and app_settings.USER_MODEL_USERNAME_FIELD,
            signs_in_by_address() and app_settings.USER_MODEL_EMAIL_FIELD,
        ]
        # The admin's login takes the username, also where allauth makes one up for everyone.
        if getattr(user, "is_staff", False) or not any(fields):
            fields.append(user_model().USERNAME_FIELD)
        return [field for field in fields if field]

    def name_inputs(self) -> list[str]:
        return [name for name in ("username", "email") if name in app_settings.LOGIN_METHODS]

    def further_names(self, user: Any) -> list[str]:
        # A migration's model may have no table of addresses beside it yet.
        if not (signs_in_by_address() and isinstance(user, user_model())) or user._state.adding:
            return []
        addresses = EmailAddress.objects.filter(user_id=user.pk).order_by("-primary", "pk")
        return list(addresses.values_list("email", flat=True))

    def min_length(self) -> int:
        # allauth drops this rule once there is a validator, and Clipaha always adds one.
        return int(getattr(settings, "ACCOUNT_PASSWORD_MIN_LENGTH", 6) or 0)

    def allows_guess(self, request: HttpRequest) -> bool:
        return bool(ratelimit.consume(request, action="change_password", user=request.user))
