"""A sensor node that lives on harvested energy, and signs with or without coupons."""

from pqoffline.analysis.harvesting.costs import Costs, Work
from pqoffline.analysis.harvesting.node import Node
from pqoffline.analysis.harvesting.outcome import Outcome
from pqoffline.analysis.harvesting.profiles import Harvest
from pqoffline.analysis.harvesting.requests import Requests
from pqoffline.analysis.harvesting.simulation import dark_yield, simulate

__all__ = ["Costs", "Harvest", "Node", "Outcome", "Requests", "Work", "dark_yield", "simulate"]
