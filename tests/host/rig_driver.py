"""Real managers in one throw-away home, for tests/support/managers.ts.

Takes a number of entries for other sites, and the rigs' names. Prints the home's environment,
then answers each line `[rig, method, ...arguments]` with a line, until its input ends.
"""

import json
import sys
from contextlib import ExitStack, closing

from host_home import Home
from rig_bitwarden import BitwardenRig
from rig_desktop import DesktopRig
from rig_keepassxc import KeePassRig
from rig_pass import PassRig

RIGS = {rig.name: rig for rig in (KeePassRig, PassRig, BitwardenRig)}

_, count, *names = sys.argv
others = [(f"https://site{number}.example.com", "user") for number in range(int(count))]
with ExitStack() as stack:
    home = stack.enter_context(closing(Home()))
    rigs = {"home": home}
    if "desktop" in names:
        names.remove("desktop")
        rigs["desktop"] = stack.enter_context(closing(DesktopRig(home)))
    rigs |= {name: stack.enter_context(closing(RIGS[name](home, others))) for name in names}
    home.install(f"--profile={home.path}/chromium", *(f"--manager={name}" for name in names))
    # A browser also inherits the real user's variables, so these must be overridden.
    own = {
        "PASSWORD_STORE_DIR": f"{home.path}/.password-store",
        "GNUPGHOME": f"{home.path}/.gnupg",
        "BITWARDENCLI_APPDATA_DIR": f"{home.path}/.config/Bitwarden CLI",
        # An installed host has its bytecode, and does not compile itself at each start.
        "PYTHONDONTWRITEBYTECODE": "",
    }
    print(json.dumps(home.env | own), flush=True)
    for line in sys.stdin:
        name, method, *arguments = json.loads(line)
        print(json.dumps(getattr(rigs[name], method)(*arguments)), flush=True)
