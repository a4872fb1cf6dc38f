"""Measurements: what can be timed, on which targets, and the records that result."""

from pqoffline.measure.benchmark import bench

__all__ = ["bench"]
