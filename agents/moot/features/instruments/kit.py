"""The instruments together, in the order in which each feeds the next."""

from moot.features.instruments.beliefs import Beliefs
from moot.features.instruments.concessions import Concessions
from moot.features.instruments.gaps import Gaps
from moot.features.instruments.gauge import Gauge
from moot.features.instruments.ratings import Ratings
from moot.features.instruments.reliability import Reliability
from moot.features.instruments.replay import Replays
from moot.features.instruments.steering import Steering
from moot.features.instruments.tally import Tally
from moot.features.instruments.watch import Watch
from moot.features.instruments.witness import Witness

INSTRUMENTS = (
    Beliefs,
    Ratings,
    Gaps,
    Concessions,
    Watch,
    Steering,
    Reliability,
    Replays,
    Tally,
    Gauge,
    Witness,
)
