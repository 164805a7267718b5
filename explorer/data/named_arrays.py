"""The arrays in an npy, npz, HDF5 or FITS file, by name, each read no sooner than it must be."""

import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from explorer.data import limits


@dataclass
class Unread:
    """An array of which only the shape is known until it is indexed."""

    shape: tuple[int, ...]
    read: Callable[[], np.ndarray]
    attrs: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def values(self) -> np.ndarray:
        return self.read()

    def __getitem__(self, index: Any) -> np.ndarray:
        return self.values[index]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.values, dtype=dtype)


def in_npy(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        shape, dtype = _npy_header(file)
    read = partial(np.load, path, mmap_mode="r", allow_pickle=False)
    return {"data": Unread(shape, read)} if dtype.kind in "fiub" else {}


def in_npz(path: Path) -> dict[str, Any]:
    def read(member: str) -> np.ndarray:
        with np.load(path, allow_pickle=False) as file:
            return file[member]

    arrays = {}
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_bytes(path.name, size, limits.MAX_UNPACKED_BYTES, "unpacks to")
        for member in archive.namelist():
            with archive.open(member) as file:
                shape, dtype = _npy_header(file)
            if not dtype.hasobject:
                arrays[member.removesuffix(".npy")] = Unread(shape, partial(read, member))
    return arrays


def _npy_header(file: Any) -> tuple[tuple[int, ...], np.dtype]:
    format = np.lib.format
    old = format.read_magic(file) == (1, 0)
    shape, _, dtype = (format.read_array_header_1_0 if old else format.read_array_header_2_0)(file)
    return shape, dtype


def in_hdf5(path: Path) -> dict[str, Any]:
    """The file stays open for as long as one of its arrays is in use."""
    import h5py

    arrays = {}

    def visit(label: str, node: Any) -> None:
        # Data kept in other files is not followed: an upload could name any file on the server.
        if isinstance(node, h5py.Dataset) and node.shape and not (node.external or node.is_virtual):
            arrays[label] = node

    h5py.File(path, "r").visititems(visit)
    return arrays


def in_fits(name: str, hdus: Any) -> tuple[dict[str, Any], Any]:
    """The images, and the header of the main one on top of the primary header."""

    def read(hdu: Any) -> np.ndarray:
        if hdu.fileinfo()["file"].compression or hasattr(hdu, "compressed_data"):
            limits.check_bytes(name, hdu.size, limits.MAX_UNPACKED_BYTES, "unpacks to")
        return hdu.data

    images = [hdu for hdu in hdus if hdu.is_image and hdu.shape and all(hdu.shape)]
    if not images:
        return {}, hdus[0].header
    main = next((hdu for hdu in images if hdu.name in ("FLUX", "SCI", "IMAGE")), images[0])
    arrays: dict[str, Any] = {}
    for hdu in [main, *images]:
        unit = {"unit": str(hdu.header.get("BUNIT", ""))}
        arrays.setdefault(hdu.name or "unnamed", Unread(hdu.shape, partial(read, hdu), unit))
    header = main.header
    if main is not hdus[0]:
        header = header.copy()
        header.extend(hdus[0].header, unique=True)
    return arrays, header
