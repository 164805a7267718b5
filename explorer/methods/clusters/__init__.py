"""Flat clusterings: k-means, KSC, its alternatives, and measures of a partition."""
