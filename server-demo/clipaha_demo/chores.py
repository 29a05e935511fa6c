"""The background thread of each worker: it sends mail and deletes what has expired."""

import itertools
import logging
import threading
import time

from clipaha_demo.site import Site
from clipaha_demo.storage.database import delete_expired

_log = logging.getLogger(__name__)
_ROUNDS_PER_SWEEP = 600


def start_chores(site: Site) -> None:
    threading.Thread(target=_run, args=[site], name="chores", daemon=True).start()


def _run(site: Site) -> None:
    # It polls, because waking on a request would tie this work's timing to that request.
    for round in itertools.count():
        time.sleep(1)
        try:
            if round % _ROUNDS_PER_SWEEP == 0:
                with site.db.begin() as db:
                    delete_expired(db, site.now())
            site.courier.deliver()
        except Exception:
            _log.exception("A chore failed, and will be tried again.")
