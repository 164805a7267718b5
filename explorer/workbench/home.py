"""Where a person's labels and saved work live, and what they are called there."""

import getpass
from pathlib import Path

import platformdirs


def home_folder(home: str | Path | None = None) -> Path:
    """`home` in full, or else the platform's folder for a user's data. It is not created."""
    if home is None:
        return platformdirs.user_data_path("explorer", appauthor=False)
    return Path(home).expanduser().absolute()


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # containers often run under a user id that has no name
        return "owner"
