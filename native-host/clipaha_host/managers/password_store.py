"""pass: a tree of gpg files, which the host reads and replaces itself."""

import os
import shutil
import stat
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .. import other_secrets
from ..errors import HostError
from ..files import replace_file
from ..pending import Pending, split_label
from . import gpg, pass_entry
from .interface import ANSWER_SECONDS, DIALOG_SECONDS, Entry, Login, Manager, Snapshot, Unfinished
from .programs import Capture, locate, run

# A listing decrypts at most this many entries to learn their logins, and waits this long for them.
MAX_PEEKED = 10
PEEK_SECONDS = 2.0

_SEE_STATUS = "See: pass git status"


class _Decrypted:
    """An entry's file and its text. Not a tuple, whose `repr` would show them."""

    def __init__(self, ciphertext: bytes, plaintext: bytes) -> None:
        self.ciphertext, self.plaintext = ciphertext, plaintext


class _Glimpse(NamedTuple):
    """What a listing needs to know of an entry, and the file of which that is true."""

    ciphertext: bytes | None
    username: str = ""
    is_offered: bool = True


class PasswordStore(Manager):
    def __init__(self) -> None:
        self._root = Path(os.environ.get("PASSWORD_STORE_DIR") or Path.home() / ".password-store")
        self._glimpses: dict[str, _Glimpse] = {}

    def check(self) -> None:
        locate("pass")
        locate(gpg.program())
        if not self._root.is_dir():
            raise HostError("not-installed", f"pass has no store at {self._root}. Run: pass init")

    def unlock(self, master_password: str) -> None:
        """gpg asks for its passphrase by itself, when an entry is read."""
        self.check()

    def find(self, origin: str) -> list[Entry]:
        named = pass_entry.usernames(self._keys(), origin)
        # An alias keeps its own name, which is all that tells it from its target.
        files = [key for key in list(named)[:MAX_PEEKED] if not self._file(key).is_symlink()]
        known = self._peek(files)
        return [
            Entry(key, key, glimpse.username or username, pass_entry.mark_of(key))
            for key, username in named.items()
            if (glimpse := known.get(key, _Glimpse(None))).is_offered
        ]

    def open(self, origin: str, near: str | None) -> Snapshot:
        if near is None:
            named = pass_entry.usernames(self._keys(), origin)
        else:
            # A key that is not the site's could lead out of the store.
            beside = self._keys_beside(near) if pass_entry.usernames([near], origin) else []
            named = pass_entry.usernames(beside, origin)

        def read(key: str) -> Login:
            entry = self._decrypt(key, ask=True)
            username, password, record = self._parse(key, entry)
            return Login(
                key=key,
                origin=origin,
                username=username or named[key],
                password=password,
                record=record,
                pending=pass_entry.mark_of(key),
                has_more=len(entry.plaintext.strip().splitlines()) > 2,
                source=entry,
            )

        return Snapshot({key: pass_entry.mark_of(key) for key in named}, read)

    def create(
        self, origin: str, username: str, password: str, mark: Pending, real: Login | None
    ) -> str:
        if real:
            # An entry that cannot take these values must say so before the site has accepted them.
            _edited(real, real.username and username, password)
        key = self._free(pass_entry.pending_name(origin, username, mark))
        self._put(key, pass_entry.compose(username, password), None)
        if not self._commit(f"Add {key}.", key):
            self._git(self._file(key).resolve().parent, "reset", "--", self._file(key).name)
            self._remove(key)
            raise HostError("failed", f"git did not commit, so nothing was saved. {_SEE_STATUS}")
        return key

    def write(self, seen: Login, username: str, password: str, record: str | None) -> None:
        plaintext = _edited(seen, username, password)
        what = "Clipaha hash" if plaintext == seen.source.plaintext else "new login"
        if record:
            plaintext = pass_entry.with_record(plaintext, record)
        key = seen.key
        self._put(key, plaintext, seen.source.ciphertext)
        if seen.pending:
            key, what = self._free(split_label(key)[0]), "new login"
            self._file(seen.key).rename(self._file(key))
        if not self._commit(f"Save the {what} of {key}.", *{key, seen.key}):
            raise Unfinished("failed", f"The {what} is saved but not committed. {_SEE_STATUS}")

    def delete(self, key: str) -> None:
        self._file(key).unlink()
        # If the real entry's new password missed its commit, the history must not lose it here.
        real = split_label(key)[0]
        beside = [real] if self._file(real).is_file() and not self._file(real).is_symlink() else []
        committed = self._commit(f"Remove {key}.", key, *beside)
        self._remove(key)
        if not committed:
            raise Unfinished("failed", f"The spare entry's removal is not committed. {_SEE_STATUS}")

    def _file(self, key: str) -> Path:
        return self._root / f"{key}.gpg"

    def _keys(self) -> Iterator[str]:
        self.check()
        return _walk(str(self._root))

    def _keys_beside(self, key: str) -> list[str]:
        """The entries of this one's folder, which is quicker to list than a large store."""
        self.check()
        folder = key[: key.rfind("/") + 1]
        return [
            folder + file.stem for file in (self._root / folder).glob("*.gpg") if file.is_file()
        ]

    def _free(self, name: str) -> str:
        return pass_entry.free_key(name, self._keys_beside(name))

    def _remove(self, key: str) -> None:
        """Like `pass rm`, this removes a folder that is now empty. Any other refuses."""
        self._file(key).unlink(missing_ok=True)
        with suppress(OSError):
            self._file(key).parent.rmdir()

    def _ciphertext(self, key: str) -> bytes | None:
        with suppress(OSError):
            return _ciphertext(self._file(key))
        return None

    def _decrypt(self, key: str, *, ask: bool) -> _Decrypted:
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
            raise gpg.decryption_error(status.data)
        return _Decrypted(ciphertext, plaintext)

    def _parse(self, key: str, entry: _Decrypted) -> tuple[str, str, str]:
        """The username, password and record. Later listings benefit from what this shows."""
        username, password, record = pass_entry.parse(entry.plaintext)
        is_offered = other_secrets.is_offered(password)
        self._glimpses[key] = _Glimpse(entry.ciphertext, username, is_offered)
        return username, password, record

    def _peek(self, keys: list[str]) -> dict[str, _Glimpse]:
        """As much of these entries as can be had without asking the user.

        Each is decrypted once only: every use prolongs the agent's hold on the passphrase, and a
        page can bring about any number of listings.
        """
        files = {key: self._ciphertext(key) for key in keys}

        def known() -> dict[str, _Glimpse]:
            held = {key: self._glimpses[key] for key in keys if key in self._glimpses}
            return {key: each for key, each in held.items() if each.ciphertext == files[key]}

        def learn(key: str) -> None:
            self._glimpses[key] = _Glimpse(files[key])
            with suppress(HostError, OSError):
                self._parse(key, self._decrypt(key, ask=False))

        unknown = files.keys() - known()
        if unknown and gpg.decrypts_unasked():
            threads = [threading.Thread(target=learn, args=[key]) for key in unknown]
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        return known()

    def _put(self, key: str, plaintext: bytes, seen: bytes | None) -> None:
        """Raises `conflict` unless the entry's file is still as `seen`, or still absent."""
        # An alias stays a link, and its target keeps the readers of the target's folder.
        file = self._file(key).resolve()
        ciphertext = _encrypt(plaintext, file)

        def refuse_if_edited() -> None:
            if self._ciphertext(key) != seen:
                raise HostError("conflict", "The entry was edited meanwhile, so nothing was saved.")

        mode = stat.S_IMODE(file.stat().st_mode) if seen else 0o600
        replace_file(file, ciphertext, mode, refuse_if_edited)

    def _commit(self, message: str, *keys: str) -> bool:
        """Commits these entries alone, where `pass insert` would take along whatever is staged."""
        files = [self._file(key).resolve() for key in keys]
        folder, root = files[0].parent, self._root.resolve()
        inside = [each for each in files[0].parents if each.is_relative_to(root)]
        if not any((each / ".git").exists() for each in inside):
            return True
        # A host that was killed may have left a file uncommitted. Its removal needs no commit.
        names = [
            file.name
            for file in files
            if file.exists() or self._git(folder, "ls-files", "--error-unmatch", "--", file.name)
        ]
        if names and not self._git(folder, "add", "--", *names):
            return False
        if not names or self._git(folder, "diff", "--cached", "--quiet", "--", *names):
            return True
        signed = self._git(folder, "config", "--get", "pass.signcommits", "^(true|yes|on|1)$")
        options = [f"--message={message}", *(["-S"] if signed else [])]
        return self._git(folder, "commit", *options, "--", *names)

    @staticmethod
    def _git(folder: Path, *arguments: str) -> bool:
        """False also if git is missing, or waits too long for a signature."""
        with suppress(HostError):
            options = ["--literal-pathspecs", "-C", str(folder)]
            return run("git", [*options, *arguments], seconds=DIALOG_SECONDS)
        return False


def _edited(seen: Login, username: str, password: str) -> bytes:
    plaintext: bytes = seen.source.plaintext
    if password != seen.password:
        plaintext = pass_entry.with_password(plaintext, password)
    if username != seen.username:
        plaintext = pass_entry.with_username(plaintext, username)
    return plaintext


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
