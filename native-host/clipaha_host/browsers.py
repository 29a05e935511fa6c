"""Where each browser looks for the host's manifest, for one user."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import platformdirs

from . import settings

HOST_NAME = "org.clipaha.host"
# Fixed by `key` and by the Gecko id in the extension's manifest.json.
CHROME_ORIGIN = "chrome-extension://eegbnlnafkhphbemehfpodbbnfodmcpa/"
FIREFOX_ID = "extension@clipaha.org"


class _Folders(NamedTuple):
    """Below each system's folder for settings. `registry` is below HKEY_CURRENT_USER\\Software."""

    linux: str
    darwin: str
    win32: str
    registry: str
    flatpak: str


_CHROME_KEY = r"Google\Chrome"
_BRAVE = "BraveSoftware/Brave-Browser"
_BROWSERS = {
    "chrome": _Folders(
        "google-chrome", "Google/Chrome", "Google/Chrome", _CHROME_KEY, "com.google.Chrome"
    ),
    "chromium": _Folders("chromium", "Chromium", "Chromium", "Chromium", "org.chromium.Chromium"),
    "edge": _Folders(
        "microsoft-edge",
        "Microsoft Edge",
        "Microsoft/Edge",
        r"Microsoft\Edge",
        "com.microsoft.Edge",
    ),
    "brave": _Folders(_BRAVE, _BRAVE, _BRAVE, _CHROME_KEY, "com.brave.Browser"),
    "vivaldi": _Folders("vivaldi", "Vivaldi", "Vivaldi", _CHROME_KEY, "com.vivaldi.Vivaldi"),
    "firefox": _Folders("mozilla", "Firefox", "Mozilla/Firefox", "Mozilla", "org.mozilla.firefox"),
}
NAMES = tuple(_BROWSERS)


@dataclass(frozen=True)
class Browser:
    name: str
    manifest: Path
    # The browser has been run by this user if one of these exists.
    traces: tuple[Path, ...]
    # On Windows, the key below HKEY_CURRENT_USER that holds the manifest's path.
    registry_key: str | None = None
    # Folders of sandboxed editions, which can neither see the manifest nor start the host.
    sandboxes: tuple[Path, ...] = ()

    @property
    def present(self) -> bool:
        return any(trace.exists() for trace in self.traces)

    @property
    def admission(self) -> dict[str, list[str]]:
        """The part of a manifest that names the extensions that may start the host."""
        if self.name == "firefox":
            return {"allowed_extensions": [FIREFOX_ID]}
        return {"allowed_origins": [CHROME_ORIGIN]}


def in_profile(folder: Path) -> Browser:
    """A browser of Chrome's family that runs with `--user-data-dir=folder`."""
    return Browser(str(folder), _manifest_in(folder), (folder,))


def known(platform: str = sys.platform) -> list[Browser]:
    """Every browser that is supported, present or not, and the profiles named to `install`."""
    locate = {"win32": _on_windows, "darwin": _on_macos}.get(platform, _on_linux)
    profiles = [in_profile(Path(folder)) for folder in settings.load().profiles]
    return [locate(name, folders) for name, folders in _BROWSERS.items()] + profiles


def _manifest_in(folder: Path) -> Path:
    return folder / "NativeMessagingHosts" / f"{HOST_NAME}.json"


def _on_linux(name: str, folders: _Folders) -> Browser:
    home, own = Path.home(), platformdirs.user_config_path() / folders.linux
    flatpak = home / ".var/app" / folders.flatpak
    if name != "firefox":
        return Browser(name, _manifest_in(own), (own,), sandboxes=(flatpak, home / "snap" / name))
    # Firefox's Snap reads the usual manifest, through the desktop's WebExtensions portal.
    traces = (home / ".mozilla/firefox", own / "firefox", home / "snap/firefox")
    manifest = home / ".mozilla/native-messaging-hosts" / f"{HOST_NAME}.json"
    return Browser(name, manifest, traces, sandboxes=(flatpak,))


def _on_macos(name: str, folders: _Folders) -> Browser:
    support = Path.home() / "Library/Application Support"
    # Brave reads Chrome's manifests there.
    reads = {"firefox": "Mozilla", "brave": "Google/Chrome"}.get(name, folders.darwin)
    return Browser(name, _manifest_in(support / reads), (support / folders.darwin,))


def _on_windows(name: str, folders: _Folders) -> Browser:
    manifest = settings.folder() / (folders.registry.replace("\\", "-").lower() + ".json")
    key = rf"Software\{folders.registry}\NativeMessagingHosts\{HOST_NAME}"
    return Browser(name, manifest, (Path.home() / "AppData/Local" / folders.win32,), key)
