"""A lamp behind a login."""

from clipaha_device import Request, page, redirect, run, text
from machine import Pin

TYPE_CHECKING = False  # The board has no typing module, and ignores annotations.
if TYPE_CHECKING:
    from clipaha_device.response import Response

# The module's own LED lights when its pin is low.
led = Pin(2, Pin.OUT, value=1)


def app(request: Request, values: dict[str, str]) -> "Response | None":
    if request.path == "/status":
        values["led"] = "off" if led.value() else "on"
        return page("status.html", values)
    if request.path == "/led" and request.method == "POST":
        state = request.fields.get("state")
        if state not in ("on", "off"):
            return text("The state is on or off.", 400)
        led.value(state == "off")
        return redirect("/status")
    return None


run(app)
