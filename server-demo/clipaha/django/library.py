"""What differs between the auth libraries that Clipaha plugs into."""

from typing import Any

from django.apps import apps
from django.contrib.auth import get_user_model
from django.http import HttpRequest


class AuthLibrary:
    """The answers for `django.contrib.auth`. `clipaha.django.allauth` has its own."""

    #: The modules whose backends find a user by nothing but `name_fields`.
    backends: tuple[str, ...] = ("django.contrib.auth.", "clipaha.django.", "axes.")
    #: The template that the question for the password extends, and the name of the reset's URL.
    layout = "clipaha/layout.html"
    reset_url = "password_reset"
    urls = "clipaha.django.urls"
    #: The templates that show its forms, where no URL's view names them.
    templates: tuple[str, ...] = (
        "admin/login.html",
        "admin/auth/user/change_password.html",
        "registration/password_change_form.html",
    )
    #: How many names an account can have, where `further_names` adds to its fields.
    most_names = 0

    def forms(self) -> tuple[type, ...]:
        """Returns the forms that opt in by themselves, with all their subclasses."""
        from django.contrib.auth import forms  # It imports models.

        return forms.AuthenticationForm, forms.SetPasswordMixin

    def name_fields(self, user: Any) -> list[str]:
        model: Any = get_user_model()
        return [model.USERNAME_FIELD]

    def name_inputs(self) -> list[str]:
        """Returns what a sign-up form calls its login names, where that differs from the model."""
        return []

    def further_names(self, user: Any) -> list[str]:
        """Returns the login names that are kept outside the user's own row."""
        return []

    def min_length(self) -> int:
        """Returns the shortest new password that it allows in a project with no validator."""
        return 0

    def allows_guess(self, request: HttpRequest) -> bool:
        """Counts a signed-in user's attempt at her password, as its password change would."""
        return True


def auth_library() -> AuthLibrary:
    name = "clipaha_allauth" if "clipaha_allauth" in apps.app_configs else "clipaha"
    library: AuthLibrary = apps.get_app_config(name).library  # type: ignore[attr-defined]
    return library
