"""The command `clipaha-host`."""

import sys
from pathlib import Path

import click

from . import browsers, installation, settings
from .doctor import examine
from .errors import HostError
from .protocol import MANAGERS


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (HostError, OSError) as error:
            raise click.ClickException(str(error)) from None


_browser_option = click.option(
    "--browser",
    "names",
    multiple=True,
    type=click.Choice(browsers.NAMES, case_sensitive=False),
    help="Only this browser. May be repeated.",
)


def _named_browsers(names: tuple[str, ...]) -> list[browsers.Browser]:
    """Every browser, if none is named."""
    return [browser for browser in browsers.known() if not names or browser.name in names]


@click.group(cls=_Commands)
@click.version_option(package_name="clipaha-host")
def main() -> None:
    """Lets the Clipaha extension sign in from KeePassXC, pass and Bitwarden."""


@main.command()
@_browser_option
@click.option(
    "--profile",
    "profiles",
    multiple=True,
    type=click.Path(file_okay=False, resolve_path=True),
    help="The --user-data-dir of a browser of Chrome's family. Not needed on Windows.",
)
@click.option(
    "--manager",
    "managers",
    multiple=True,
    type=click.Choice(MANAGERS, case_sensitive=False),
    help="Use only this password manager. May be repeated.",
)
@click.option("--write-back/--no-write-back", default=None, help="Save hashes in the manager.")
def install(
    names: tuple[str, ...],
    profiles: tuple[str, ...],
    managers: tuple[str, ...],
    write_back: bool | None,
) -> None:
    """Register the host with your browsers. A setting that you leave out stays as it is."""
    chosen = [browsers.in_profile(Path(folder)) for folder in profiles]
    for browser in browsers.known():
        wanted = browser.present or browser.manifest.exists()
        if browser.name in names if names or profiles else wanted:
            chosen.append(browser)
    if not chosen:
        raise click.ClickException(
            "No browser was found. Start it once, or name it with --browser."
        )
    settings.update(
        lambda old: old._replace(
            profiles=sorted({*old.profiles, *profiles}),
            managers=list(managers or old.managers),
            write_back=old.write_back if write_back is None else write_back,
        )
    )
    installation.install(chosen)
    for browser in chosen:
        click.echo(f"Installed for {browser.name}: {browser.manifest}")
    click.echo("Next, allow password managers in Clipaha's options. To check: clipaha-host doctor")


@main.command()
@_browser_option
def uninstall(names: tuple[str, ...]) -> None:
    """Remove the host from your browsers. Nothing in a password manager is touched."""
    chosen = _named_browsers(names)
    removed = [browser.name for browser in chosen if browser.manifest.exists()]
    installation.uninstall(chosen)
    if not names:
        installation.launcher_path().unlink(missing_ok=True)
        settings.path().unlink(missing_ok=True)
    click.echo(f"Removed from {', '.join(removed)}." if removed else "It was not installed.")


@main.command()
@_browser_option
def doctor(names: tuple[str, ...]) -> None:
    """Check each link from browser to password manager. Exits with 1 if one is broken."""
    colours = {"ok": "green", "note": "yellow", "broken": "red"}
    broken = []
    for finding in examine(_named_browsers(names)):
        verdict = click.style(f"{finding.verdict:<6}", fg=colours[finding.verdict])
        click.echo(f"{verdict} {finding.link}: {finding.text}")
        if finding.verdict == "broken":
            broken.append(finding)
    if broken:
        click.echo(f"\nMend this first. {broken[0].link}: {broken[0].text}")
        sys.exit(1)
