"""What Explorer takes from Panel's own authentication, and the set-ups that it refuses."""

from pathlib import Path

import panel as pn
from jinja2 import Template
from panel import auth

from explorer.errors import InputError
from explorer.resources import ASSETS
from explorer.shell.access import Account


def is_on() -> bool:
    return bool(pn.config.basic_auth or pn.config.oauth_provider)


def account() -> Account | None:
    """Who has signed in at this tab. Panel reads a `user` cookie even when it asks nobody to."""
    name = pn.state.user if is_on() else None
    if not name or name == "guest":  # Panel's word for anyone let in without signing in
        return None
    one_password = not pn.config.oauth_provider and _accounts_file() is None
    return Account(name, not one_password, pn.state.curdoc.session_context.logout_url)


def check_options(data: Path | None) -> None:
    """Refuse the options of `panel serve` that would not do what they seem to."""
    passwords, accounts = pn.config.basic_auth, _accounts_file()
    if pn.config.reuse_sessions:
        raise InputError("--reuse-sessions would send one person's page to another. Drop it.")
    if data and not is_on():
        raise InputError("--data is for reviewers who sign in. Add --basic-auth or OAuth.")
    if passwords and not pn.config.cookie_secret:
        raise InputError("--basic-auth needs --cookie-secret. `panel secret` makes one.")
    if passwords and not accounts and passwords.endswith(".json"):
        raise InputError(f"{passwords} does not exist, and Panel would make its name the password.")
    if data and accounts and accounts.resolve().is_relative_to(data):
        raise InputError(f"{accounts} holds passwords. Move it out of the data folder.")


def use_local_pages() -> None:
    """Panel's pages for signing in and out fetch pictures from other hosts. Others' are kept."""
    text = (ASSETS / "sign-in.html").read_text(encoding="utf-8")
    for handler in (auth.BasicLoginHandler, auth.PAMLoginHandler):
        if handler._login_template is auth.BASIC_LOGIN_TEMPLATE:
            handler._login_template = Template(text, autoescape=True)
    if auth.LogoutHandler._logout_template is auth.LOGOUT_TEMPLATE:
        auth.LogoutHandler._logout_template = Template(text, autoescape=True)


def _accounts_file() -> Path | None:
    path = Path(pn.config.basic_auth or "")
    return path if path.is_file() else None
