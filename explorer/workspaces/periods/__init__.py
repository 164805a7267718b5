"""Periods: the current object's periodogram and fold, beside every object's period."""

from explorer.workspaces.periods.space import Space

__all__ = ["Space"]
