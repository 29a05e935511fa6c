"""The background threads of each worker, which send mail and delete what has expired."""

import logging
import threading
import time
from collections.abc import Callable

from clipaha_demo.site import DemoSite
from clipaha_demo.storage.database import delete_abandoned_imports, delete_expired

_log = logging.getLogger(__name__)


def start_maintenance(site: DemoSite) -> None:
    def sweep() -> None:
        with site.db.begin() as db:
            delete_expired(db, site.now())
        delete_abandoned_imports(site.db, site.now())

    # Mail is polled for, because waking on a request would tie this work's timing to that request.
    for job, seconds in ((site.outbox.deliver, 1), (sweep, 600)):
        threading.Thread(target=_repeat, args=[job, seconds], daemon=True).start()


def _repeat(job: Callable[[], None], seconds: int) -> None:
    while True:
        try:
            job()
        except Exception:
            _log.exception("Maintenance failed, and will be tried again.")
        time.sleep(seconds)
