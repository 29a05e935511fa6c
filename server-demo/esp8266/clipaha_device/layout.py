"""The accounts file: a header, then records of one size. docs/devices.md gives the layout.

One file holds the id, the level, the setup code and every verifier, so that one rename changes
them together and no username is ever a path. The underscores tell mpy-cross to keep no variables.
"""

from micropython import const

_ACCOUNTS = const("clipaha-accounts")
_DRAFT = const("clipaha-accounts.new")
_MAGIC = const(b"CLPD\x01")
_ID_AT = const(5)
_LEVEL_AT = const(21)
_CODE_UNUSED_AT = const(22)
_CODE_AT = const(23)
_HEADER_BYTES = const(55)
_VERIFIER_AT = const(65)
_RECORD_BYTES = const(97)
