"""pass: a tree of gpg files, matched by name, so that listing decrypts nothing."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import HostError
from ..files import replace_file
from . import pass_entry
from .interface import ANSWER_SECONDS, DIALOG_SECONDS, Entry, Login
from .programs import Capture, locate, run

_MAX_STATUS_BYTES = 64 * 1024
# libgpg-error's numbers, which are the low half of a status code.
_CANCELLED = {99, 198}
_NO_SECRET_KEY = 17


@dataclass(frozen=True, repr=False, kw_only=True)
class _PassLogin(Login):
    plaintext: bytes
    ciphertext: bytes


class PasswordStore:
    def __init__(self) -> None:
        self._root = Path(os.environ.get("PASSWORD_STORE_DIR") or Path.home() / ".password-store")

    def check(self) -> None:
        locate("pass")
        locate(_gpg())
        if not self._root.is_dir():
            raise HostError("not-installed", f"There is no store at {self._root}. Run: pass init")

    def find(self, origin: str) -> list[Entry]:
        self.check()
        sites = pass_entry.site_names(origin)
        keys = sorted(key for key in _walk(str(self._root)) if _belongs(key, sites))
        return [Entry(key, key, pass_entry.listed_username(key, sites)) for key in keys]

    def unlock(self, master_password: str) -> None:
        """gpg asks for its passphrase by itself, when an entry is read."""
        self.check()

    def read(self, key: str, origin: str) -> Login:
        sites = pass_entry.site_names(origin)
        file = self._root / f"{key}.gpg"
        if not (_belongs(key, sites) and file.is_file()):
            raise HostError("not-found", "The store has no such entry for this site.")
        ciphertext = _ciphertext(file)
        plaintext = _decrypt(ciphertext)
        username, password, record = pass_entry.parse(plaintext)
        username = username or pass_entry.listed_username(key, sites)
        return _PassLogin(username, password, record, plaintext=plaintext, ciphertext=ciphertext)

    def write(self, key: str, seen: Login, record: str) -> None:
        assert isinstance(seen, _PassLogin)
        # An alias stays a link, and its target keeps the readers of the target's folder.
        file = (self._root / f"{key}.gpg").resolve()
        ciphertext = _encrypt(pass_entry.with_record(seen.plaintext, record), file)

        def refuse_if_edited() -> None:
            if _ciphertext(file) != seen.ciphertext:
                raise HostError("conflict", "The entry was edited, so no hash was saved.")

        replace_file(file, ciphertext, stat.S_IMODE(file.stat().st_mode), refuse_if_edited)
        self._commit(file, key)

    def _commit(self, file: Path, key: str) -> None:
        """Commits this file alone, where `pass insert` would take along whatever is staged."""
        root = self._root.resolve()
        folders = [folder for folder in file.parents if folder.is_relative_to(root)]
        if not any((folder / ".git").exists() for folder in folders):
            return

        def git(*arguments: str) -> bool:
            options = ["--literal-pathspecs", "-C", str(file.parent)]
            return run("git", [*options, *arguments], seconds=DIALOG_SECONDS)

        signed = git("config", "--get", "pass.signcommits", "^(true|yes|on|1)$")
        options = [f"--message=Save the Clipaha hash of {key}.", *(["-S"] if signed else [])]
        if not (git("add", "--", file.name) and git("commit", *options, "--", file.name)):
            raise HostError("failed", "The hash is saved but not committed. See: pass git status")


def _walk(folder: str, prefix: str = "", linked: tuple[str, ...] = ()) -> Iterator[str]:
    """Every entry's name. Links are followed, as pass does, but never round in a circle."""
    try:
        children = list(os.scandir(folder))
    except PermissionError:
        return
    for child in children:
        name = child.name
        if name.startswith("."):
            continue
        if child.is_symlink():
            target = os.path.realpath(child)
            if os.path.isdir(target):
                if target not in linked and not Path(folder).resolve().is_relative_to(target):
                    yield from _walk(child.path, f"{prefix}{name}/", (*linked, target))
            elif name.endswith(".gpg") and os.path.isfile(target):
                yield prefix + name.removesuffix(".gpg")
        elif child.is_dir():
            yield from _walk(child.path, f"{prefix}{name}/", linked)
        elif name.endswith(".gpg"):
            yield prefix + name.removesuffix(".gpg")


