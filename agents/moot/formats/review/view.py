"""What a review's templates are given. Each part is worked out only if a template asks for it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from moot.core.state import State
from moot.features.evidence.sources import Source, sources
from moot.features.roles import RUBRICS
from moot.formats.review import agreeing, casting, coverage, exports, outcome, panes, stretches
from moot.formats.review.ledger import WORK, Edit, Job, Ledger, Objection, Picture, Remark, in_hand
from moot.formats.review.manuscript import Manuscript, document_of, source_of

_OWN = "formats/review/{}.html"
_DIALOGS = ("object", "rewrite", "change-edit", "reject-edit", "settle", "send", "revise", "role")
_PLACES = ("head", "stage", "panel", "notice", "export", "progress", "unsettled", "rewound")
_PROSE = ("self-audit", "attack", "follow-up")
TEMPLATES = {
    **{place: _OWN.format(place) for place in (*_PLACES, "seat", "seat_action")},
    **{f"dialog:{name}": _OWN.format(f"dialogs/{name}") for name in _DIALOGS},
    **{f"body:{kind}": _OWN.format("turn") for kind in WORK},
    "card:edit": _OWN.format("edit_card"),
    "footer:edit": _OWN.format("edit_footer"),
    "card:conclusion": _OWN.format("conclusion"),
    "seat_field": "features/roles/field.html",
    "side": "features/roles/side.html",
    "dialog:rubric": "features/roles/rubric.html",
}


@dataclass(frozen=True)
class Said:
    """What was read in one turn."""

    job: Job | None
    raised: list[Objection]
    remarks: list[tuple[Objection, Remark]]

    @property
    def in_prose(self) -> bool:
        """It is shown as written, and not as the points that were read in it."""
        job = self.job
        return not job or job.status == "unreadable" or job.plan.kind in _PROSE

    @property
    def wasted(self) -> bool:
        return {remark.kind for _, remark in self.remarks} == {"unanswered"}


class View:
    def __init__(self, state: State) -> None:
        self._state = state
        self.ledger, self.manuscript = state.get(Ledger), state.get(Manuscript)

    @property
    def stamp(self) -> str:
        """It changes whenever a pane may have."""
        files = (source.changed for source in sources(self._state).values() if source.whole)
        seqs = (self.ledger.changed, self._state.closed_at, *files)
        return " ".join([self._state.status, *map(str, seqs)])

    @property
    def source(self) -> Source:
        return source_of(self._state)

    @property
    def upload(self) -> Source | None:
        """The latest file, unless it has become a version."""
        files = [source for source in sources(self._state).values() if source.whole]
        return next((source for source in files[-1:] if source.status != "ready"), None)

    @property
    def kind(self) -> str:
        return document_of(self._state).kind

    @property
    def is_text(self) -> bool:
        return self.kind in exports.TEXT_KINDS

    @property
    def fits_its_encoding(self) -> bool:
        return exports.fits_its_encoding(self._state)

    @cached_property
    def counts(self) -> dict[str, int]:
        return outcome.counts(self._state)

    @property
    def tally(self) -> str:
        return outcome.tally(self._state)

    @cached_property
    def by_status(self) -> dict[str, list[Objection]]:
        return outcome.by_status(self._state)

    @cached_property
    def in_hand(self) -> set[str]:
        return in_hand(self.ledger)

    @cached_property
    def pending(self) -> list[Edit]:
        return [edit for edit in self.ledger.edits.values() if edit.status == "pending"]

    @cached_property
    def by_decision(self) -> dict[str | None, Edit]:
        return {edit.decision: edit for edit in self.ledger.edits.values()}

    @cached_property
    def checks(self) -> dict[str, int]:
        return dict(Counter(check.status for check in self.ledger.checks.values()))

    @cached_property
    def share_read(self) -> float:
        return coverage.share_read(self._state)

    @cached_property
    def cells(self) -> list[coverage.Cell]:
        return list(coverage.cells(self._state))

    @property
    def all_read(self) -> bool:
        return all(cell.readers for cell in self.cells)

    @cached_property
    def figures(self) -> list[tuple[Picture, list[str]]]:
        return coverage.figures(self._state)

    @property
    def unread_figures(self) -> int:
        return sum(not seats for _, seats in self.figures)

    @property
    def critics(self) -> list[str]:
        return [seat.name for seat in casting.critics(self._state)]

    @property
    def next_section(self) -> int | None:
        left = (stretches.left_for(self._state, name) for name in self.critics)
        return next(
            (coverage.number_at(self._state, spans[0].start) for spans in left if spans), None
        )

    @cached_property
    def alarms(self) -> dict[int, agreeing.AgreementNoticed]:
        return agreeing.live_alarms(self._state)

    @cached_property
    def said(self) -> dict[str, Said]:
        """By turn."""
        turns = self._state.turns.values()
        said = {t.id: Said(self.ledger.jobs.get(t.cue.cause or 0), [], []) for t in turns}
        for objection in self.ledger.objections.values():
            if objection.turn:
                said[objection.turn].raised.append(objection)
            for remark in objection.thread:
                if remark.turn:
                    said[remark.turn].remarks.append((objection, remark))
        return said


def context(state: State) -> dict[str, Any]:
    return {
        "review": View(state),
        "numbered_points": state.get(Ledger).objections,  # which a concession may name
        "stage_name": "review",
        "routes": panes.ROUTES,
        "jobs": casting.ROLES,
        "rubrics": RUBRICS,
    }
