"""`clipaha-host install`, `uninstall` and `doctor`, and the settings file."""

import base64
import hashlib
import json
import sys
from pathlib import Path

import pytest
from host_home import Host, Refused

from clipaha_host import browsers, installation

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="expects Linux's folders")

FILE = "org.clipaha.host.json"
CHROMIUM = f".config/chromium/NativeMessagingHosts/{FILE}"
FIREFOX = f".mozilla/native-messaging-hosts/{FILE}"


def command(home, *arguments):
    done = home.run("clipaha-host", *arguments, check=False)
    return done.returncode, (done.stdout + done.stderr).decode()


def files(home):
    found = (path for path in home.path.rglob("*") if path.is_file())
    return {str(path.relative_to(home.path)) for path in found if path.parent.name != "bin"}


def edit(file, **changes):
    file.write_text(json.dumps({**json.loads(file.read_text()), **changes}))


@pytest.fixture
def ready(home):
    """Chromium, an empty pass store, and the host installed between them."""
    for folder in ".config/chromium", ".password-store":
        (home.path / folder).mkdir(parents=True)
    for program in "pass", "gpg":
        home.wrap(program, "")
    home.run("clipaha-host", "install", "--manager=pass")
    return home


def test_installs_for_the_browsers_in_use_and_uninstalls_without_trace(home):
    assert command(home, "install") == (
        1,
        "Error: No browser was found. Start it once, or name it with --browser.\n",
    )
    folders = ["google-chrome", "chromium", "microsoft-edge", "BraveSoftware/Brave-Browser"]
    for folder in *folders, "mozilla/firefox":
        (home.path / ".config" / folder).mkdir(parents=True)
    home.run("clipaha-host", "install")
    home.run("clipaha-host", "install", "--browser=Vivaldi", f"--profile={home.path}/p")
    assert files(home) == {
        *(f".config/{folder}/NativeMessagingHosts/{FILE}" for folder in [*folders, "vivaldi"]),
        f"p/NativeMessagingHosts/{FILE}",
        FIREFOX,
        ".config/clipaha-host/launch",
        ".config/clipaha-host/settings.json",
    }
    assert command(home, "uninstall", "--browser=firefox") == (0, "Removed from firefox.\n")
    assert home.launcher.exists()
    home.run("clipaha-host", "uninstall")
    assert files(home) == set()


def test_the_manifests_admit_our_extension_alone(home):
    extension = json.loads((Path(__file__).parents[2] / "manifest.json").read_bytes())
    digest = hashlib.sha256(base64.b64decode(extension["key"])).hexdigest()[:32]
    chrome_id = digest.translate(str.maketrans("0123456789abcdef", "abcdefghijklmnop"))
    home.install("--browser=chromium")
    chromium, firefox = (json.loads((home.path / p).read_text()) for p in (CHROMIUM, FIREFOX))
    assert chromium["allowed_origins"] == [f"chrome-extension://{chrome_id}/"]
    assert firefox["allowed_extensions"] == [extension["browser_specific_settings"]["gecko"]["id"]]


def test_the_launcher_holds_no_secret_and_quotes_what_it_holds(home):
    environment = {"BW_SESSION": "secret", "GNUPGHOME": "/a b/'$(id)'", "PATH": "/bin"}
    script = installation.launcher_script("linux", "/bin/false", environment)
    assert "secret" not in script
    probe = script.replace("exec ", 'printf %s "$GNUPGHOME" #')
    assert home.run("sh", "-c", probe).stdout.decode() == environment["GNUPGHOME"]
    batch = installation.launcher_script("win32", r"C:\100% Zoë\python.exe", environment)
    assert batch.endswith('"C:\\100%% Zoë\\python.exe" -P -m clipaha_host.server\r\n')


def test_the_places_on_macos_and_windows(home, inside):
    inside(home)
    support = home.path / "Library/Application Support"
    assert {b.name: str(b.manifest.relative_to(support)) for b in browsers.known("darwin")} == {
        "chrome": f"Google/Chrome/NativeMessagingHosts/{FILE}",
        "chromium": f"Chromium/NativeMessagingHosts/{FILE}",
        "edge": f"Microsoft Edge/NativeMessagingHosts/{FILE}",
        "brave": f"Google/Chrome/NativeMessagingHosts/{FILE}",
        "vivaldi": f"Vivaldi/NativeMessagingHosts/{FILE}",
        "firefox": f"Mozilla/NativeMessagingHosts/{FILE}",
    }
    makers = [r"Google\Chrome", "Chromium", r"Microsoft\Edge", *[r"Google\Chrome"] * 2, "Mozilla"]
    assert [browser.registry_key for browser in browsers.known("win32")] == [
        rf"Software\{maker}\NativeMessagingHosts\org.clipaha.host" for maker in makers
    ]


