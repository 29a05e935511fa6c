"""A board on a serial port: MicroPython's unix port behind two relayed pseudo-terminals."""

import os
import pty
import select
import subprocess
import threading
import tty

from deploy.unix import stand_ins, write_files
from device_support import interpreter


class SerialBoard:
    """`port` is for mpremote, and `flash` is the board's file system."""

    def __init__(self, folder):
        self.flash, self.firmware = folder / "flash", folder / "firmware"
        self.flash.mkdir()
        write_files(self.firmware, stand_ins())
        self.cable, self.plug = pty.openpty()
        tty.setraw(self.plug)
        self.port = os.ttyname(self.plug)
        self.powered = True
        self.thread = threading.Thread(target=self.run)
        self.thread.start()

    def run(self):
        # Where a chip reboots, the unix port exits.
        while self.powered:
            console, terminal = pty.openpty()
            tty.setraw(terminal)
            with subprocess.Popen(
                [interpreter(), "-X", "heapsize=32K"],
                cwd=self.flash,
                env={"MICROPYPATH": str(self.firmware), "HOME": str(self.firmware)},
                stdin=terminal,
                stdout=terminal,
                stderr=terminal,
            ) as process:
                os.close(terminal)
                self.relay(console)
                process.kill()
            os.close(console)
            os.write(self.cable, b"soft reboot\r\n")

    def relay(self, console):
        greeting = b""
        while not greeting.endswith(b">>> "):
            greeting += os.read(console, 1)
        # A chip comes back from a soft reset in the raw REPL.
        os.write(console, b"\x01")
        while self.powered:
            for source in select.select([console, self.cable], [], [], 0.05)[0]:
                try:
                    data = os.read(source, 4096)
                except OSError:
                    data = b""
                if not data:
                    return
                os.write(self.cable if source == console else console, data)

    def unplug(self):
        self.powered = False
        self.thread.join()
        os.close(self.cable)
        os.close(self.plug)

    def files(self):
        found = (path for path in self.flash.rglob("*") if path.is_file())
        return {str(path.relative_to(self.flash)): path.read_bytes() for path in found}
