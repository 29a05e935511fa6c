"""gopass, through its command line, which alone knows the user's mounts and their encryption."""

import os

from ..errors import HostError
from . import gpg, pass_entry
from .interface import ANSWER_SECONDS, DIALOG_SECONDS, Login
from .pass_family import PEEK_SECONDS, Decrypted, PassFamily
from .programs import Capture, run

MAX_LISTING_BYTES = 8 * 1024 * 1024

# A sign-in waits for no git remote. gopass sends the commits at its next sync.
_OFFLINE = {
    "GOPASS_NO_AUTOSYNC": "true",
    "GOPASS_NO_NOTIFY": "true",
    "GOPASS_NO_REMINDER": "true",
    "GOPASS_CONFIG_COUNT": "1",
    "GOPASS_CONFIG_KEY_0": "core.autopush",
    "GOPASS_CONFIG_VALUE_0": "false",
}


class Gopass(PassFamily):
    def check(self) -> None:
        self._keys()

    def delete(self, seen: Login) -> None:
        arguments = ["rm", "--force", "--", seen.key]
        if not run("gopass", arguments, seconds=DIALOG_SECONDS, environment=_OFFLINE):
            raise HostError("failed", "gopass kept the spare entry. Delete it with gopass rm.")

    def _keys(self) -> list[str]:
        with Capture(MAX_LISTING_BYTES) as names:
            arguments = ["ls", "--flat"]
            ok = run(
                "gopass", arguments, seconds=ANSWER_SECONDS, environment=_OFFLINE, stdout=names
            )
        if len(names.data) > MAX_LISTING_BYTES:
            raise HostError("too-large", f"gopass listed over {MAX_LISTING_BYTES} bytes of names.")
        if not ok:
            # Debian's package `gopass` is another program, which fails here too.
            cause = "gopass has no store, or is not the program from gopass.pw."
            raise HostError("not-installed", f"{cause} Run: gopass setup")
        return os.fsdecode(names.data).split("\n")

    def _exists(self, key: str) -> bool:
        # `gopass show` would answer a folder's name with a listing.
        return key in self._keys()

    def _version(self, key: str) -> None:
        return None

    def _decrypt(self, key: str, *, ask: bool) -> bytes:
        with Capture(pass_entry.MAX_ENTRY_BYTES) as text, Capture(gpg.MAX_STATUS_BYTES) as status:
            options = f"{os.environ.get('GOPASS_GPG_OPTS', '')} --status-fd={status.descriptor}"
            environment = {**_OFFLINE, "GOPASS_GPG_OPTS": options}
            if not ask:
                # A wrong passphrase keeps a store under age from asking for the right one.
                environment["GOPASS_AGE_PASSWORD"] = "none"
                environment["GOPASS_GPG_OPTS"] += f" {gpg.NEVER_ASK}"
            succeeded = run(
                "gopass",
                ["show", "--noparsing", "--unsafe", "--alsoclip=false", "--", key],
                seconds=DIALOG_SECONDS if ask else PEEK_SECONDS,
                environment=environment,
                captures=[status],
                stdout=text,
            )
        plaintext = pass_entry.within_limit(text.data)
        if not succeeded:
            raise gpg.decryption_error(status.data, "gopass")
        return plaintext

    def _put(self, key: str, plaintext: bytes, seen: Decrypted | None, what: str) -> None:
        if seen and self._decrypt(key, ask=True) != seen.plaintext:
            raise HostError("conflict", f"The entry was edited, so the {what} was not saved.")
        # Without --force, gopass refuses a name that is taken.
        arguments = ["insert", *(["--force"] if seen else []), "--", key]
        if not run(
            "gopass", arguments, seconds=DIALOG_SECONDS, stdin=plaintext, environment=_OFFLINE
        ):
            advice = "The store may be read-only, or a recipient's key missing. Run: gopass fsck"
            raise HostError("failed", f"gopass did not save the {what}. {advice}")
