"""Settings, Wi-Fi, the clock and the main loop."""

import gc
import json
import sys
import time
from typing import TYPE_CHECKING

import network

from .accounts import identity
from .guards import check_origin
from .login import route
from .request import Refusal, Request
from .response import message, text
from .server import clients, drop, listen, step

if TYPE_CHECKING:
    from collections.abc import Callable

    from .response import Response

    App = Callable[[Request, dict[str, str]], Response | None]


def join_wifi() -> tuple[network.WLAN, list[str], int, int]:
    """Returns at once, with the interface, the device's names, its port and a session's seconds."""
    with open("clipaha-settings.json") as file:
        settings = json.load(file)
    if settings["version"] != 1:
        raise ValueError("clipaha-settings.json is from a newer release")
    # The firmware starts an access point whose password is published.
    network.WLAN(network.AP_IF).active(False)
    wifi = network.WLAN(network.STA_IF)
    wifi.active(True)
    network.hostname(settings["names"][0])
    wifi.connect(settings["ssid"], settings["password"])
    return wifi, settings["names"], settings["port"], settings["session_seconds"]


def run(app: "App", home: str = "/status", idle: "Callable[[], None] | None" = None) -> None:
    """Joins the Wi-Fi and serves for ever.

    `app(request, values)` gets the requests of signed-in users, and returns `page(name, values)`,
    `text(...)`, `redirect(...)`, or None for 404. A login leads to `home`. `idle()` is called
    after each step of the server, which waits at most 50 ms.
    """
    wifi, names, port, session_seconds = join_wifi()
    device_id, level = identity()
    listener, address = None, ""
    now, tick = 0, time.ticks_ms()

    def answer(request: Request, peer: bytes) -> "Response":
        try:
            check_origin(request, names + [address])  # noqa: RUF005
            values = {"id": device_id, "level": level, "home": home}
            response = route(request, values, peer, now, now + session_seconds)
            response = response or app(request, values) or text(message("page"), 404)
            next(response)
            return response
        except (Refusal, MemoryError):
            raise
        except Exception as error:
            sys.print_exception(error)  # type: ignore[attr-defined]
            return text(message("error"), 500)

    # Left to pile up, garbage pushes what lasts all over the heap until no long piece is free.
    gc.collect()
    gc.threshold(gc.mem_free() // 6)
    while True:
        # ticks_ms wraps after 12 days, and the wall clock drifts and may be set.
        seconds = time.ticks_diff(time.ticks_ms(), tick) // 1000
        now, tick = now + seconds, time.ticks_add(tick, seconds * 1000)
        try:
            if (seconds or not listener) and wifi.isconnected() and wifi.ifconfig()[0] != address:
                if listener:
                    drop(listener)
                    listener = None
                listener = listen(wifi.ifconfig()[0], port)
                address = wifi.ifconfig()[0]
                print(f"Listening on http://{address}:{port}/")
            if listener:
                step(listener, answer)
            else:
                time.sleep_ms(50)
        except MemoryError:
            while clients:
                drop(next(iter(clients)))
        try:
            if idle:
                idle()
        except Exception as error:
            sys.print_exception(error)  # type: ignore[attr-defined]
