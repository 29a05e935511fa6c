"""Writes a reverse proxy's configuration, from the templates in configs/."""

import re
from collections.abc import Sequence
from itertools import count

from jinja2 import Environment, PackageLoader, StrictUndefined

from clipaha_demo.settings import SetupError
from clipaha_gate.origins import Origin, Protection

PROXIES = ("nginx", "caddy", "traefik")
_FIRST_PORT = 8080


def write_config(
    proxy: str,
    protection: Protection,
    listens_at: str,
    upstreams: Sequence[str],
    tls: tuple[str, str] | None,
) -> str:
    """`upstreams` are where the applications listen, in the order of their origins."""
    origins = protection.origins
    upstreams = upstreams or [f"127.0.0.1:{port}" for port, _ in zip(count(_FIRST_PORT), origins)]
    if len(upstreams) != len(origins):
        raise SetupError(f"Give one address for each of: {', '.join(map(str, origins))}.")
    if any(re.search(r'["\\$\n{}]', path) for path in tls or ()):
        raise SetupError("The paths of --tls must hold no quote, backslash, dollar or brace.")
    templates = Environment(
        loader=PackageLoader(__package__, "configs"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    apps = [*zip(origins, map(_upstream, upstreams), strict=True)]
    values = {"gate": protection.gate, "listens_at": listens_at, "apps": apps, "tls": tls}
    return templates.get_template(f"{proxy}.jinja").render(values).rstrip()


def _upstream(address: str) -> Origin:
    origin = Origin.parse(address if "://" in address else f"http://{address}")
    if origin is None or origin.is_https:
        raise SetupError(f"An application's address looks like 127.0.0.1:8080, not {address!r}.")
    return origin
