"""Clipaha for Django: an app, a backend, forms and URLs in place of `django.contrib.auth`'s.

The forms clean a password input to a `clipaha.site.Submission`. Django's own code hands that to
`authenticate`, `set_password` and `check_password` as it would a password, and each accepts it.
"""
