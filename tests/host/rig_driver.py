"""KeePassXC and pass in one throw-away home, for tests/support/managers.ts.

Takes a number of entries for other sites. Prints the home's environment, then answers each line
`[rig, method, ...arguments]` with a line, until its input ends.
"""

import json
import sys
from contextlib import closing

from host_home import Home
from rig_keepassxc import KeePassRig
from rig_pass import PassRig

others = [(f"https://site{number}.example.com", "user") for number in range(int(sys.argv[1]))]
with (
    closing(Home()) as home,
    closing(KeePassRig(home, others)) as keepassxc,
    closing(PassRig(home, others)) as password_store,
):
    rigs = {"home": home, "keepassxc": keepassxc, "pass": password_store}
    home.install(f"--profile={home.path}/chromium", "--manager=keepassxc", "--manager=pass")
    # A browser also inherits the real user's variables, so these two must be overridden.
    own = {"PASSWORD_STORE_DIR": str(password_store.store), "GNUPGHOME": f"{home.path}/.gnupg"}
    print(json.dumps(home.env | own), flush=True)
    for line in sys.stdin:
        name, method, *arguments = json.loads(line)
        print(json.dumps(getattr(rigs[name], method)(*arguments)), flush=True)
