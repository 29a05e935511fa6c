"""For MicroPython: parses each line of input, a request as chunks in hex, and prints the result."""

import binascii
import gc
import json
import sys

from clipaha_device import Refusal, header, parse

gc.threshold(-1)  # The import set a slow pace, for a small heap.


class Client:
    def __init__(self, chunks):
        self.chunks, self.pause = chunks, True

    def read(self, size):
        self.pause = not self.pause
        if self.pause:
            return None
        return binascii.unhexlify(self.chunks.pop(0)) if self.chunks else b""


def outcome(chunks):
    parser = parse(Client(chunks))
    try:
        while True:
            next(parser)
    except StopIteration as parsed:
        request = parsed.value
        return {
            "path": hex_of(request.path),
            "fields": {hex_of(key): hex_of(value) for key, value in request.fields.items()},
            "cookie": hex_of(header(request.head, "cookie") or ""),
            "host": hex_of(header(request.head, "host") or ""),
        }
    except Refusal as refusal:
        return refusal.args[1]
    except ValueError:
        return "parse"
    except EOFError:
        return "unfinished"
    except Exception as error:
        return {"crash": repr(error)}


def hex_of(value):
    return binascii.hexlify(value).decode()


while line := sys.stdin.readline():
    print(json.dumps(outcome(line.split())))
