"""The real pass, with a real gpg key and a store under git."""

import re
from urllib.parse import urlsplit

PASSPHRASE = "the key's passphrase"

# Stands where the user's dialog would, and gives the answer that the file `pin` holds.
PINENTRY = """
echo OK
while read -r command _; do
  if [ "$command" = GETPIN ]; then cat "%s"; else echo OK; fi
  [ "$command" = BYE ] && exit
done
"""
NO_TERMINAL = "ERR 83918950 Inappropriate ioctl for device\n"
CANCEL = "ERR 83886179 Operation cancelled\n"
# A wrapper for git, as when it knows no author or a hook refuses.
NO_COMMITS = 'case "$*" in *" commit "*) exit 1;; esac; exec "$REAL" "$@"'


class PassRig:
    name = "pass"

    def __init__(self, home, seeded=()):
        self.home = home
        self.store = home.path / ".password-store"
        self.pin = home.path / "pin"
        pinentry = home.wrap("test-pinentry", PINENTRY % self.pin)
        (home.path / ".gnupg").mkdir(0o700)
        agent = f"pinentry-program {pinentry}\ns2k-count 65536\ndefault-cache-ttl 7200\n"
        (home.path / ".gnupg/gpg-agent.conf").write_text(agent)
        (home.path / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.test\n")
        self.new_key("test@example.test")
        self.unlock()
        home.run("pass", "init", "test@example.test")
        home.run("pass", "git", "init")
        home.install("--manager=pass")
        if seeded:
            self._seed(seeded)

    def new_key(self, address):
        options = ["--batch", "--pinentry-mode=loopback", "--passphrase", PASSPHRASE]
        self.home.run("gpg", *options, "--quick-generate-key", address, "future-default")

    def insert(self, key, contents):
        self.home.run("pass", "insert", "--multiline", "--force", "--", key, stdin=contents)
        return key

    def show(self, key):
        return self.home.run("pass", "show", "--", key).stdout

    def git(self, *arguments):
        return self.home.run("pass", "git", *arguments).stdout.decode()

    def add(self, origin, username, password):
        contents = f"{password}\nlogin: {username}\nnote:  café \t\n\nno newline at the end"
        return self.insert(f"web/{urlsplit(origin).netloc}/{username}", contents.encode())

    def _seed(self, entries):
        """Listing decrypts nothing, so copies of one file will do."""
        ciphertext = (self.store / (self.insert("filler", b"filler\n") + ".gpg")).read_bytes()
        for origin, username in entries:
            folder = self.store / "web" / urlsplit(origin).netloc
            folder.mkdir(parents=True)
            (folder / f"{username}.gpg").write_bytes(ciphertext)

    def passwords(self, origin):
        """The site's usernames and passwords."""
        files = self.store.glob(f"**/{urlsplit(origin).netloc}/*.gpg")
        texts = (self.show(str(file.relative_to(self.store))[:-4]).decode() for file in files)
        return sorted([re.search("login: (.*)", text)[1], text.split("\n")[0]] for text in texts)

    def other_fields(self, key):
        """All but the password and the record."""
        return self.snapshot(key).partition(b"\n")[2]

    def use_pinentry(self, program):
        """Locks the key, and lets a real pinentry ask for it from now on."""
        self.home.wrap("test-pinentry", f'exec "{program}" "$@"')
        self.lock()

    def set_password(self, key, password):
        self.insert(key, password.encode() + b"\n" + self.show(key).split(b"\n", 1)[1])

    def record(self, key):
        found = re.search(rb"^clipaha: (\S+)", self.show(key), re.MULTILINE)
        return found and found[1].decode()

    def snapshot(self, key):
        """All of the entry but its record."""
        return re.sub(rb"\nclipaha: .*\n", b"", self.show(key))

    def lock(self, host=None, answer=NO_TERMINAL):
        self.pin.write_text(answer)
        self.home.run("gpgconf", "--reload", "gpg-agent")

    def unlock(self, host=None):
        self.pin.write_text(f"D {PASSPHRASE}\nOK\n")

    def close(self):
        self.home.run("gpgconf", "--kill", "all")
