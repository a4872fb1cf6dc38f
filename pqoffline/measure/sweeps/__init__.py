"""Sweeps: a file of points and experiments, measured into a folder from which they can resume."""

from pqoffline.measure.sweeps.engine import sweep
from pqoffline.measure.sweeps.experiments import Parameters

__all__ = ["Parameters", "sweep"]
