"""Sending all that one action changes as one message, so that the browser paints once."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import panel as pn


def batched(action: Callable[..., object], *values: Any) -> None:
    # Until the page has loaded Panel discards what it holds, though the browser may need it.
    with pn.io.hold() if pn.state.loaded else nullcontext():
        action(*values)
