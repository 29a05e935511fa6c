"""How one run of the site is configured. `options.py` fills this from flags and the environment."""

from dataclasses import dataclass, field
from pathlib import Path


class SetupError(Exception):
    """The site cannot start as configured. The message says what to change."""


@dataclass(frozen=True)
class Settings:
    data: Path
    #: For these three, None means what the data was made with, or the default for new data.
    id: str | None = None
    level: str | None = None
    proof: str | None = None
    raise_level: bool = False
    #: Whether a login asks for the password while old records remain.
    plaintext: bool = True
    throttle: bool = True
    isolate: bool = True
    database: str | None = field(default=None, repr=False)
    redis: str | None = field(default=None, repr=False)
    smtp: str | None = field(default=None, repr=False)
    sender: str | None = None
    #: The site's public origin. Without one, this is a demo on loopback.
    url: str | None = None
    proxies: int = 0
    check_passwords: bool = False
    #: None means `secret.key` in `data`.
    key_file: Path | None = None

    @property
    def https(self) -> bool:
        return (self.url or "").startswith("https:")
