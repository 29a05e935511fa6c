"""A display of its own, with xdotool at the keyboard."""

import subprocess

from host_home import until


class Display:
    # How xdotool tells one window from another.
    _found_by = "--name"

    def __init__(self, home):
        self.home = home
        self._processes = []
        # Xvfb would reset each time that xdotool leaves, and drop a program that is connecting.
        options = ["-displayfd", "1", "-nolisten", "tcp", "-noreset"]
        display = self._spawn("Xvfb", *options, stdout=subprocess.PIPE)
        home.env["DISPLAY"] = ":" + display.stdout.readline().decode().strip()
        # Without a session bus, Qt would start one that outlives the test.
        home.env["DBUS_SESSION_BUS_ADDRESS"] = "disabled:"

    def _spawn(self, *command, stdout=subprocess.DEVNULL, **streams):
        streams = {"stdout": stdout, "stderr": subprocess.DEVNULL, **streams}
        self._processes.append(subprocess.Popen(command, env=self.home.env, **streams))
        return self._processes[-1]

    def wait_for_window(self, title):
        search = ["xdotool", "search", "--onlyvisible", self._found_by, title]
        return until(lambda: self.home.run(*search, check=False).stdout.split())[0].decode()

    def answer(self, title, *keys, text=""):
        """Waits for the window, types the text, and presses the keys."""
        self.home.run("xdotool", "windowfocus", "--sync", self.wait_for_window(title))
        if text:
            self.home.run("xdotool", "type", text)
        self.home.run("xdotool", "key", *keys)

    def close(self):
        for process in reversed(self._processes):
            process.terminate() if process.args[0] == "Xvfb" else process.kill()
            process.wait()


class DesktopRig(Display):
    """A window manager gives each new window the focus, as on a user's desktop."""

    name = "desktop"
    # pinentry's title is only a process id.
    _found_by = "--class"

    def __init__(self, home):
        super().__init__(home)
        self._spawn("openbox")
        until(lambda: home.run("xdotool", "get_desktop", check=False).returncode == 0)

    def type_into(self, title, text):
        self.answer(title, "Return", text=text)
