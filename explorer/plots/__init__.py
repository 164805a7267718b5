"""Plots and controls that workspaces and lessons share."""
