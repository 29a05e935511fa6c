"""pass: a tree of gpg files, which the host reads and replaces itself."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import HostError
from ..files import replace_file
from . import gpg, pass_entry
from .interface import ANSWER_SECONDS, DIALOG_SECONDS, Login
from .pass_family import PEEK_SECONDS, Decrypted, PassFamily
from .programs import Capture, locate, run


class PasswordStore(PassFamily):
    def __init__(self) -> None:
        super().__init__()
        self._root = Path(os.environ.get("PASSWORD_STORE_DIR") or Path.home() / ".password-store")

    def check(self) -> None:
        locate("pass")
        locate(gpg.program())
        if not self._root.is_dir():
            raise HostError("not-installed", f"pass has no store at {self._root}. Run: pass init")

    def delete(self, seen: Login) -> None:
        file = self._file(seen.key)
        file.unlink()
        try:
            self._commit(file.parent.resolve() / file.name, f"Remove {seen.key}.", "removal")
        finally:
            # Like `pass rm`, this removes a folder that is now empty. Any other refuses.
            with suppress(OSError):
                file.parent.rmdir()

    def _file(self, key: str) -> Path:
        return self._root / f"{key}.gpg"

    def _keys(self) -> Iterator[str]:
        self.check()
        return _walk(str(self._root))

    def _exists(self, key: str) -> bool:
        return self._file(key).is_file()

    def _is_alias(self, key: str) -> bool:
        return self._file(key).is_symlink()

    def _version(self, key: str) -> bytes | None:
        with suppress(OSError):
            return _ciphertext(self._file(key))
        return None

    def _decrypt(self, key: str, *, ask: bool) -> bytes:
        """Does what `pass show` does, whose --quiet would hide why a decryption failed."""
        ciphertext = pass_entry.within_limit(_ciphertext(self._file(key)))
        options = os.environ.get("PASSWORD_STORE_GPG_OPTS", "").split()
        options += [] if ask else [gpg.NEVER_ASK]
        with Capture(pass_entry.MAX_ENTRY_BYTES) as text, Capture(gpg.MAX_STATUS_BYTES) as status:
            # A banner on standard output would pass for the first line, which is the password.
            options += ["--enable-special-filenames", f"--output=-&{text.descriptor}"]
            options += ["--batch", f"--status-fd={status.descriptor}", "--decrypt"]
            succeeded = run(
                gpg.program(),
                options,
                seconds=DIALOG_SECONDS if ask else PEEK_SECONDS,
                stdin=ciphertext,
                captures=[text, status],
            )
        plaintext = pass_entry.within_limit(text.data)
        if not (succeeded and b"DECRYPTION_OKAY" in status.data):
            raise gpg.decryption_error(status.data, "pass")
        return plaintext

    def _put(self, key: str, plaintext: bytes, seen: Decrypted | None, what: str) -> None:
        # An alias stays a link, and its target keeps the readers of the target's folder.
        file = self._file(key).resolve()
        ciphertext = _encrypt(plaintext, file)

        def refuse_if_edited() -> None:
            if self._version(key) != (seen.version if seen else None):
                raise HostError("conflict", f"The entry was edited, so the {what} was not saved.")

        mode = stat.S_IMODE(file.stat().st_mode) if seen else 0o600
        replace_file(file, ciphertext, mode, refuse_if_edited)
        self._commit(file, f"Save the {what} of {key}.", what)

    def _commit(self, file: Path, message: str, what: str) -> None:
        """Commits this file alone, where `pass insert` would take along whatever is staged."""
        root = self._root.resolve()
        folders = [folder for folder in file.parents if folder.is_relative_to(root)]
        if not any((folder / ".git").exists() for folder in folders):
            return

        def git(*arguments: str) -> bool:
            options = ["--literal-pathspecs", "-C", str(file.parent)]
            return run("git", [*options, *arguments], seconds=DIALOG_SECONDS)

        signed = git("config", "--get", "pass.signcommits", "^(true|yes|on|1)$")
        options = [f"--message={message}", *(["-S"] if signed else [])]
        if not (git("add", "--", file.name) and git("commit", *options, "--", file.name)):
            advice = "See: pass git status"
            raise HostError("failed", f"The {what} is saved but not committed. {advice}")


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


def _ciphertext(file: Path) -> bytes:
    """Cut off one byte past the limit."""
    with file.open("rb") as opened:
        return opened.read(pass_entry.MAX_ENTRY_BYTES + 1)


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
            raise HostError("failed", f"gpg could not encrypt, so nothing was saved. {advice}")
        return pass_entry.within_limit(_ciphertext(Path(scratch, "entry.gpg")))
