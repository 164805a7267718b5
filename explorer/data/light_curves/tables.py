"""Finds light curves in a table, and tells them from a catalogue that merely has dates."""

import re
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from explorer.data import names, series
from explorer.data.found import Found, single
from explorer.data.ids import id_texts
from explorer.data.light_curves.points import Grouped, Points
from explorer.data.series import Groups, named, plain, top
from explorer.data.stores import Deferred
from explorer.data.tables import Table
from explorer.errors import InputError

TIMES = (
    r"time|times|t|time(days?|[bhm]?jd)",
    r"[bh]m?jd(tdb|utc)?\d*|b[kt]jd",
    r"(obs|exp|midpoint)?m?jds?(obs|tai|utc|\d+)?|obstime|juliandate",
    r"epoch|days?|date|dateobs|datetime|timestamp",
)
VALUES = (
    r"(psf|ap)?mag(nitude)?s?(psf|auto|ap|calib|corr)?|m",
    r"pdcsapflux",
    r"(psf|sap|ap|norm|rel|relative|normali[sz]ed)?flux(es|cal|psf)?|[um]jy|rate|counts|brightness",
)
_ERROR = r"(err|errs|error|errors|unc|uncertainty|sig|sigma|e|d)"
_BANDS = (r"band|bands|filter|passband|filter(code|id|name)|fid|flt|filt|photband|bandname",)
_SURVEY_FLAGS = (r"sapquality|catflags",)
_FLAGS = (r"quality|flags?|dq|bad|mask",)
ONE_BAND = re.compile(r"(?:mag|flux)?([ugrizybvjhk]|ks|bp|rp|w[1-4])(?:mag|flux)?")
_OF_AN_EPOCH = re.compile(
    r"jd|time|date|phase|err|flux|airmass|seeing|fwhm|exp|zp|zero|lim|sky|bkg|background|flag|qual"
    r"|cadence|camera|centr|corr|frame|image|telescope|observ|instr|chi|sharp|snr|detect|index|unnamed"
)
_DAYS = {"s": 1 / 86400, "sec": 1 / 86400, "min": 1 / 1440, "h": 1 / 24, "hr": 1 / 24, "yr": 365.25}


@dataclass(frozen=True)
class Layout:
    time: str
    values: dict[str, str | None]  # each column of brightness -> its error; several are bands
    band: str | None = None
    flag: str | None = None

    @property
    def used(self) -> list[str]:
        used = [self.time, *self.values, *self.values.values(), self.band, self.flag]
        return [name for name in used if name]


def find_curves(table: Table, id: str | None, told: bool, in_folder: bool) -> Found | None:
    """`told` says that the user called them light curves; a file `in_folder` is more likely one."""
    layout = (
        _by_position(table, told, in_folder) if series.is_unnamed(table) else layout_by_name(table)
    )
    if layout is None:
        return None
    group = series.grouping_column(table, id, told)
    if group is not None:
        groups = series.by_id(table, group, layout.used)
        if not told and not _are_series(table, layout, groups):
            return None
        if groups.objects.size > 1 or not in_folder:
            return many_curves(table, layout, groups)
    elif not told and not (series.is_one_object(table) and _is_plausible(table, layout, in_folder)):
        return None
    curve = _points(table, layout).curve()
    if not len(curve.time):
        raise InputError(f"{table.name} has no usable point.")
    found = single("light_curves", curve, table.meta, [_describe(layout)])
    if group is not None:
        found.header |= {name: c.values.tolist()[0] for name, c in groups.objects.columns.items()}
    return replace(found, lacking=_lacking(table, layout))


def find_nested_curves(points: Table, groups: Groups) -> Found | None:
    layout = layout_by_name(points)
    return None if layout is None else many_curves(points, layout, groups)


def many_curves(table: Table, layout: Layout, groups: Groups) -> Found:
    slim = Table(table.name, table.size, {name: table.columns[name] for name in layout.used})
    make = partial(_grouped, slim, layout, groups.codes.astype(np.int32), groups.objects.size)
    notes, lacking = [_describe(layout)], _lacking(table, layout)
    return Found("light_curves", Deferred(make), {}, groups.objects, groups.id, notes, lacking)


def _grouped(table: Table, layout: Layout, codes: np.ndarray, size: int) -> Grouped:
    offsets, order = series.order_of(np.tile(codes, len(layout.values)), size)
    return Grouped(_points(table, layout), offsets, order)


def layout_by_name(table: Table) -> Layout | None:
    time = named(table, TIMES) or named(table, TIMES, numeric=False)
    if time is None or not (table.columns[time].numeric or _are_dates(top(table, time)[:20])):
        return None
    band = named(table, _BANDS, numeric=False)
    if value := named(table, VALUES):
        values = {value: _error_of(table, value) or named(table, [_ERROR, rf"mag{_ERROR}|dy"])}
    else:
        bands = [n for n, c in table.columns.items() if c.numeric and ONE_BAND.fullmatch(plain(n))]
        errors = {name: _error_of(table, name) for name in bands}
        values = {n: error for n, error in errors.items() if error or len(plain(n)) > 3}
    if not values:
        return None
    flag = named(table, _SURVEY_FLAGS)
    if flag is None and (flag := named(table, _FLAGS)):
        # Nothing says which value of an unknown flag is the good one, unless most are zero.
        known = plain(flag) == "quality" and "TELESCOP" in table.meta
        flag = flag if known or np.mean(top(table, flag) == 0) > 0.5 else None
    return Layout(time, values, band, flag)


