"""Gaussian mixtures, and Extreme Deconvolution (Bovy, Hogg & Roweis 2011), which includes them."""
