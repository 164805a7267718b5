"""A memory of recent values, bounded in bytes, that threads can share."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Any


class Memo:
    """Forgets the least recently used values first, and never keeps one over its whole limit."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.size = 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, default: Any = None) -> Any:
        with self._lock:
            if key not in self._entries:
                return default
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: Any, size: int) -> None:
        if size > self.limit:
            return
        with self._lock:
            self.size += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = value, size
            while self.size > self.limit:
                self.size -= self._entries.popitem(last=False)[1][1]
