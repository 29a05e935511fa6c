"""Which origins the gate protects, and whom each admits."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from clipaha._internal.scheme.text import canonical_username
from clipaha_demo.settings import SetupError

_DEFAULT_PORTS = {"http": 80, "https": 443}
_ORIGIN = re.compile(r"(https?)://([a-z0-9_.-]{1,253}|\[[0-9a-f:]{2,39}\])(?::([0-9]{1,5}))?/?")


@dataclass(frozen=True)
class Origin:
    scheme: str
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Returns None for anything but a scheme, a host and perhaps a port."""
        match = _ORIGIN.fullmatch(text.strip().lower())
        return cls(match[1], match[2], int(match[3] or _DEFAULT_PORTS[match[1]])) if match else None

    @property
    def address(self) -> str:
        """As a browser writes it in the Host header."""
        return self.host if self.port == _DEFAULT_PORTS[self.scheme] else f"{self.host}:{self.port}"

    @property
    def is_https(self) -> bool:
        return self.scheme == "https"

    def __str__(self) -> str:
        return f"{self.scheme}://{self.address}"


@dataclass(frozen=True)
class Protection:
    gate: Origin
    #: The canonical names that each origin admits. None admits every user.
    origins: Mapping[Origin, frozenset[str] | None]

    def admits(self, origin: Origin | None, username: str) -> bool:
        names = self.origins.get(origin, frozenset()) if origin else frozenset()
        return names is None or username in names

    def open_to(self, username: str) -> list[str]:
        return [str(origin) for origin in self.origins if self.admits(origin, username)]


def read_protection(url: str, protect: Iterable[str]) -> Protection:
    """Reads `--url`, and each `--protect ORIGIN[=NAME,…]`. Raises `SetupError`, `ClipahaError`."""
    gate = _origin("--url", url)
    origins: dict[Origin, frozenset[str] | None] = {}
    for rule in protect:
        address, has_names, listed = rule.partition("=")
        origin = _origin("--protect", address)
        names = frozenset(canonical_username(name) for name in listed.split(",") if name.strip())
        if has_names and not names:
            raise SetupError(f"--protect {rule} names nobody. Leave out the = to admit every user.")
        admitted = names or None
        # Browsers send a host's cookies to all of its ports, and so to every application there.
        if origin.host == gate.host:
            raise SetupError(f"{origin} would see the gate's cookies. Give it a host of its own.")
        if any(other.host == origin.host and admitted != origins[other] for other in origins):
            raise SetupError(f"Every --protect on {origin.host} must admit the same users.")
        origins[origin] = admitted
    return Protection(gate, origins)


def _origin(flag: str, text: str) -> Origin:
    origin = Origin.parse(text)
    if origin is None or not 0 < origin.port < 2**16:
        raise SetupError(f"{flag} takes an origin such as https://example.com, not {text!r}.")
    return origin
