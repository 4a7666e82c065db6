"""The features that give seats their tools, in the catalog's order."""

from moot.core.feature import Feature
from moot.features.tools.offers import Offers
from moot.features.tools.running import Running

TOOLS: tuple[type[Feature], ...] = (Offers, Running)
