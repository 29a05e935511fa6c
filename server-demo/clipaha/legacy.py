"""Checks a password against a record that other software wrote, for a site's own `legacy`."""

from clipaha._internal.server.old_formats import verify

__all__ = ["verify"]
