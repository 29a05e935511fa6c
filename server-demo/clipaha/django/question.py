"""Asks a signed-in user for her password, so that it also works under a name that it lacks."""

from typing import Any
from urllib.parse import urljoin

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponseBase, QueryDict
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.debug import sensitive_variables

from clipaha.django.conf import current_site
from clipaha.django.forms import HashedPasswordsMixin
from clipaha.django.library import auth_library
from clipaha.django.logins import replace_record
from clipaha.django.markup import MARKER
from clipaha.django.names import AnyUser, distinct, login_names
from clipaha.django.pages import url_or_none
from clipaha.django.visit import current_visit

#: In the session: where the visitor was going when she was sent to the question.
DESTINATION = "_clipaha_destination"
#: In the query of a held POST that comes again with the password, and the field of its names.
_HELD = "clipaha-names"


class NamesForm(HashedPasswordsMixin, forms.Form):
    password = forms.CharField(
        label=gettext_lazy("Password"), widget=forms.PasswordInput({"autofocus": True})
    )

    def __init__(self, request: HttpRequest, data: Any, pending: list[str] | None = None) -> None:
        super().__init__(data)
        user: AnyUser = request.user
        self.request, self.user = request, user
        present = login_names(self.user)
        uncovered = current_site().missing_names(user.password, present)
        #: The first of them proves the password. With none, only a reset helps.
        self.covered = [name for name in present if name not in uncovered]
        self.names = distinct([*self.covered[:1], *(pending or []), *present])
        #: An old record signs in under any name, so its user loses nothing by declining.
        self.is_old = not user.password.startswith("clipaha")
        self.missing = [name for name in self.names if name not in self.covered]

    @sensitive_variables()
    def clean_password(self) -> None:
        """Stores the record, since a valid form has nothing else to do."""
        visit = current_visit.get()
        assert visit is not None
        if not auth_library().allows_guess(self.request):
            raise ValidationError(gettext("Too many attempts. Try again later."), code="throttled")
        password, site = self.cleaned_data["password"], current_site()
        record = site.add_names(password, self.user.password, names=self.names)
        visit.tried = True
        if not (record and replace_record(self.request, self.user, record)):
            raise ValidationError(gettext("That is not your password."), code="password_incorrect")
        visit.succeeded, visit.accepted = True, record


def show(form: NamesForm, **context: object) -> HttpResponseBase:
    library = auth_library()
    context |= {"form": form, "layout": library.layout, "reset": url_or_none(library.reset_url)}
    response = render(form.request, "clipaha/names.html", context)
    add_never_cache_headers(response)
    return response


def ask_on_the_way(request: HttpRequest, response: HttpResponseBase) -> None:
    """Turns a redirect aside, to the question."""
    question = url_or_none("clipaha_names")
    if question and response.status_code in (302, 303) and hasattr(request, "session"):
        request.session[DESTINATION] = urljoin(request.path, response["Location"])
        response["Location"] = question


def can_hold(request: HttpRequest) -> bool:
    """Says whether the request is a form's that can be written into a page and be posted again."""
    is_form = request.method == "POST" and request.POST and not request.FILES
    is_navigation = request.headers.get("Sec-Fetch-Mode", "navigate") == "navigate"
    is_secret = any("password" in name.lower() for name in request.POST)
    return bool(is_form and is_navigation and not is_secret)


def hold(request: HttpRequest, names: list[str], form: NamesForm | None = None) -> HttpResponseBase:
    """Answers a POST that would give the account `names` with a page that posts it again."""
    query = request.GET.copy()
    query[_HELD] = ""
    fields = [(key, value) for key, values in request.POST.lists() for value in values]
    fields += [(_HELD, name) for name in names]
    return show(
        form or NamesForm(request, None, names), held=fields, action=f"?{query.urlencode()}"
    )


@sensitive_variables()
def release(request: HttpRequest) -> HttpResponseBase | None:
    """Takes the password out of a held POST. If it is right, the view gets the rest."""
    if not (_HELD in request.GET and _HELD in request.POST and request.user.is_authenticated):
        return None
    posted = request.POST
    request.POST = _without(posted, _HELD, MARKER, "password")  # type: ignore[assignment]
    request.GET = _without(request.GET, _HELD)  # type: ignore[assignment]
    request.META["QUERY_STRING"] = request.GET.urlencode()
    form = NamesForm(request, posted, posted.getlist(_HELD))
    return None if form.is_valid() else hold(request, posted.getlist(_HELD), form)


def _without(fields: QueryDict, *names: str) -> QueryDict:
    rest = fields.copy()
    for name in names:
        rest.pop(name, None)
    return rest
