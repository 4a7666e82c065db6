"""The review as a format: its events, its commands, and what it tells the rest of Moot."""

from datetime import datetime
from typing import Any

from moot.core.feature import Format, Move, Need
from moot.core.log import Event
from moot.core.retrospect import Claim, Passage, TurningPoint
from moot.core.state import State
from moot.core.transcript import Row
from moot.core.words import clipped, counted
from moot.features.catch_up import CatchUp
from moot.features.checkpoints import Checkpoints
from moot.features.conclusion import CONCLUSION, Conclusion, standing_conclusion
from moot.features.decisions import Docket
from moot.features.dial import Dial
from moot.features.evidence.sources import shelved
from moot.features.instruments.concessions import Concessions
from moot.features.lessons import Lessons
from moot.features.regret import Regret
from moot.features.roles import SetRubric, rubric
from moot.formats.review import (
    agreeing,
    audits,
    casting,
    edits,
    exports,
    hearing,
    jobs,
    objections,
    outcome,
    rules,
    stretches,
    versions,
    view,
)
from moot.formats.review.desk import Desk
from moot.formats.review.ledger import Ledger, deadlocked
from moot.formats.review.manuscript import Manuscript
from moot.formats.review.spec import ReviewSpec


class Review(Format):
    name = "review"
    purpose = "Stress-test a document"
    examples = ("cache-review",)
    spec = ReviewSpec
    uses = (Desk, Dial, Conclusion, Lessons, Checkpoints, Regret, CatchUp, Concessions)
    events = (
        agreeing.AgreementNoticed,
        agreeing.ConcessionsTakenBack,
        audits.DependentsFound,
        casting.RolesGiven,
        edits.EditChecked,
        edits.EditClosed,
        edits.EditProposed,
        edits.EditPut,
        hearing.ReplyHeard,
        jobs.SelfAuditAsked,
        jobs.TurnPlanned,
        objections.ObjectionAnswered,
        objections.ObjectionRaised,
        objections.ObjectionSent,
        objections.ObjectionSettled,
        rules.RoundsExpected,
        stretches.PassBegun,
        stretches.ReadingAsked,
        versions.VersionMade,
    )
    commands = (
        SetRubric,
        casting.GiveRole,
        casting.SwapRoles,
        edits.AcceptEdits,
        edits.RejectEdits,
        jobs.SelfAudit,
        objections.Object,
        objections.SendObjection,
        objections.SettleObjection,
        stretches.ReadNext,
        versions.EditDocument,
        versions.RestoreVersion,
        versions.ReviseDocument,
    )
    templates = view.TEMPLATES

    def opening(self, state: State, spec: ReviewSpec, now: datetime) -> list[Event]:
        return shelved(state, [spec.document], whole=True)

    def plan(self, state: State) -> Move:
        return rules.next_move(state)

    def rows(self, state: State) -> list[Row]:
        live, template = agreeing.live_alarms(state), "formats/review/alarm.html"
        return [
            Row(
                f"w{seq}",
                seq,
                seq if seq in live else state.seq,
                template,
                (alarm, seq in live),
                f"> **Moot noticed:** {alarm.text}",
            )
            for seq, alarm in state.get(agreeing.Noticed).alarms
        ]

    def needs(self, state: State) -> list[Need]:
        if state.closed or not (stuck := deadlocked(state.get(Ledger))):
            return []
        title = f"Rule on {counted(len(stuck), 'objection')} that the seats cannot settle"
        turn = next((r.turn for r in reversed(stuck[0].thread) if r.turn), stuck[0].turn)
        since = state.turns[turn].started_at if turn else state.held_at
        return [Need(stuck[0].id, title, since, clipped(stuck[0].text, 300))]

    def outcome(self, state: State) -> dict[str, Any] | None:
        if not standing_conclusion(state):
            return None
        listed = outcome.by_status(state).items()
        return {
            "version": state.get(Manuscript).number,
            "objections": {s: [{"id": o.id, "text": o.text} for o in every] for s, every in listed},
        }

    def describe(self, state: State) -> dict[str, Any]:
        return outcome.described(state) | {"rubric": rubric(state) or None}

    def markdown(self, state: State) -> str:
        return exports.objections_markdown(state)

    def view(self, state: State) -> dict[str, Any]:
        return view.context(state)

    def passages(self, state: State) -> list[Passage]:
        return [
            Passage(
                o.id,
                "note",
                f"Objection {o.id} ({o.status})",
                f"{o.text} “{clipped(o.quote, 600)}”",
            )
            for o in state.get(Ledger).objections.values()
        ]

    def turning_point(self, state: State, event: Event) -> TurningPoint | None:
        if isinstance(event, agreeing.ConcessionsTakenBack) and (action := event.action(state)):
            return TurningPoint("mind", action.summary, event.turn, action.by)
        if isinstance(event, objections.ObjectionAnswered) and event.remark.kind == "conceded":
            remark = event.remark
            return TurningPoint("mind", f"gave up {event.objection}", remark.turn or "", remark.by)
        return None

    def trace(self, state: State, decision: str, claims: list[Claim]) -> list[Claim]:
        concludes = state.get(Docket).decisions[decision].subject == CONCLUSION
        return [*claims, *outcome.claims(state)] if concludes else claims
