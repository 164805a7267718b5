"""The mean distance to all other objects."""

from explorer.analyses.distance_detectors import DistanceDetector


class MeanDistance(DistanceDetector):
    """An object is strange if it is far, on average, from all the others."""

    title = "Mean distance"
