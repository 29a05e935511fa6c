"""A main.py for MicroPython, whose clock the tests can move. It starts a second before it wraps."""

import time

import clipaha_device
import network


class Clock:
    offset = -time.ticks_ms() - 1000
    ticks_add, ticks_diff = staticmethod(time.ticks_add), staticmethod(time.ticks_diff)

    frozen = None

    def ticks_ms(self):
        return time.ticks_add(self.frozen or time.ticks_ms(), self.offset)


clock = clipaha_device.time = Clock()
idle_calls = 0
faults = []


def idle():
    global idle_calls
    idle_calls += 1
    if clock.frozen:
        print("turn")
    if faults:
        raise faults.pop()


def app(request, values):
    if request.path == "/skip":
        clock.offset += int(1000 * float(request.fields["seconds"]))
    elif request.path == "/freeze":
        clock.frozen = time.ticks_ms()
    elif request.path == "/move":
        network.WLAN.ifconfig = lambda _: ("127.0.0.2",)
    elif request.path == "/fail":
        raise KeyError("the app's own fault")
    elif request.path == "/greedy":
        bytearray(100_000)
    elif request.path == "/starve":
        clipaha_device.fields = lambda form: bytearray(100_000)
    elif request.path == "/typo":
        return clipaha_device.page("typo.html", values)
    elif request.path == "/number":
        return clipaha_device.text(21.5)
    elif request.path == "/bare":
        return "hello"
    elif request.path == "/sensor":
        faults.append(OSError("the sensor's own fault"))
    elif request.path == "/redirect":
        return clipaha_device.redirect(request.fields["to"])
    return clipaha_device.text(str(idle_calls))


clipaha_device.run(app, home="/", idle=idle)
