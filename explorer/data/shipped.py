"""Datasets from the spectra and light curves that ship with Explorer, and from simulations."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from explorer.data.carrying import carrying, fingerprint
from explorer.data.columns import Column, Roles
from explorer.data.dataset import Dataset, Kind, digest
from explorer.data.light_curves.points import Points
from explorer.data.objects import Attachment, LightCurve, Spectrum
from explorer.data.spectra.arrays import spectrum
from explorer.data.stores import Deferred, Listed
from explorer.methods.mock_radio import mock_radio
from explorer.methods.mock_survey import MockStar, mock_survey
from explorer.resources import DEMO_DATA

# name -> unit, description
DESCRIBED = {
    "ra": ("deg", "Right ascension"),
    "dec": ("deg", "Declination"),
    "type_number": ("", "Spectral type as a number: K0 = 0, M0 = 10, L0 = 20, T0 = 30"),
    "snr": ("", "Signal-to-noise ratio"),
    "quality": ("", "The library's judgement of the spectrum"),
    "reference": ("", "Where the spectrum was published: cite this if you use it"),
    **{band: ("mag", f"2MASS {band}") for band in ("J", "H", "Ks")},
    **{f"{band}_err": ("mag", f"Error of {band}") for band in ("J", "H", "Ks")},
    "teff": ("K", "Effective temperature"),
    "logg": ("dex", "Surface gravity, log10 of cm/s²"),
    "feh": ("dex", "Iron abundance, [Fe/H]"),
    "age": ("Gyr", "Age of the population"),
    "log_age": ("", "log10 of the age in years"),
    "metallicity": ("dex", "[M/H]"),
    "true_period": ("d", "The period that was simulated"),
    "true_angle": ("deg", "The direction of the simulated axis, anticlockwise from x"),
    "true_radius": ("pixel", "The scale of the simulated source"),
}
SIMULATED = "These objects are simulated. None of them is on the sky."


def spex() -> Dataset:
    bands = ("J", "H", "Ks")
    errors = {band: f"{band}_err" for band in bands}
    roles = Roles(ra="ra", dec="dec", label="class", errors=errors, magnitudes=frozenset(bands))
    return _library("spex", "", roles)


def miles() -> Dataset:
    return _library("miles", "air", Roles(label="class"))


def miuscat() -> Dataset:
    return _library("miuscat", "air", Roles())


def variables() -> Dataset:
    table = _read("variables")
    roles = Roles(ra="ra", dec="dec", label="class")
    notes = ["MACHO magnitudes are instrumental, and ASAS times are HJD - 2450000."]
    store = Deferred(_stored_curves, _curves(table))
    return _dataset("variables", "light_curves", _scalars(table), store, roles, notes)


def survey() -> Dataset:
    stars = mock_survey()
    table = {
        "id": np.array([f"sim-{n:04d}" for n in range(len(stars))], dtype=object),
        "class": np.array([star.kind for star in stars], dtype=object),
        "true_period": np.array([star.period for star in stars]),
    }
    store = Deferred(_simulated_curves, _simulated_curves(stars))
    roles = Roles(label="class")
    return _dataset("survey", "light_curves", table, store, roles, [SIMULATED])


def radio() -> Dataset:
    sources = mock_radio()
    table = {
        "id": np.array([f"sim-{n:04d}" for n in range(len(sources))], dtype=object),
        "class": np.array([source.kind for source in sources], dtype=object),
        "true_angle": np.array([source.angle for source in sources]),
        "true_radius": np.array([source.radius for source in sources]),
        "snr": np.array([source.snr for source in sources]),
    }
    store = Deferred(_simulated_cutouts, Listed([source.image for source in sources]))
    return _dataset("radio", "images", table, store, Roles(label="class"), [SIMULATED])


def _dataset(
    name: str,
    kind: Kind,
    table: dict[str, np.ndarray],
    store: Attachment[Any],
    roles: Roles,
    notes: list[str],
) -> Dataset:
    columns = {}
    for title, values in table.items():
        unit, description = DESCRIBED.get(title, ("", ""))
        columns[title] = Column(values, unit=unit, description=description)
    # The last digits of a simulation differ between processors, and labels should not.
    prints = np.array([fingerprint(f"{name} {id}".encode()) for id in table["id"]], dtype=np.uint64)
    data = Dataset(
        name=name,
        key=digest(name, *table.values()),
        size=len(prints),
        columns=columns,
        id_column=columns["id"],
        fingerprints=Column(prints),
        kind=kind,
        roles=replace(roles, id="id"),
        notes=tuple(notes),
    )
    return carrying(data, kind, store, lacking=frozenset({"median_flux"}))


def _read(name: str) -> pa.Table:
    return pq.ParquetFile(DEMO_DATA / f"{name}.parquet").read()


def _scalars(table: pa.Table) -> dict[str, np.ndarray]:
    return {
        field.name: table[field.name].to_numpy()
        for field in table.schema
        if not pa.types.is_list(field.type) and field.name != "scale"
    }


def _library(name: str, medium: str, roles: Roles) -> Dataset:
    table = _read(name)
    store = Deferred(partial(_stored_spectra, name, medium), _Library(table, medium))
    return _dataset(name, "spectra", _scalars(table), store, roles, [])


class _Library(Attachment[Spectrum]):
    """Spectra stored end to end, at half precision and with a scale for each."""

    def __init__(self, table: pa.Table, medium: str) -> None:
        def flat(name: str) -> np.ndarray:
            return table[name].combine_chunks().values.to_numpy(zero_copy_only=False)

        self._offsets = table["flux"].combine_chunks().offsets.to_pylist()
        self._scale, self._medium = table["scale"].to_numpy(), medium
        self._axis, self._flux = flat("centiangstroms"), flat("flux")
        self._error = flat("error") if "error" in table.schema.names else None

    def __getitem__(self, row: int) -> Spectrum:
        run, scale = slice(self._offsets[row], self._offsets[row + 1]), self._scale[row]
        flux = self._flux[run] * scale
        error = None if self._error is None else self._error[run] * scale
        return spectrum(self._axis[run] / 100, flux, error, medium=self._medium)


def _stored_spectra(name: str, medium: str) -> Attachment[Spectrum]:
    return _Library(_read(name), medium)


def _curves(table: pa.Table) -> Attachment[LightCurve]:
    parts = zip(*(table[name].to_numpy() for name in ("time", "mag", "error", "band")), strict=True)
    return Listed([Points(*arrays).curve() for arrays in parts])


def _stored_curves() -> Attachment[LightCurve]:
    return _curves(_read("variables"))


def _simulated_curves(stars: list[MockStar] | None = None) -> Attachment[LightCurve]:
    stars = stars or mock_survey()
    return Listed([Points(s.time, s.mag, s.error, s.band.astype(object)).curve() for s in stars])


def _simulated_cutouts() -> Attachment[np.ndarray]:
    return Listed([source.image for source in mock_radio()])
