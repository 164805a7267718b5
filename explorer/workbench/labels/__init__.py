"""Labels, kept in SQLite and tied to objects rather than to rows or files."""

from explorer.workbench.labels.label_set import Doubt, LabelSet, label_set_names
from explorer.workbench.labels.ledger import Change, Label

__all__ = ["Change", "Doubt", "Label", "LabelSet", "label_set_names"]
