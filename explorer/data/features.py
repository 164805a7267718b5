"""The matrix that analyses work on: chosen columns or pixels, scaled, with gaps kept as NaN."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from explorer.data.dataset import Dataset
from explorer.data.expressions import names_in
from explorer.data.limits import check_memory
from explorer.data.measurements import count_limits, detections, errors_of
from explorer.data.memo import Memo
from explorer.data.names import is_measurement_name
from explorer.data.objects import Pixels
from explorer.data.phrases import counted, listing
from explorer.data.pixels import pixels as pixels_of
from explorer.errors import InputError
from explorer.methods.scaling import SCALINGS, rescale
from explorer.progress import Progress, silent, stage

PIXELS = "pixels"
DOUBLE_CELLS = 20_000_000  # more scaled values than this are kept as float32
_MEMO_BYTES = 512 * 2**20
_MEMO_ENTRIES = 4
_TRIED = 1000  # columns, and first rows of each, when looking for some that vary


@dataclass(frozen=True, eq=False)
class Features:
    """m objects by d features. It is shared, so its arrays are read-only.

    In the data's own units a value is `centre + scale * values`; for ranks both are NaN.
    """

    names: tuple[str, ...]
    rows: np.ndarray  # (m,) rising: the objects that take part
    size: int  # of the whole dataset
    values: np.ndarray  # (m, d) NaN where missing
    scaling: str
    centre: np.ndarray  # (d,)
    scale: np.ndarray  # (d,)
    pixels: Pixels | None
    kept: np.ndarray  # (d,) which of the pixels, or of the features asked for, these are
    notes: tuple[str, ...]
    _error_of: Callable[[int], np.ndarray | None] = field(repr=False)

    @cached_property
    def errors(self) -> np.ndarray | None:
        """(m, d) 1σ errors of `values`, NaN where unknown; None if none is known, or for ranks."""
        errors = None
        for j, source in enumerate(self.kept if self.scaling != "rank" else ()):
            if (error := self._error_of(source)) is not None:
                errors = np.full_like(self.values, np.nan) if errors is None else errors
                errors[:, j] = error / self.scale[j]
        return errors if errors is None else _frozen(errors)

    def without_errors(self) -> list[str]:
        """The features that have no error above zero."""
        errors = map(self._error_of, self.kept)
        pairs = zip(self.names, errors, strict=True)
        return [name for name, error in pairs if error is None or not np.any(error > 0)]

    @cached_property
    def incomplete(self) -> np.ndarray:
        """(m,) whether each object has a gap."""
        return _frozen(np.isnan(self.values.min(axis=1)))

    def filled(self) -> tuple[np.ndarray, tuple[str, ...]]:
        """`values` with no gaps, and `notes` with a sentence on what was done about them.

        A gap in a spectrum is bridged by a straight line; any other takes the feature's median.
        """
        count = int(self.incomplete.sum())
        if not count:
            return self.values, self.notes
        values = self.values.copy()
        if self.pixels is not None and self.pixels.wavelength is not None:
            _bridge(values, np.flatnonzero(self.incomplete), self.pixels.wavelength[self.kept])
            how = "gaps, filled by interpolation, or at an end with the median flux near it"
        else:
            gappy = np.flatnonzero(np.isnan(values.min(axis=0)))
            for j in gappy:
                _fill_with_median(values[:, j])
            where = listing([self.names[j] for j in gappy], 6)
            how = f"missing values, filled with each feature's median ({where})"
        return values, (*self.notes, f"{count:,} of {len(values):,} objects had {how}.")

    def spread(self, values: np.ndarray, fill: float | None = None) -> np.ndarray:
        """A result for each of `rows`, as one for every object: NaN, or -1 among integers."""
        if len(self.rows) == self.size:
            return values
        if fill is None:
            fill = -1 if values.dtype.kind in "iu" else np.nan
        dtype = np.result_type(values.dtype, np.min_scalar_type(fill))
        everyone = np.full((self.size, *values.shape[1:]), fill, dtype=dtype)
        everyone[self.rows] = values
        return everyone


def chosen(
    data: Dataset, features: Sequence[str] | None, prefer_pixels: bool = False
) -> tuple[str, ...]:
    """The features asked for, or else this dataset's default ones."""
    if features is not None:
        return tuple(dict.fromkeys([features] if isinstance(features, str) else features))
    if data.kind == "spectra":
        return (PIXELS,)
    if data.kind == "images" and (prefer_pixels or not data.roles.features):
        return (PIXELS,)
    return tuple(data.roles.features)


