"""What tests share."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
REAL_DATA = ROOT.parent / "shared" / "data"


def real(relative):
    """The path of a real file that may not be redistributed; the test skips where it is absent."""
    path = REAL_DATA / relative
    if not path.exists():
        pytest.skip(f"needs the real file {relative} in ../shared/data, beside the checkout")
    return path
