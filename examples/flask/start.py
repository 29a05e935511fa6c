"""Serves the site with Flask's development server."""

import os

from app import app

app.run(port=int(os.environ.get("PORT", "8000")))
