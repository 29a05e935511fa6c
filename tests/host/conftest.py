"""Each real manager is started once, with one host, when a test first asks for it."""

import os
from contextlib import closing

import pytest
from host_home import Home, Host
from host_site import Site
from rig_bitwarden import BitwardenRig
from rig_keepassxc import KeePassRig
from rig_pass import PassRig


def running(rig_class):
    with closing(Home()) as home, closing(rig_class(home)) as rig, Host(home) as host:
        rig.unlock(host)
        yield rig, host


@pytest.fixture(scope="session")
def running_keepassxc():
    yield from running(KeePassRig)


@pytest.fixture(scope="session")
def running_pass():
    yield from running(PassRig)


@pytest.fixture(scope="session")
def running_bitwarden():
    yield from running(BitwardenRig)


@pytest.fixture
def wrap(site):
    """Wraps a program for the length of one test."""
    wrappers = []
    yield lambda program, script: wrappers.append(site.rig.home.wrap(program, script))
    for wrapper in wrappers:
        wrapper.unlink()


@pytest.fixture
def site(request, manager):
    """A new site, with one entry in the manager that the fixture `manager` names."""
    site = Site(*request.getfixturevalue(f"running_{manager}"))
    site.add()
    return site


@pytest.fixture
def inside(monkeypatch):
    """Moves this process into a home, to call the host's code with a constant changed."""

    def enter(home):
        monkeypatch.setattr(os, "environ", dict(home.env))

    return enter


@pytest.fixture
def home():
    home = Home()
    yield home
    home.close()