def worth_plotting(data: Dataset) -> list[str]:
    """The measured columns; if those are few, then others that vary, the redshift first."""
    roles, names = data.roles, list(data.roles.features)
    if len(names) >= 3:
        return names
    aside = {roles.id, *names, *roles.errors.values(), *roles.inverse_variances.values()}
    others = [name for name, each in data.columns.items() if each.numeric and name not in aside]
    first = data.take(np.arange(min(len(data), _TRIED)))

    def varies(name: str) -> bool:
        """The first rows usually settle it, and are cheap to read; not so in a sorted table."""
        parts = first.columns[name], data.columns[name]
        return any(not why_useless(part.peek() * 1.0) for part in parts)

    varied = filter(varies, others[:_TRIED])
    return names + sorted(varied, key=lambda n: (n != roles.redshift, not is_measurement_name(n)))


def prepare(
    data: Dataset,
    features: Sequence[str] | None = None,
    scaling: str | None = None,
    *,
    prefer_pixels: bool = False,
    progress: Progress = silent,
) -> Features:
    """Columns, expressions or "pixels" of `data`, ready for a method. None means the default."""
    if scaling is not None and scaling not in SCALINGS:
        raise InputError(f"There is no scaling {scaling!r}. Choose from {', '.join(SCALINGS)}.")
    names = chosen(data, features, prefer_pixels)
    if not names:
        cause = "No features are chosen" if features is not None else "No measured columns"
        raise InputError(f"{cause} in {data.name}: choose at least one numeric column.")
    if PIXELS in names and (PIXELS not in data.columns or features is None):
        if len(names) > 1:
            raise InputError("Pixels cannot be mixed with columns: choose one or the other.")
        pixels = _pixels(data, stage(progress, 0, 0.9))
        key: tuple = (id(pixels), scaling)  # the entry keeps `pixels` alive, so the id holds
        make = partial(_from_pixels, data, pixels, scaling or "none", stage(progress, 0.9, 1))
    else:
        # Columns by identity, since `data.key` also changes when an unrelated one is added.
        read = sorted(set().union(*(names_in(data, name) for name in names)))
        key = (names, scaling, repr(data.roles), *map(data.columns.get, read))
        make = partial(_from_columns, data, names, read, scaling or "standard", progress)
    memo = data.once("prepared features", lambda: Memo(_MEMO_BYTES))
    if (prepared := memo.get(key)) is None:
        prepared = make()
        shared = prepared.pixels is not None and prepared.values.base is prepared.pixels.values
        size = 0 if shared else prepared.values.nbytes
        memo.put(key, prepared, max(size, _MEMO_BYTES // _MEMO_ENTRIES))
    return prepared


def _pixels(data: Dataset, progress: Progress) -> Pixels:
    found = pixels_of(data, progress)
    if found is None:
        raise InputError(f"{data.name} has no spectra or cutouts, so it has no pixels.")
    return found


def _from_columns(
    data: Dataset, names: tuple[str, ...], read: list[str], scaling: str, progress: Progress
) -> Features:
    if len(data) == 1:
        raise _alone(data)
    check_memory(data.name, len(data), len(names))
    # Unscaled values keep their offsets, which float32 would round away.
    small = len(data) * len(names) <= DOUBLE_CELLS or scaling == "none"
    values = np.empty((len(data), len(names)), dtype=np.float64 if small else np.float32)
    kept: list[int] = []
    centre, scale = [], []
    left_out: dict[str, list[str]] = {}
    for j, name in enumerate(names):
        progress(j / len(names), "Preparing features")
        column = detections(data, name)
        if reason := why_useless(column):
            left_out.setdefault(reason, []).append(name)
            continue
        values[:, len(kept)], middle, width = rescale(column, scaling)
        kept.append(j)
        centre.append(middle)
        scale.append(width)
    notes = [f"Left out for {reason}: {listing(which)}." for reason, which in left_out.items()]
    if not kept:
        raise InputError(f"No feature of {data.name} can be used. {' '.join(notes)}")
    if limits := {name: count for name in read if (count := count_limits(data, name))}:
        total = counted(sum(limits.values()), "limit")
        notes.append(f"Treated as missing: {total} in {listing([*limits])}.")
    values, rows = _with_any_value(values[:, : len(kept)], notes)

    def error_of(j: int) -> np.ndarray | None:
        error = errors_of(data, names[j])
        return None if error is None else error[rows]

    return Features(
        names=tuple(names[j] for j in kept),
        rows=_frozen(rows),
        size=len(data),
        values=_frozen(values),
        scaling=scaling,
        centre=_frozen(np.array(centre)),
        scale=_frozen(np.array(scale)),
        pixels=None,
        kept=_frozen(np.array(kept)),
        notes=tuple(notes),
        _error_of=error_of,
    )


def _from_pixels(data: Dataset, pixels: Pixels, scaling: str, progress: Progress) -> Features:
    values, notes = pixels.values, list(pixels.notes)
    low = np.fmin.reduce(values, axis=0, initial=np.inf)
    high = np.fmax.reduce(values, axis=0, initial=-np.inf)
    if len(values) == 1:
        raise _alone(data, *(note for note in notes if note.startswith("Set aside")))
    if not np.any(high > low):
        raise InputError(f"The pixels of {data.name} do not vary from object to object.")
    # Unscaled, a constant pixel does no harm, and a cutout keeps its shape.
    kept = np.flatnonzero(high >= low if scaling == "none" else high > low)
    if unused := values.shape[1] - len(kept):
        notes.append(f"Left out for being empty or constant: {counted(unused, 'pixel')}.")
    if unused or scaling != "none":
        values = values.take(kept, axis=1)
    centre, scale = np.zeros(len(kept)), np.ones(len(kept))
    for j in range(len(kept) if scaling != "none" else 0):
        progress(j / len(kept), "Scaling pixels")
        values[:, j], centre[j], scale[j] = rescale(values[:, j].astype(float), scaling)
    values, used = _with_any_value(values, notes)
    grid = pixels.wavelength
    return Features(
        names=tuple(f"pixel {j}" if grid is None else f"{grid[j]:.6g} Å" for j in kept),
        rows=_frozen(pixels.rows[used]),
        size=len(data),
        values=_frozen(values),
        scaling=scaling,
        centre=_frozen(centre),
        scale=_frozen(scale),
        pixels=pixels,
        kept=_frozen(kept),
        notes=tuple(notes),
        _error_of=lambda j: None if pixels.errors is None else pixels.errors[used, j],
    )


def _alone(data: Dataset, *reasons: str) -> InputError:
    return InputError(" ".join([f"{data.name} has only one object to compare.", *reasons]))


def why_useless(column: np.ndarray) -> str:
    low, high = np.fmin.reduce(column, initial=np.inf), np.fmax.reduce(column, initial=-np.inf)
    if low > high:
        return "having no values"
    # Rounding alone can make an expression differ in its last digits.
    return "being constant" if high - low <= 8 * np.spacing(abs(high)) else ""


def _with_any_value(values: np.ndarray, notes: list[str]) -> tuple[np.ndarray, np.ndarray]:
    rows = np.flatnonzero(~np.isnan(values).all(axis=1))
    if absent := len(values) - len(rows):
        notes.append(f"Set aside for having no feature: {absent:,} of {len(values):,} objects.")
        values = values[rows]
    return np.ascontiguousarray(values), rows


def _bridge(values: np.ndarray, rows: np.ndarray, wavelength: np.ndarray) -> None:
    for row in rows:
        flux, gaps = values[row], np.isnan(values[row])
        known = flux[~gaps]
        # The last pixel of a spectrum is its noisiest, so ends are held at the median of many.
        span = 1 + len(known) // 10
        blue, red = np.sort(known[:span])[span // 2], np.sort(known[-span:])[span // 2]
        flux[gaps] = np.interp(wavelength[gaps], wavelength[~gaps], known, blue, red)


def _fill_with_median(column: np.ndarray) -> None:
    gaps = np.isnan(column)
    column[gaps] = np.median(column[~gaps], overwrite_input=True)


def _frozen(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view
