"""The rules of a polynthesis, and what it shows."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime
from typing import Any
from zlib import crc32

from moot.blocks import estimates
from moot.blocks.picks import Picks
from moot.blocks.stages import CONTROLS, follow_up
from moot.blocks.verdict import concluded
from moot.core.feature import Format, Move
from moot.core.log import Event
from moot.core.models import Profile, Usage
from moot.core.state import State
from moot.features.conclusion import CONCLUSION, standing_conclusion
from moot.features.decisions import Decision, decisions
from moot.features.notes import Sent
from moot.formats.polynthesis import synthesis
from moot.formats.polynthesis.depth import depth, depth_turns
from moot.formats.polynthesis.links import (
    PICKING,
    PickLinks,
    breadth,
    picked,
    picking,
    suggested,
    survey,
)
from moot.formats.polynthesis.spec import MOST_PICKED, InquirySet, PolynthesisSpec
from moot.formats.polynthesis.synthesis import Hypothesis


class Polynthesis(Format):
    name = "polynthesis"
    purpose = "Find ideas in other fields"
    examples = ("waiting-room",)
    spec = PolynthesisSpec
    uses = (*CONTROLS, Picks)
    events = (InquirySet,)
    commands = (PickLinks,)
    templates = {
        "head": "formats/polynthesis/head.html",
        "stage": "formats/polynthesis/stage.html",
        "notice": "formats/polynthesis/notice.html",
        "card:conclusion": "formats/polynthesis/conclusion.html",
    }

    def opening(self, state: State, spec: PolynthesisSpec, now: datetime) -> list[Event]:
        return [InquirySet(settings=spec.polynthesis)]

    def plan(self, state: State) -> Move:
        return (
            breadth(state)
            or picking(state)
            or depth(state)
            or follow_up(state, _spoken_to(state))
            or concluded(state, synthesis.asking, synthesis.proposing)
        )

    def estimate(self, spec: PolynthesisSpec, profiles: Mapping[str, Profile]) -> Usage:
        pairs = [spec.seats[:2]] * spec.polynthesis.links
        return estimates.of_stages(spec, profiles, [spec.seats, *pairs, estimates.SUMMING_UP])

    def outcome(self, state: State) -> dict[str, Any] | None:
        if not (decision := standing_conclusion(state)):
            return None
        found = _hypotheses(state, decision)
        return {"hypotheses": [asdict(each) | {"links": list(each.links)} for each in found]}

    def describe(self, state: State) -> dict[str, Any]:
        links, unread = survey(state)
        chosen, offered = picked(state), suggested(state, links)
        described = [
            asdict(link) | {"suggested": link in offered, "picked": link in chosen}
            for link in links.values()
        ]
        return {"polynthesis": {"links": described, "unreadable": len(unread)}}

    def view(self, state: State) -> dict[str, Any]:
        (links, unread), chosen = survey(state), picked(state)
        shown = (*links, *(link.id for link in chosen), state.hold == PICKING)
        inquiry = {
            "edition": crc32(repr(shown).encode()),
            "links": links,
            "unread": unread,
            "picked": [(link, depth_turns(state, link)) for link in chosen],
            "ticked": chosen or suggested(state, links),
            "most": MOST_PICKED,
            "hypotheses": {d.id: _hypotheses(state, d) for d in decisions(state, CONCLUSION)},
            "decision": standing_conclusion(state) if state.closed else None,
        }
        return {"inquiry": inquiry, "stage_name": "links"}

    def markdown(self, state: State) -> str:
        chosen = picked(state)
        lines = [
            f"- {link.wording} ({link.seat}; surprise {link.surprise or 'not rated'}"
            f"{'; **picked**' * (link in chosen)})"
            for link in survey(state).links.values()
        ]
        return "\n".join(["## Links\n", *lines]) if lines else ""


def _spoken_to(state: State) -> list[str]:
    """The seats that the moderator has said something to since the last conclusion."""
    opened = [d.opened for d in decisions(state, CONCLUSION) if state.stands(d.opened)]
    since = max(opened, default=state.seq)
    told = {note.to for seq, note in state.get(Sent).notes if seq > since and not note.earns_turn}
    return [name for name in state.seats if told & {None, name}]


def _hypotheses(state: State, decision: Decision) -> list[Hypothesis]:
    return synthesis.hypotheses_in(state, state.turns[decision.source]) if decision.source else []
