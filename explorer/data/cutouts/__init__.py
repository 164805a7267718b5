"""Cutouts: reading them, bringing them to one shape, and measuring them."""
