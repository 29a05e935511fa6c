"""`gunicorn clipaha_demo.wsgi:app`, configured by CLIPAHA_* environment variables."""

from clipaha_demo.app import create_app
from clipaha_demo.maintenance import start_maintenance
from clipaha_demo.options import settings_from_environment
from clipaha_demo.settings import SetupError
from clipaha_demo.site import open_site

_settings = settings_from_environment()
if not _settings.smtp:
    # Behind a proxy every visitor can look local, and /mailbox holds everyone's reset links.
    raise SetupError("Set CLIPAHA_SMTP and CLIPAHA_URL. Only python -m clipaha_demo has /mailbox.")
_site = open_site(_settings)
app = create_app(_site)
start_maintenance(_site)
