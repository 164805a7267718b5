"""How any thread hands work to a tab, which does it while holding its document's lock."""

import sys
import threading
from collections import deque
from collections.abc import Callable

import panel as pn
from bokeh.document import Document
from panel.io.state import set_curdoc

from explorer.plots.batch import batched

# Work passes between the page's thread and others at every click, and each pass can wait this long.
sys.setswitchinterval(0.001)


class Courier:
    """Answers that arrive together are shown together.

    They wait while the browser is drawing the page for the first time: it has its copy of the
    document by then, and Panel would not send it the changes.
    """

    def __init__(self, document: Document) -> None:
        self._document = document
        self._waiting: deque[Callable[[], None]] = deque()
        self._booked = threading.Lock()
        pn.state.onload(self._book)

    def __call__(self, action: Callable[[], None]) -> None:
        self._waiting.append(action)
        self._book()

    def _book(self) -> None:
        if self._booked.acquire(blocking=False):
            self._document.add_next_tick_callback(self._deliver)

    def _deliver(self) -> None:
        self._booked.release()
        with set_curdoc(self._document):
            session = getattr(self._document.session_context, "session", None)
            if pn.state.loaded or not (session and session.connection_count):
                batched(self._run_all)

    def _run_all(self) -> None:
        for _ in range(len(self._waiting)):
            self._waiting.popleft()()
