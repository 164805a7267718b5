"""Units as a page shows them. Columns and exports keep the file's own spelling."""

import re

# What a reconstruction error is measured as. They stand where a unit would, and are none.
MEAN_SQUARE, REDUCED_CHI2 = MEASURES = "mean square", "reduced χ²"

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_QUOTED = re.compile(r"'(\w+)'")
_POWER = re.compile(r"(?:\*\*|\^)\+?(-?\d+)(?!\.?\d|/\d)")
_TIMES = re.compile(r"(?<=[^\W\d])\.(?=[^\W\d])")


def readable(unit: str) -> str:
    """A VOTable's `mas.yr**-1` as `mas yr⁻¹`."""
    raised = _POWER.sub(lambda power: power[1].translate(_RAISED), _QUOTED.sub(r"\1", unit))
    return _TIMES.sub(" ", raised)
