"""The evidence features together. Searches come before any feature that plans a turn."""

from moot.features.evidence.citations import Citations
from moot.features.evidence.cutoff import Cutoff
from moot.features.evidence.errands import Errands
from moot.features.evidence.indexing import Indexing
from moot.features.evidence.leads import Leads
from moot.features.evidence.searches import Searches
from moot.features.evidence.sources import Sources

EVIDENCE = (Cutoff, Errands, Sources, Indexing, Searches, Citations, Leads)
