"""Giving back what tabs share, once there has been no tab for a while."""

import threading

from bokeh.document import Document

from explorer.workbench import cache, sources, workers

EMPTY_SECONDS = 300.0  # a reload, or a short break, finds everything as it was

_tabs: set[object] = set()
_timers: list[threading.Timer] = []


def count(document: Document) -> None:
    """A tab has opened."""
    tab = object()
    _tabs.add(tab)
    while _timers:
        _timers.pop().cancel()
    document.on_session_destroyed(lambda _: _closed(tab))


def _closed(tab: object) -> None:
    _tabs.remove(tab)
    if not _tabs:
        timer = threading.Timer(EMPTY_SECONDS, _release)
        timer.daemon = True
        _timers.append(timer)
        timer.start()


def _release() -> None:
    cache.clear()
    sources.let_go()
    workers.retire_idle()
