"""Stands in for the chip's `network` on the unix port: a Wi-Fi whose address is loopback."""

STA_IF = AP_IF = 0


def hostname(*args: object) -> bool:
    return True


class WLAN:
    def __init__(self, id: int) -> None:
        pass

    active = connect = isconnected = hostname

    def ifconfig(self) -> list[str]:
        return ["127.0.0.1"]
