"""What the host needs to know of gpg, to read the entries of pass."""

import re
import shutil

from ..errors import HostError
from .interface import ANSWER_SECONDS
from .programs import Capture, run

MAX_STATUS_BYTES = 64 * 1024
# Makes gpg fail where it would ask for a passphrase.
NEVER_ASK = "--pinentry-mode=cancel"

# libgpg-error's numbers, which are the low half of a status code.
_CANCELLED = {99, 198}
_NO_SECRET_KEY = 17


def program() -> str:
    """The one that pass would choose."""
    return "gpg2" if shutil.which("gpg2") else "gpg"


def decrypts_unasked() -> bool:
    """True if the agent holds an unlocked key, and none on a card, which may want a touch."""
    with Capture(MAX_STATUS_BYTES) as output:
        request = ["--no-autostart", "KEYINFO --list", "/bye"]
        run("gpg-connect-agent", request, seconds=ANSWER_SECONDS, stdout=output)
    keys = re.findall(rb"^S KEYINFO \S+ (\S) \S+ \S+ (\S) (\S)", output.data, re.MULTILINE)
    on_card = any(kind == b"T" for kind, _, _ in keys)
    return not on_card and any(cached == b"1" or guard == b"C" for _, cached, guard in keys)


def decryption_error(status: bytes) -> HostError:
    """Reads gpg's status lines, which unlike its messages are the same in every language."""
    codes = {int(code) & 0xFFFF for code in re.findall(rb"ERROR pkdecrypt_failed (\d+)", status)}
    if codes & _CANCELLED:
        return HostError("denied", "gpg's request for the passphrase was cancelled.")
    if codes - {_NO_SECRET_KEY}:
        advice = "Unlock it by running pass in a terminal, or install a graphical pinentry."
        return HostError("locked", f"Your gpg key is locked. {advice}")
    if b"NO_SECKEY" in status:
        return HostError("bad-entry", "gpg has no key for the entry. Is your key or card here?")
    return HostError("bad-entry", "The entry does not decrypt. See what pass show says.")
