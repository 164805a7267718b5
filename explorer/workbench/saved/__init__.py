"""Saved work: a small JSON file from which a workbench is resumed, replayed or made a script."""
