"""The web application behind `collarkit live`. It only reads the view, and changes nothing."""

from flask import Flask, Response

from ..web.local import local_app
from ..web.pages import render
from .view import View


def live_app(view: View) -> Flask:
    app = local_app(__package__)
    style = render("web/templates/base.css")
    app.add_url_rule("/state", "state", lambda: view.state | {"fresh_for_s": view.fresh_for_s})
    app.add_url_rule("/base.css", "base", lambda: Response(style, mimetype="text/css"))
    return app
