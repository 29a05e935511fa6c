"""A page on which a site owner times the four levels on their own device."""

from flask import Blueprint, render_template

from clipaha._internal.scheme.hashing import LEVELS

blueprint = Blueprint("levels", __name__)


@blueprint.get("/levels")
def levels() -> str:
    return render_template("levels.html", levels=LEVELS)
