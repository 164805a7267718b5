"""The demos of spectra, light curves and cutouts."""

from explorer.data.demo import Demo

DEMOS: dict[str, Demo] = {}
