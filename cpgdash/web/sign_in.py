"""Signing in and out."""

import math
import re
from dataclasses import dataclass
from datetime import timedelta

from dash import Dash
from flask import Flask, g, redirect, render_template, request
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, login_user, logout_user

from cpgdash.errors import counted
from cpgdash.web.context import route, url, workspace
from cpgdash.web.guard import client_address, over_https
from cpgdash.web.throttle import Throttle
from cpgdash.workspace import User, Workspace
from cpgdash.workspace.faults import log


@dataclass
class Session(UserMixin):
    id: str
    user: User | None = None


class Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return over_https()


def _load(key: str) -> Session | None:
    user = workspace().accounts.signed_in(key)
    return Session(key, user) if user else None


def _onward() -> ResponseReturnValue:
    """To the page that was asked for, if it is one of ours."""
    wanted = request.args.get("next", "")
    ours = wanted.startswith(url("/")) and re.fullmatch(r"/(?!/)[\w/?=&%,.+~-]*", wanted)
    return redirect(wanted if ours else url("/"), 303)


def _form(message: str = "", status: int = 200) -> ResponseReturnValue:
    name = request.form.get("name", "")
    return render_template("sign_in.html", title="Sign in", message=message, name=name), status


def register(app: Dash, home: Workspace) -> None:
    server, throttle = app.server, Throttle()
    server.secret_key = home.secret_key()
    server.session_interface = Cookies()
    server.config.update(
        SESSION_COOKIE_NAME=f"cpgdash-{home.id[:6]}",
        SESSION_COOKIE_PATH=home.config.prefix,
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=timedelta(days=7),
    )
    logins = LoginManager(server)
    logins.session_protection = None  # it keys on the address, which changes with the Wi-Fi
    logins.user_loader(_load)

    @route(app, "/sign-in", methods=("GET", "POST"), public=True)
    def sign_in() -> ResponseReturnValue:
        if home.config.user_header or not home.accounts.required:
            return _onward()
        if request.method != "POST":
            return _onward() if g.user else _form()
        name, address = request.form.get("name", "").strip().lower()[:100], client_address()
        if wait := throttle.seconds_to_wait(name, address):
            return _form(f"Too many tries. Try again in {counted(math.ceil(wait / 60), 'minute')}.", 429)
        key = home.accounts.sign_in(name, request.form.get("password", ""))
        if key is None:
            log.warning("failed sign-in from %s", address)
            return _form("That name and password do not match an account.", 403)
        throttle.forgive(name, address)
        login_user(Session(key))
        return _onward()

    @route(app, "/sign-out", methods=("POST",))
    def sign_out() -> ResponseReturnValue:
        logout_user()
        return redirect(url("/sign-in"), 303)
