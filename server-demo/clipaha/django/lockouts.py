"""Has django-axes count every spelling of a name as one, as Clipaha's hash does."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.module_loading import import_string

from clipaha.django.names import canonical, user_model


class CountedName:
    """An `AXES_USERNAME_CALLABLE` around the project's own, if it has one."""

    def __init__(self, own: Any) -> None:
        self.own: Any = own.own if isinstance(own, CountedName) else own

    def __call__(self, request: HttpRequest, credentials: Any = None) -> Any:
        if self.own:
            own = import_string(self.own) if isinstance(self.own, str) else self.own
            name = own(request, credentials)
        else:
            posted = credentials or getattr(request, "data", request.POST)
            # Django's login form says `username`, and allauth `email`, whatever the model's field.
            own_field = str(getattr(settings, "AXES_USERNAME_FORM_FIELD", ""))
            fields = (own_field, user_model().USERNAME_FIELD, "username", "email")
            name = next(filter(None, map(posted.get, fields)), None)
        return canonical(name) or name
