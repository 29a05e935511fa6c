"""In place of `allauth.urls`: the same paths and names, and Clipaha's own."""

from allauth import urls

from clipaha.django import own_urls

urlpatterns = [*urls.urlpatterns, *own_urls.urlpatterns]
