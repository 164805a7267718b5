"""Density: the objects as measured, beside mixtures fitted with and without their errors."""

from explorer.workspaces.density.space import Space

__all__ = ["Space"]
