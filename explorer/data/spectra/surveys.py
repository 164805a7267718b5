"""FITS spectra in the layouts that specutils knows."""

from typing import Any

import numpy as np

from explorer.data.found import Found, single
from explorer.data.spectra.arrays import from_inverse_variance, spectrum

_SDSS_COLUMNS = (
    "PLATE", "MJD", "FIBERID", "CLASS", "SUBCLASS", "Z", "Z_ERR", "ZWARNING", "SN_MEDIAN_ALL",
    "RCHI2", "VDISP", "VDISP_ERR", "SPECOBJID",
)  # fmt: skip


def is_sdss(hdus: Any) -> bool:
    if "SDSS" not in str(hdus[0].header.get("TELESCOP")) or len(hdus) < 3:
        return False
    columns = {str(name).lower() for name in hdus[1].header["TTYPE*"].values()}
    return {"flux", "loglam", "ivar", "and_mask"} <= columns


def read_sdss(hdus: Any) -> Found:
    """A spec-PLATE-MJD-FIBER file, with the pipeline's class and redshift."""
    from specutils.io.default_loaders.sdss import spec_loader

    read = spec_loader(hdus)
    item = spectrum(
        read.spectral_axis.to_value("Angstrom"),
        read.flux.value,
        from_inverse_variance(read.uncertainty.array),
        read.mask,
        unit="1e-17 erg/s/cm²/Å",
        medium="vacuum",
    )
    row = hdus[2].data[0]
    present = {name.upper() for name in hdus[2].columns.names}
    # The primary header's RA and DEC are those of the plate's centre.
    wanted = {"RA": "PLUG_RA", "DEC": "PLUG_DEC"} | {name: name for name in _SDSS_COLUMNS}
    own = {name: np.asarray(row[key]).item() for name, key in wanted.items() if key in present}
    plate = {
        k: v for k, v in hdus[0].header.items() if k not in (*own, "RA", "DEC", "RADEG", "DECDEG")
    }
    return single("spectra", item, own | plate)


def is_multispec(header: Any) -> bool:
    return str(header.get("CTYPE1", "")).startswith("MULTISPE")


def read_multispec(hdus: Any) -> Found:
    """IRAF's echelle format. The orders are joined into one spectrum."""
    from specutils.io.default_loaders.wcs_fits import non_linear_multispec_fits

    read = non_linear_multispec_fits(hdus)
    item = spectrum(read.spectral_axis.to_value("Angstrom").ravel(), read.flux.value.ravel())
    return single("spectra", item, hdus[0].header, ["Echelle orders were joined."])
