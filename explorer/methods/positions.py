"""Sky coordinates and redshifts as points in three dimensions."""

import numpy as np

_GRID = 4096


def directions(ra: np.ndarray, dec: np.ndarray) -> np.ndarray:
    """(n, 3) unit vectors from degrees: x towards RA 0, z towards the north pole."""
    ra, dec = np.radians(ra, dtype=float), np.radians(dec, dtype=float)
    return np.column_stack([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)])


def comoving_distance(redshift: np.ndarray) -> np.ndarray:
    """Mpc in the Planck 2018 cosmology; NaN where the redshift is missing or not above 0."""
    from astropy.cosmology import Planck18

    stretch = np.log1p(
        np.where(np.isfinite(redshift) & (redshift > 0), redshift, np.nan), dtype=float
    )
    grid = np.linspace(0, np.fmax.reduce(stretch, initial=0.01), _GRID)
    middles = np.expm1((grid[1:] + grid[:-1]) / 2)
    steps = (1 + middles) * Planck18.inv_efunc(middles) * grid[1]
    return Planck18.hubble_distance.value * np.interp(stretch, grid, np.append(0, steps.cumsum()))
