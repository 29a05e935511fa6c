"""For MicroPython: cuts the power at each write and erase of a real littlefs, and reboots."""

import os

import clipaha_device as device
import clipaha_startup as startup
import vfs
from flash import BLOCK, Flash


def boot(flash, action):
    """Returns the accounts file after `action`, or None if there is none."""
    vfs.mount(vfs.VfsLfs2(flash), "/flash")
    os.chdir("/flash")
    try:
        action()
        if "clipaha-accounts" not in os.listdir():
            return None
        with open("clipaha-accounts", "rb") as file:
            return file.read()
    finally:
        os.chdir("/")
        vfs.umount("/flash")


def survives(image, action):
    """Returns the image after `action`, and the number of cuts that it withstood."""
    whole = Flash(image, 10_000)
    old, new = boot(Flash(image), list), boot(whole, action)
    assert old != new
    writes = 10_000 - whole.writes_left
    for write in range(writes):
        for share in (0, 0.5, 1):
            flash = Flash(image, write, share)
            try:  # noqa: SIM105 (MicroPython has no contextlib)
                boot(flash, action)
            except OSError:
                pass
            assert flash.dead
            assert boot(Flash(flash.data), list) in (old, new), (write, share)
            assert boot(Flash(flash.data), action) == new, (write, share)
    return whole.data, 3 * writes


class FixedRandom:
    """The os module, but with the same id at each first boot, so that files can be compared."""

    stat, rename, urandom = staticmethod(os.stat), staticmethod(os.rename), staticmethod(bytes)


startup.os = FixedRandom()
blank = Flash(b"\xff" * BLOCK * 8)
vfs.VfsLfs2.mkfs(blank)
# Enough steps for the file to outgrow its folder's block, and for that block to be compacted.
actions = [startup.identity]
actions += [lambda n=n: device.store_verifier(b"user%d" % n, bytes(32), True) for n in range(16)]
actions += [lambda n=n: device.store_verifier(b"user7", bytes([n]) * 32, False) for n in (1, 2, 3)]
image, total = blank.data, 0
for action in actions:
    image, cuts = survives(image, action)
    total += cuts
print(total)
