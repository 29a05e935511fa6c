"""Clipaha for a Flask site with WTForms. It knows no database: the site stores the records."""

from clipaha.flask.extension import Clipaha
from clipaha.flask.fields import ClipahaField, UsernameField

__all__ = ["Clipaha", "ClipahaField", "UsernameField"]
