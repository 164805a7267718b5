"""What belongs to the page as a whole: keys, the dialog, the address bar and downloads."""

from collections.abc import Callable
from typing import Any

from explorer.plots.layout import stack
from explorer.plots.part import Part, script


class Bridge(Part):
    _esm = script("bridge")

    def __init__(self, on_key: Callable[[str], None]) -> None:
        super().__init__(height=0)
        self._on_key = on_key
        self._body = stack()
        self._on_close: Callable[[], None] | None = None
        closed = {"title": "", "wide": False, "serial": 0}
        self.draw(keys=[], layout={}, query={}, dialog=closed)

    @property
    def dialog_body(self) -> Any:
        return self._body

    def tell(self, **state: Any) -> None:
        """Set the `keys` to listen for, the `layout` of the page, or the address's `query`."""
        self.draw(**{**self.state, **state})

    def open_dialog(
        self, title: str, body: Any, wide: bool = False, on_close: Callable[[], None] | None = None
    ) -> None:
        self._body.objects, self._on_close = [body], on_close
        self.tell(
            dialog={"title": title, "wide": wide, "serial": self.state["dialog"]["serial"] + 1}
        )

    def close_dialog(self) -> None:
        self.tell(dialog={**self.state["dialog"], "title": ""})

    def download(self, name: str, content: bytes) -> None:
        self._send_msg({"name": name, "content": content})

    def _handle_msg(self, message: dict[str, Any]) -> None:
        if message.get("key") in self.state["keys"]:
            self._on_key(message["key"])
        elif message.get("closed") and self._on_close:
            self._on_close()
