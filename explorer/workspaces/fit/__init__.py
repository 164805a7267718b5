"""Fit: one column against another, with no penalty, a ridge penalty and the Lasso's."""

from explorer.workspaces.fit.space import Space

__all__ = ["Space"]
