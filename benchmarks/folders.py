"""Opening a folder and preparing its features: ten times the files in twelve times the time."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from astropy.io import fits
from PIL import Image

import explorer
from benchmarks.measuring import Figure, seconds
from explorer.data.pixels import pixels

FEW = 100
Writer = Callable[[Path, np.random.Generator], None]


def _spectrum(stem: Path, rng: np.random.Generator) -> None:
    header = fits.Header({"CRVAL1": 4000, "CDELT1": 3, "Z": rng.uniform(0, 0.1)})
    fits.writeto(stem.with_suffix(".fits"), rng.normal(10, 1, 1000).astype(np.float32), header)


def _light_curve(stem: Path, rng: np.random.Generator) -> None:
    points = rng.uniform([58000, 15, 0.01], [59000, 16, 0.05], (300, 3))
    np.savetxt(stem.with_suffix(".csv"), points, "%.5f", ",", header="mjd,mag,magerr", comments="")


def _cutout(stem: Path, rng: np.random.Generator) -> None:
    Image.fromarray(rng.integers(0, 255, (64, 64), dtype=np.uint8)).save(stem.with_suffix(".png"))


def _open(folder: Path) -> None:
    data = explorer.open(folder)
    pixels(data)
    for name in data.roles.features:
        data.column(name)


def _time(write: Writer, count: int) -> float:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            write(Path(folder, f"object{number}"), rng)
        return seconds(partial(_open, Path(folder)), warm=count == FEW)


def measure() -> list[Figure]:
    kinds = {"FITS spectra": _spectrum, "CSV light curves": _light_curve, "PNG cutouts": _cutout}
    figures = []
    for name, write in kinds.items():
        few, many = _time(write, FEW), _time(write, 10 * FEW)
        figures.append(Figure(f"open {10 * FEW:,} {name}", many, few, f"{FEW} of them", at_most=12))
    return figures
