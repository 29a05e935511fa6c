"""Times the reference implementation of Argon2id, as native.ts builds it.

Arguments: password and salt in hex, passes, memory in KiB, lanes, threads. Prints one line of JSON.
"""

import json
import sys
import time

from argon2.low_level import ARGON2_VERSION, Type, core, error_to_str, ffi

HASH_BYTES = 32


def main() -> None:
    password, salt = (bytes.fromhex(text) for text in sys.argv[1:3])
    passes, memory_kib, lanes, threads = (int(text) for text in sys.argv[3:7])
    out = ffi.new("uint8_t[]", HASH_BYTES)
    # The high-level functions start a thread for each lane.
    fields = {
        "out": out,
        "outlen": HASH_BYTES,
        "pwd": ffi.new("uint8_t[]", password),
        "pwdlen": len(password),
        "salt": ffi.new("uint8_t[]", salt),
        "saltlen": len(salt),
        "t_cost": passes,
        "m_cost": memory_kib,
        "lanes": lanes,
        "threads": threads,
        "version": ARGON2_VERSION,
    }
    context = ffi.new("argon2_context *", fields)
    start = time.perf_counter()
    status = core(context, Type.ID.value)
    seconds = time.perf_counter() - start
    if status:
        raise SystemExit(error_to_str(status))
    print(json.dumps({"hash": bytes(ffi.buffer(out)).hex(), "seconds": seconds}))


if __name__ == "__main__":
    main()
