"""The gate in this process, with a stand-in for the proxy. tests/browser/gate has real ones."""

from urllib.parse import urlsplit

from click.testing import CliRunner
from demo_site import HASH, TEMPLATES, Browser, Demo, csrf_token, find

from clipaha_demo.site import prepare_site
from clipaha_gate.__main__ import main
from clipaha_gate.app import create_app
from clipaha_gate.origins import read_protection

GATE, WIKI, PHOTOS = "https://auth.test", "https://wiki.test", "https://photos.example:8443"
HTML = {"Accept": "text/html,*/*"}


class Gate(Demo):
    protect = (WIKI, f"{PHOTOS}=Ann, cy")

    def _open(self):
        self.site = prepare_site(self.settings, lambda: self.time, closed=True)
        self.app = create_app(self.site, read_protection(GATE, self.protect))
        self.app.testing = True
        self.app.jinja_env.bytecode_cache = TEMPLATES

    def browser(self, address="127.0.0.1"):
        return Visitor(self, super().browser(address).client)

    def run(self, *arguments):
        flags = [f"--data={self.settings.data}", f"--url={GATE}"]
        flags += [f"--database={self.settings.database}"] * bool(self.settings.database)
        return CliRunner().invoke(main, [*flags, *arguments])

    def link(self, command, name):
        printed = self.run(command, name).stdout
        assert printed.startswith(f"{GATE}/reset/confirm?token=")
        return printed.strip().removeprefix(GATE)

    def at(self, name="ann", *origins):
        """A browser that is signed in as a user, and has been to `origins`."""
        browser = self.signed_in(name)
        for origin in origins:
            assert browser.visit(f"{origin}/").status_code == 200
        return browser


class Visitor(Browser):
    def __init__(self, gate, client):
        super().__init__(gate, client)
        #: What each protected origin has set.
        self.jars = {}

    def csrf(self):
        return csrf_token(self.get("/login").text)

    def choose(self, link, name, hash=HASH):
        return self.post(link, hash=self.credential(name, hash, "new"))

    def ask(self, url, headers=HTML):
        """Asks /verify as a proxy would for a request to `url`, and keeps the cookies."""
        scheme, host, *_ = urlsplit(url)
        jar = self.jars.setdefault(f"{scheme}://{host}", {})
        named = {"Proto": scheme, "Host": host, "Uri": url.partition(host)[2]}
        sent = {f"X-Forwarded-{name}": value for name, value in named.items()}
        sent["Cookie"] = "; ".join(map("=".join, jar.items()))
        sent = {name: value for name, value in (sent | headers).items() if value is not None}
        answer = self.demo.app.test_client(use_cookies=False).get("/verify", headers=sent)
        jar.update(each.split(";")[0].split("=") for each in answer.headers.getlist("Set-Cookie"))
        return answer

    def callback(self, url):
        """The address with a code at which the gate sends this browser back to `url`."""
        page = self.get(self.ask(url).location.removeprefix(GATE))
        return find('id="onward"[^>]* href="([^"]+)"', page.text)

    def visit(self, url):
        assert self.ask(self.callback(url)).location == url
        return self.ask(url)

    def user_at(self, origin, **headers):
        return self.ask(f"{origin}/", headers).headers.get("Remote-User")

    def make_token(self, origin):
        page = self.post("/tokens", name="backup", origin=origin, hash=HASH)
        return find('id="token"[^>]*>([0-9a-f]{64})<', page.text)