def _error_of(table: Table, value: str) -> str | None:
    text = plain(value)
    kin = [text, text.removesuffix("s"), text.removesuffix("nitude")]
    patterns = [rf"{x}{_ERROR}|{_ERROR}{x}" for x in kin]
    patterns.append(re.sub("(mag|flux)", rf"(\1{_ERROR}|{_ERROR}(\1)?)", text))
    others = replace(table, columns={n: c for n, c in table.columns.items() if n != value})
    return named(others, patterns)


def _are_dates(texts: np.ndarray) -> bool:
    return all(re.match(r"\d{4}-\d\d-\d\d|$", text) for text in texts) and any(texts)


def _by_position(table: Table, told: bool, in_folder: bool) -> Layout | None:
    """Time, brightness, error and band, in a file that names no columns."""
    numeric = [name for name, column in table.columns.items() if column.numeric]
    texts = [name for name in table.columns if name not in numeric]
    if numeric[:2] != ["col1", "col2"]:
        return None
    error = "col3" if "col3" in numeric else None
    if not told:
        time = np.nan_to_num(top(table, "col1"))
        middle = np.median(time)
        dated = 40_000 < middle < 70_000 or 2.4e6 < middle < 2.5e6
        rising = in_folder and error is not None and (np.diff(time) >= 0).all()
        positive = error is None or np.mean(top(table, error) > 0) > 0.5
        if not ((dated or rising) and positive and (time % 1).any() and len(numeric) <= 3):
            return None
    return Layout("col1", {"col2": error}, texts[0] if len(texts) == 1 else None)


def _are_series(table: Table, layout: Layout, groups: Groups) -> bool:
    """Whether time moves on within an object, as it does not in a catalogue with a row per band."""
    codes, time = groups.codes[: series.PROBED_ROWS], top(table, layout.time)
    epochs = pd.Series(time).groupby(codes).nunique()
    sampled = len(codes) < table.size and len(codes) < series.FEWEST_ROWS_EACH * len(epochs)
    if groups.objects.size == 1:  # or a spreadsheet has rounded every id to the same number
        return _is_plausible(table, layout, in_folder=False)
    return bool(sampled or epochs.mean() >= 3)


def _is_plausible(table: Table, layout: Layout, in_folder: bool) -> bool:
    """Whether the other columns are such as describe an exposure, and not an object."""
    if in_folder:
        return True
    if len(pd.unique(top(table, layout.time))) < 5:
        return False
    others = [n for n in table.columns if n not in layout.used and len(set(top(table, n)[:99])) > 1]
    placed = any(names.squash(name) in names.DECS for name in table.columns)
    return placed or all(_OF_AN_EPOCH.search(name.lower()) for name in others)


def _in_magnitudes(table: Table, layout: Layout) -> bool:
    value = next(iter(layout.values))
    text = plain(value)
    if "flux" in text or re.fullmatch("[um]jy|rate|counts", text):
        return False
    if text not in ("col2", "brightness"):
        return True
    # An unnamed brightness near 1 is a normalised flux; near 0, or beyond 30, a plain one.
    return bool(2 < abs(np.nanmedian(top(table, value))) < 30)


def _points(table: Table, layout: Layout) -> Points:
    def values(name: str) -> np.ndarray:
        return table.columns[name].peek()

    def for_each_band(array: np.ndarray) -> np.ndarray:
        return array if len(layout.values) == 1 else np.tile(array, len(layout.values))

    time = values(layout.time)
    if time.dtype.kind == "O":
        dates = pd.to_datetime(time, format="ISO8601", errors="coerce", utc=True)
        time = ((dates - pd.Timestamp("1858-11-17", tz="UTC")) / pd.Timedelta(days=1)).to_numpy()
    errors = [values(name) for name in layout.values.values() if name]
    bands = [ONE_BAND.fullmatch(plain(name)) for name in layout.values]
    band = None
    if layout.band and len(bands) == 1:
        codes, labels = pd.factorize(values(layout.band), use_na_sentinel=False)
        band = id_texts(labels)[codes]
    elif all(bands):
        labels = [re.sub(r"(?i)mag|flux|[\W_]", "", name) for name in layout.values]
        band = np.repeat(np.array(labels, dtype=object), table.size)
    return Points(
        for_each_band(time),
        np.concatenate([values(name) for name in layout.values]),
        np.concatenate(errors) if len(errors) == len(layout.values) else None,
        band,
        for_each_band(np.nan_to_num(values(layout.flag)) != 0) if layout.flag else None,
        magnitudes=_in_magnitudes(table, layout),
        unit=series.unit_of(table, next(iter(layout.values))),
        days=_DAYS.get(series.unit_of(table, layout.time).lower(), 1.0),
    )


def _lacking(table: Table, layout: Layout) -> frozenset[str]:
    other = "median_flux" if _in_magnitudes(table, layout) else "median_mag"
    return frozenset([other] if all(layout.values.values()) else [other, "log_chi2"])


def _describe(layout: Layout) -> str:
    errors = ", ".join(filter(None, layout.values.values()))
    roles = {"time": layout.time, "brightness": ", ".join(layout.values), "error": errors}
    roles |= {"band": layout.band or "", "bad unless 0": layout.flag or ""}
    parts = [f"{name} ({role})" for role, name in roles.items() if name]
    return f"Read as light curves, from the columns {', '.join(parts)}."
