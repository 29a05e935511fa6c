"""Random lives of one account in the real pass, with a site that may say no, or nothing."""

import random

import pytest
from host_home import Host
from host_site import PASSWORD

pytestmark = [pytest.mark.needs("pass", "gpg"), pytest.mark.slow]

STEPS = 15


@pytest.fixture
def manager():
    return "pass"


@pytest.mark.parametrize("seed", range(3))
def test_the_sites_password_is_always_there_and_only_a_confirmed_one_is_real(site, seed):
    chance = random.Random(seed)
    site.host = Host(site.rig.home)
    held = confirmed = PASSWORD

    def change():
        nonlocal held, confirmed
        password = f"password {chance.randrange(4)}"
        saved = site.save(password, key=chance.choice(site.list())["key"])
        if chance.random() < 0.3:
            site.host.kill()
            site.host = Host(site.rig.home)
        is_taken, is_reported = chance.random() < 0.5, chance.random() < 0.5
        held = password if is_taken else held
        if is_reported and is_taken:
            site.settle(saved)
            confirmed = password
            assert site.pending() == []
        elif is_reported and not saved["existed"]:
            site.discard(saved)

    def sign_in():
        nonlocal confirmed
        key = chance.choice(site.list())["key"]
        answer = site.get(key=key, confirmed=True, otherNames=True)
        if answer["password"] == held and answer["ticket"]:
            site.store(answer["ticket"])
            confirmed = held
            assert site.pending() == []

    try:
        for _ in range(STEPS):
            chance.choice([change, change, sign_in])()
            passwords = [password for _, password in site.rig.passwords(site.origin)]
            assert held in passwords
            assert len(passwords) == len(set(passwords))
            assert site.rig.show(site.key).decode().startswith(f"{confirmed}\n")
    finally:
        site.host.kill()
