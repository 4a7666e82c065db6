"""How each model's forecasts fared, and whether its confidence can be believed."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from django.db.models import F

from moderator.accounts.models import User
from moderator.library.models import Forecast
from moderator.sessions.access import owner_of
from moderator.sessions.models import Session
from moot.core.log import Record
from moot.features.outcomes import OutcomeRecorded

ENOUGH_SESSIONS = 5
MAX_RECENT = 20
_EDGES = (0, 0.5, 0.7, 0.9, 1)
_SMALLEST_GAP = 0.05

Calibration = Literal["unknown", "calibrated", "overconfident", "underconfident"]


@dataclass(frozen=True)
class Band:
    low: float
    high: float
    forecasts: int
    right: int
    confidence: float


@dataclass(frozen=True)
class TrackRecord:
    model: str
    sessions: int
    forecasts: int
    right: int
    confidence: float
    brier: float
    bands: list[Band]
    recent: list[Forecast]

    @property
    def calibration(self) -> Calibration:
        if self.sessions < ENOUGH_SESSIONS:
            return "unknown"
        gap = self.confidence - self.right / self.forecasts
        # Two standard errors, over sessions: seats in one session are right or wrong together.
        chance = 2 * (self.confidence * (1 - self.confidence) / self.sessions) ** 0.5
        if abs(gap) <= max(chance, _SMALLEST_GAP):
            return "calibrated"
        return "overconfident" if gap > 0 else "underconfident"

    @property
    def summary(self) -> str:
        facts = (
            f"it was {self.confidence:.0%} sure on average, "
            f"and right {self.right / self.forecasts:.0%} of the time"
        )
        return {
            "unknown": "Too few to tell whether it is over- or under-confident: that takes "
            f"{ENOUGH_SESSIONS} sessions, and it has {self.sessions}.",
            "calibrated": f"No clear sign of over- or under-confidence: {facts}.",
            "overconfident": f"Over-confident: {facts}.",
            "underconfident": f"Under-confident: {facts}.",
        }[self.calibration]


def keep_forecasts(owner: User, session: Session, outcome: OutcomeRecorded) -> None:
    Forecast.objects.filter(session=session).delete()
    Forecast.objects.bulk_create(
        Forecast(
            owner=owner,
            session=session,
            **forecast.model_dump() | {"answer": forecast.answer.replace("\0", "")},
        )
        for forecast in outcome.forecasts
    )


def rebuild_forecasts(session: Session, records: Sequence[Record]) -> None:
    Forecast.objects.filter(session=session).delete()
    for record in records:
        if isinstance(record.event, OutcomeRecorded) and (owner := owner_of(session)):
            keep_forecasts(owner, session, record.event)


def track_records(user: User) -> list[TrackRecord]:
    """The model with the most forecasts comes first."""
    by_model = defaultdict[str, list[Forecast]](list)
    forecasts = Forecast.objects.filter(owner=user).annotate(session_title=F("session__title"))
    for forecast in forecasts.order_by("-session__created_at", "-pk"):
        by_model[forecast.model].append(forecast)
    records = (_record(model, made) for model, made in by_model.items())
    return sorted(records, key=lambda record: (-record.forecasts, record.model))


def _record(model: str, forecasts: list[Forecast]) -> TrackRecord:
    banded = defaultdict[int, list[Forecast]](list)
    for forecast in forecasts:
        banded[bisect_right(_EDGES[1:-1], forecast.confidence)].append(forecast)
    return TrackRecord(
        model,
        len({forecast.session_id for forecast in forecasts}),
        *_tally(forecasts),
        brier=fmean(forecast.brier for forecast in forecasts),
        bands=[Band(_EDGES[i], _EDGES[i + 1], *_tally(banded[i])) for i in sorted(banded)],
        recent=forecasts[:MAX_RECENT],
    )


def _tally(forecasts: list[Forecast]) -> tuple[int, int, float]:
    right = sum(forecast.right for forecast in forecasts)
    return len(forecasts), right, fmean(forecast.confidence for forecast in forecasts)