def test_doctor_finds_a_sound_chain_sound(ready):
    status, output = command(ready, "doctor")
    assert status == 0
    sound = [line.split(":")[0].split()[1] for line in output.splitlines() if line[:2] == "ok"]
    assert sound == ["chromium", "host", "pass"]


def only_in_flatpak(home):
    (home.path / CHROMIUM).unlink()
    (home.path / ".config/chromium").rename(home.path / "gone")
    (home.path / ".var/app/org.chromium.Chromium").mkdir(parents=True)


FAULTS = {
    "chromium: There is no manifest": lambda home: (home.path / CHROMIUM).unlink(),
    "chromium: The manifest has the wrong path": lambda home: edit(home.path / CHROMIUM, path="/x"),
    "chromium: The manifest has the wrong extension id": lambda home: edit(
        home.path / CHROMIUM, allowed_origins=["chrome-extension://other/"]
    ),
    "is damaged": lambda home: (home.path / CHROMIUM).write_text("{"),
    "chromium: Its Flatpak edition is sandboxed": only_in_flatpak,
    "launch is missing or not executable": lambda home: home.launcher.chmod(0o600),
    "Has its Python moved?": lambda home: home.launcher.write_text("#!/bin/sh\nexec /gone/python"),
    "manager: None was found": lambda home: (home.path / ".password-store").rmdir(),
}


@pytest.mark.parametrize("advice", FAULTS)
def test_doctor_tells_the_faults_apart(ready, advice):
    FAULTS[advice](ready)
    status, output = command(ready, "doctor")
    assert status == 1
    first = output.partition("Mend this first.")[2]
    assert [fault for fault in FAULTS if fault in first] == [advice]


def test_installing_again_keeps_the_settings(ready):
    ready.install("--no-write-back")
    ready.install()
    assert "Writing back is off" in command(ready, "doctor")[1]
    assert json.loads(ready.settings.read_text())["managers"] == ["pass"]


def test_stored_settings_open_whole_but_for_a_manager_that_is_not_served(ready):
    stored = (Path(__file__).parents[1] / "fixtures/host-settings-v1.json").read_text()
    ready.settings.write_text(stored)
    with Host(ready) as host:
        assert (host.problem("pass"), host.problem("bitwarden")) == (None, "turned-off")
        host.call("configure", writeBack=False)
    kept = {**json.loads(stored), "managers": ["keepassxc", "pass"]}
    assert json.loads(ready.settings.read_text()).items() >= kept.items()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_saved_again_by_a_windows_editor(ready, encoding):
    edit(ready.settings, write_back=False)
    ready.settings.write_text(ready.settings.read_text() + "\n", encoding, newline="\r\n")
    with Host(ready) as host:
        assert host.call("status")["writeBack"] is False


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 1,}', "line 1 column"),
        ('{"version": 2}', "its version is not 1"),
        ('{"version": 1, "write_back": "false"}', "write_back is unknown or has the wrong type"),
        ('{"version": 1, "managers": ["Pass"]}', "managers may hold only keepassxc, pass"),
        ('{"version": 1, "profiles": [null]}', "profiles may hold only paths"),
        (" " * 300_000, "larger than"),
    ],
    ids=lambda value: value[:30],
)
def test_unreadable_settings_are_named_and_kept(ready, text, cause):
    ready.settings.write_text(text)
    with Host(ready) as host, pytest.raises(Refused, match=cause):
        host.call("configure", writeBack=True)
    status, output = command(ready, "install")
    assert (status, cause in output, str(ready.settings) in output) == (1, True, True)
    assert ready.settings.read_text() == text


def test_doctor_fails_for_a_faulty_manager_beside_a_sound_one(ready):
    ready.wrap("keepassxc", "")
    ready.run("clipaha-host", "install", "--manager=pass", "--manager=keepassxc")
    status, output = command(ready, "doctor")
    assert status == 1
    assert "Mend this first. manager: KeePassXC does not answer." in output


def test_doctor_fails_for_a_browser_without_the_host_beside_one_with_it(ready):
    (ready.path / ".mozilla/firefox").mkdir(parents=True)
    status, output = command(ready, "doctor")
    assert (status, "Mend this first. firefox: There is no manifest" in output) == (1, True)
    assert command(ready, "doctor", "--browser=chromium")[0] == 0
