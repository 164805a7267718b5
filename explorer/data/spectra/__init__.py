"""Spectra: reading them, holding them, and putting them on one grid."""
