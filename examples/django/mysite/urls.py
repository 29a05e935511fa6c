from django.contrib import admin
from django.urls import include, path, reverse_lazy
from django.views.decorators.debug import sensitive_post_parameters
from django.views.generic import CreateView, TemplateView

from clipaha.django.forms import UserCreationForm
from mysite.views import LoginView, PasswordChangeView

register = CreateView.as_view(
    form_class=UserCreationForm,
    template_name="registration/register.html",
    success_url=reverse_lazy("login"),
)

urlpatterns = [
    path("", TemplateView.as_view(template_name="home.html")),
    path("accounts/login/", LoginView.as_view()),
    path("accounts/password_change/", PasswordChangeView.as_view()),
    path("accounts/", include("clipaha.django.urls")),
    path("accounts/register/", sensitive_post_parameters()(register), name="register"),
    path("admin/", admin.site.urls),
]