def _belongs(key: str, sites: set[str]) -> bool:
    """True if the key names the site, stays inside the store and can be sent as text."""
    parts = key.lower().split("/")
    return not sites.isdisjoint(parts) and all(
        re.fullmatch(r"[^.\ud800-\udfff][^\ud800-\udfff]*", part) for part in parts
    )


def _ciphertext(file: Path) -> bytes:
    with file.open("rb") as opened:
        return _within_limit(opened.read(pass_entry.MAX_ENTRY_BYTES + 1))


def _within_limit(entry: bytes) -> bytes:
    if len(entry) > pass_entry.MAX_ENTRY_BYTES:
        raise HostError("too-large", f"The entry is over {pass_entry.MAX_ENTRY_BYTES} bytes.")
    return entry


def _gpg() -> str:
    """The one that pass would choose."""
    return "gpg2" if shutil.which("gpg2") else "gpg"


def _decrypt(ciphertext: bytes) -> bytes:
    """Does what `pass show` does, whose --quiet would hide why a decryption failed."""
    options = os.environ.get("PASSWORD_STORE_GPG_OPTS", "").split()
    with Capture(pass_entry.MAX_ENTRY_BYTES) as text, Capture(_MAX_STATUS_BYTES) as status:
        # A banner on standard output would pass for the first line, which is the password.
        options += ["--enable-special-filenames", f"--output=-&{text.descriptor}"]
        options += ["--batch", f"--status-fd={status.descriptor}", "--decrypt"]
        captures = [text, status]
        succeeded = run(
            _gpg(), options, seconds=DIALOG_SECONDS, stdin=ciphertext, captures=captures
        )
    plaintext = _within_limit(text.data)
    if not (succeeded and b"DECRYPTION_OKAY" in status.data):
        raise _explain(status.data)
    return plaintext


def _explain(status: bytes) -> HostError:
    """Reads gpg's status lines, which unlike its messages are the same in every language."""
    codes = {int(code) & 0xFFFF for code in re.findall(rb"ERROR pkdecrypt_failed (\d+)", status)}
    if codes & _CANCELLED:
        return HostError("denied", "gpg's request for the passphrase was cancelled.")
    if codes - {_NO_SECRET_KEY}:
        advice = "Unlock it by running pass in a terminal, or install a graphical pinentry."
        return HostError("locked", f"Your gpg key is locked. {advice}")
    if b"NO_SECKEY" in status:
        return HostError("bad-entry", "gpg has no key for the entry. Is your key or card here?")
    return HostError("bad-entry", "gpg could not decrypt the entry. See what pass show says.")


def _encrypt(plaintext: bytes, file: Path) -> bytes:
    """Lets pass encrypt for the file's readers in a scratch store, leaving the real one intact."""
    lists = (folder / ".gpg-id" for folder in file.parents)
    readers = next((path for path in lists if path.is_file()), None)
    with tempfile.TemporaryDirectory() as scratch:
        for path in readers.parent.glob(".gpg-id*") if readers else []:
            shutil.copy(path, scratch)
        if not run(
            "pass",
            ["insert", "--multiline", "entry"],
            seconds=ANSWER_SECONDS,
            stdin=plaintext,
            environment={"PASSWORD_STORE_DIR": scratch},
        ):
            advice = "Check that each key in .gpg-id is present, trusted and not expired."
            raise HostError("failed", f"gpg could not encrypt, so no hash was saved. {advice}")
        return _ciphertext(Path(scratch, "entry.gpg"))
