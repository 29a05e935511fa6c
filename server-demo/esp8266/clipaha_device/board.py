"""The clock and the main loop."""

import gc
import sys
import time
from typing import TYPE_CHECKING

from .guards import check_origin
from .login import route
from .request import Refusal, Request
from .response import message, text
from .server import clients, drop, listen, step

if TYPE_CHECKING:
    from collections.abc import Callable

    from .response import Response

    App = Callable[[Request, dict[str, str]], Response | None]


def run(app: "App", home: str = "/status", idle: "Callable[[], None] | None" = None) -> None:
    """Joins the Wi-Fi and serves for ever.

    `app(request, values)` gets the requests of signed-in users, and returns `page(name, values)`,
    `text(...)`, `redirect(...)`, or None for 404. A login leads to `home`. `idle()` is called
    after each step of the server, which waits at most 50 ms.
    """
    import clipaha_startup

    wifi, names, port, session_seconds = clipaha_startup.join_wifi()
    device_id, level = clipaha_startup.identity()
    del clipaha_startup, sys.modules["clipaha_startup"]
    listener = None
    address = ""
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
