"""Vet: rank the objects by a detector, score them, and let the queue learn from the scores."""

from explorer.workspaces.vet.space import Space

__all__ = ["Space"]
