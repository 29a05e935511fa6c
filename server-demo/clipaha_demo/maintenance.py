"""The background thread of each worker: it sends mail and deletes what has expired."""

import itertools
import logging
import threading
import time

from clipaha_demo.site import DemoSite
from clipaha_demo.storage.database import delete_expired

_log = logging.getLogger(__name__)
_ROUNDS_PER_SWEEP = 600


def start_maintenance(site: DemoSite) -> None:
    threading.Thread(target=_run, args=[site], name="maintenance", daemon=True).start()


def _run(site: DemoSite) -> None:
    # It polls, because waking on a request would tie this work's timing to that request.
    for round in itertools.count():
        time.sleep(1)
        try:
            if round % _ROUNDS_PER_SWEEP == 0:
                with site.db.begin() as db:
                    delete_expired(db, site.now())
            site.outbox.deliver()
        except Exception:
            _log.exception("Maintenance failed, and will be tried again.")
