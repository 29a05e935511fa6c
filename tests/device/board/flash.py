"""For MicroPython: a flash chip in memory, whose power can be cut."""

import os

import vfs

BLOCK = 4096


class Flash:
    """After `writes_left` operations, one is done by `share` and the rest not at all."""

    def __init__(self, data, writes_left=-1, share=0):
        self.data, self.writes_left, self.share, self.dead = bytearray(data), writes_left, share, 0

    def change(self, at, data):
        if self.dead:
            return -5
        self.dead = self.writes_left == 0
        self.writes_left -= 1
        size = int(len(data) * self.share) if self.dead else len(data)
        self.data[at : at + size] = data[:size]
        return -5 if self.dead else 0

    def readblocks(self, block, buffer, offset=0):
        at = block * BLOCK + offset
        buffer[:] = self.data[at : at + len(buffer)]

    def writeblocks(self, block, buffer, offset=0):
        return self.change(block * BLOCK + offset, buffer)

    def ioctl(self, operation, block):
        if operation == 6:
            return self.change(block * BLOCK, b"\xff" * BLOCK)
        return {4: len(self.data) // BLOCK, 5: BLOCK}.get(operation, 0)


def room_for(sizes):
    flash = Flash(bytes(BLOCK * 64))
    vfs.VfsLfs2.mkfs(flash)
    vfs.mount(vfs.VfsLfs2(flash), "/flash")
    free = os.statvfs("/flash")[3]
    os.mkdir("/flash/www")
    for path, size in sizes.items():
        with open("/flash/" + path, "wb") as file:
            file.write(bytes(size))
    return (free - os.statvfs("/flash")[3]) * BLOCK
