"""Merging a colleague's labels into a set. A score of one's own is never replaced unasked."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from explorer.data.phrases import counted, listing
from explorer.workbench.labels.importing import Offer, read_labels
from explorer.workbench.labels.label_set import LabelSet
from explorer.workbench.labels.ledger import Label


@dataclass(frozen=True)
class Comparison:
    """An offer beside one's own labels, by row."""

    offer: Offer
    own: Mapping[int, Label]
    new: list[int]
    agreed: list[int]
    disputed: list[int]  # the widest disagreement first

    @classmethod
    def of(cls, offer: Offer, own: Mapping[int, Label]) -> "Comparison":
        gaps = {r: abs(own[r].score - x.score) for r, x in offer.labels.items() if r in own}
        new = [row for row in offer.labels if row not in own]
        disputed = sorted((row for row in gaps if gaps[row]), key=lambda row: -gaps[row])
        return cls(offer, own, new, [row for row in gaps if not gaps[row]], disputed)

    @property
    def sentence(self) -> str:
        offer = self.offer
        words = (
            f"{offer.name}: {len(self.new):,} new, {len(self.agreed):,} with your score,"
            f" {len(self.disputed):,} with another."
        )
        if offer.strangers:
            ids = counted(len(offer.strangers), "id")
            words += f" Left out: {ids} not in this data ({listing(offer.strangers, 3)})."
        if offer.unscored:
            words += f" Left out: {counted(offer.unscored, 'row')} with no score."
        return words

    def additions(self) -> dict[int, Label]:
        """Their labels of new objects, and their tags and notes where the scores agree."""
        theirs = self.offer.labels
        joined = {row: _joined(self.own[row], theirs[row]) for row in self.agreed}
        changed = {row: label for row, label in joined.items() if label != self.own[row]}
        return {row: theirs[row] for row in self.new} | changed

    def concessions(self, rows: list[int]) -> dict[int, Label]:
        """Their scores for these disputed rows, with the tags and notes of both."""
        return {row: _joined(self.offer.labels[row], self.own[row]) for row in rows}


def merge(labels: LabelSet, path: str | Path) -> pd.DataFrame:
    """Bring in a file's labels, as one step to undo. Returns those that were left in dispute."""
    found = Comparison.of(read_labels(path, labels.data), labels.by_row())
    labels.bring_in(found.additions())
    theirs = [found.offer.labels[row] for row in found.disputed]
    frame = pd.DataFrame(
        {
            "id": labels.data.ids_at(found.disputed),
            "score": [found.own[row].score for row in found.disputed],
            "their_score": [label.score for label in theirs],
            "their_note": [label.note for label in theirs],
            "reviewer": [label.reviewer for label in theirs],
        }
    )
    frame.attrs["summary"] = found.sentence
    return frame


def _joined(first: Label, second: Label) -> Label:
    note = first.note
    if second.note not in note:
        note = f"{note} [{second.reviewer}: {second.note}]".strip()
    return replace(first, tags=tuple(dict.fromkeys([*first.tags, *second.tags])), note=note)
