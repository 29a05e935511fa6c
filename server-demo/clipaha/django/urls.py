"""In place of `django.contrib.auth.urls`: the same paths and names, and Clipaha's own."""

from django.contrib.auth import urls, views
from django.urls import URLPattern

from clipaha.django import own_urls
from clipaha.django.forms import PasswordChangeForm, SetPasswordForm
from clipaha.django.views import LoginView

_VIEWS = {
    "login": LoginView.as_view(),
    "password_change": views.PasswordChangeView.as_view(form_class=PasswordChangeForm),
    "password_reset_confirm": views.PasswordResetConfirmView.as_view(form_class=SetPasswordForm),
}

urlpatterns = [
    *(
        URLPattern(url.pattern, _VIEWS.get(str(url.name), url.callback), name=url.name)
        for url in urls.urlpatterns
        if isinstance(url, URLPattern)
    ),
    *own_urls.urlpatterns,
]
