"""Reads a PostgreSQL URL as libpq and hosting providers write it, for the pg8000 driver."""

import ssl

from sqlalchemy import URL, Engine, create_engine

from clipaha_demo.settings import SetupError

_TLS_OPTIONS = ("sslmode", "sslrootcert", "sslcert", "sslkey")
_DRIVER_OPTIONS = ("application_name", "database", "host", "password", "port", "unix_sock", "user")
_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")


def postgresql_engine(url: URL) -> Engine:
    """Raises `SetupError` for an option that would otherwise be ignored."""
    options = {name: values[-1] for name, values in url.normalized_query.items()}
    known = (*_TLS_OPTIONS, *_DRIVER_OPTIONS)
    if unknown := sorted(set(options) - set(known)):
        raise SetupError(f"Remove {unknown[0]} from --database, which knows {', '.join(known)}.")
    try:
        tls = _ssl_context(*(options.pop(name, None) for name in _TLS_OPTIONS))
    except OSError as error:
        raise SetupError(f"A certificate or key in --database cannot be read: {error}") from None
    url = url.set(drivername="postgresql+pg8000", query=options)
    arguments = {"ssl_context": tls}
    return create_engine(url, hide_parameters=True, pool_pre_ping=True, connect_args=arguments)


def _ssl_context(
    mode: str | None, root: str | None, certificate: str | None, key: str | None
) -> ssl.SSLContext | bool | None:
    """To pg8000, False means no TLS, and None means TLS if the server offers it."""
    mode = mode or ("verify-full" if root == "system" else "prefer")
    if mode not in _MODES:
        raise SetupError(f"The sslmode in --database must be one of {', '.join(_MODES)}.")
    if mode == "disable":
        return False
    if mode in ("allow", "prefer") and not certificate:
        return None
    context = ssl.create_default_context(cafile=None if root == "system" else root)
    context.check_hostname = mode == "verify-full"
    # As in libpq, `require` checks the certificate only if it is given a root to check it by.
    if not (root or mode.startswith("verify-")):
        context.verify_mode = ssl.CERT_NONE
    if certificate:
        context.load_cert_chain(certificate, key)
    return context
