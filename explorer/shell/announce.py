"""Print the owner's link, under `explorer` and under `panel serve` alike.

`panel serve` runs nothing of an app before its first visit. The one thing that it loads earlier
is the `panel.io.rest` entry points, so this module is one. Every Panel server of the environment
imports it: it must stay light, import no Panel, and do nothing unless Explorer is being served.
"""

import argparse
import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from explorer.errors import InputError
from explorer.shell.access import owner_token
from explorer.workbench.home import home_folder

_announced: set[str] = set()


def announce(address: str, token: str) -> str:
    """Print the owner's link, unless this token has been printed already, and return it."""
    link = f"{address}?token={token}"
    if token not in _announced:
        _announced.add(token)
        print(f"Explorer is running. This link makes you its owner; keep it to yourself:\n  {link}")
        sys.stdout.flush()
    return link


class Arguments(NamedTuple):
    source: str | None
    home: Path
    data: Path | None


def app_arguments(words: Sequence[str]) -> Arguments:
    """What follows `--args`."""
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    parser.add_argument("source", nargs="?")
    parser.add_argument("--home")
    parser.add_argument("--data")
    usage = "After --args, Explorer takes [SOURCE] [--home DIR] [--data DIR]"
    try:
        known, others = parser.parse_known_args(words)
    except argparse.ArgumentError as error:
        raise InputError(f"{usage}: {error}.") from error
    if others:
        raise InputError(f"{usage}, not {' '.join(others)}.")
    home = home_folder(known.home)
    return Arguments(known.source, home, _data_folder(known.data, home) if known.data else None)


def _data_folder(text: str, home: Path) -> Path:
    folder = Path(text).expanduser().resolve()
    if not folder.is_dir():
        raise InputError(f"--data takes a folder, and {text} is not one.")
    if home.resolve().is_relative_to(folder):
        raise InputError(
            f"The data folder holds {home}, and so everybody's private files. "
            "Choose a --home outside it."
        )
    return folder


def routes(files: Sequence[str], endpoint: str) -> list[object]:
    """What the entry point must name. Explorer adds no routes."""
    return []


def _begin(address: str, arguments: Arguments) -> None:
    from explorer.shell import signing_in

    signing_in.check_options(arguments.data)
    signing_in.use_local_pages()
    announce(address, owner_token(arguments.home))


def _announce_when_listening(words: list[str]) -> None:
    """Bokeh logs each app's address once it has its port, and tells it in no other way."""
    log = logging.getLogger("bokeh.command.subcommands.serve")

    def watch(record: logging.LogRecord) -> bool:
        before, _, address = record.getMessage().partition("Bokeh app running at: ")
        if not before and address.endswith("/app"):
            try:
                _begin(address, app_arguments(words))
            except InputError as error:
                print(error, file=sys.stderr)
                raise SystemExit(2) from None
        return logging.getLogger("bokeh").isEnabledFor(record.levelno)

    log.setLevel(logging.INFO)
    log.addFilter(watch)


def _watch_panel_serve(argv: list[str]) -> None:
    split = argv.index("--args") if "--args" in argv else len(argv)
    scripts = [Path(word).absolute() for word in argv[2:split]]
    if argv[1:2] == ["serve"] and any(path.match("explorer/app.py") for path in scripts):
        _announce_when_listening(argv[split + 1 :])


_watch_panel_serve(sys.argv)
