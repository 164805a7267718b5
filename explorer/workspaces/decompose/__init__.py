"""Decompose: PCA, ICA and NMF, an autoencoder, and a map of prototypes."""

from explorer.workspaces.decompose.space import Space

__all__ = ["Space"]
