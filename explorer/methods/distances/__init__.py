"""Nine ways to measure how unlike two objects are.

metric = Metric.fit(values, "dtw", seed)
points = metric.points(values)
metric.between(points[:5], points)
metric.neighbours(points[: metric.affordable()], 10)
"""

from explorer.methods.distances.metric import METRICS, SEQUENCE_METRICS, TITLES, Metric

__all__ = ["METRICS", "SEQUENCE_METRICS", "TITLES", "Metric"]
