"""The rules of a metamind, and what it shows."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime
from typing import Any

from moot.blocks import estimates
from moot.blocks.picks import Picks
from moot.blocks.stages import CONTROLS
from moot.blocks.verdict import computed
from moot.core.drafts import Draft
from moot.core.feature import Format, Move
from moot.core.log import Event
from moot.core.models import Profile, Usage
from moot.core.state import State
from moot.features.conclusion import standing_conclusion
from moot.features.decisions import Decision
from moot.formats.metamind.asking import as_data
from moot.formats.metamind.hypotheses import PickHypothesis, checking, guessing, ranking
from moot.formats.metamind.replies import best, draft_replies, replying
from moot.formats.metamind.result import proposing
from moot.formats.metamind.spec import CorrespondenceSet, MetamindSpec, Settings

_OF_A_DRAFT = ("number", "text", "reaction", "fix", "empathy", "coherence", "score", "reached")


class Metamind(Format):
    name = "metamind"
    purpose = "Reply to a difficult message"
    examples = ("curt-message",)
    spec = MetamindSpec
    uses = (*CONTROLS, Picks)
    fixed_seats = True
    events = (CorrespondenceSet,)
    commands = (PickHypothesis,)
    templates = {
        "head": "formats/metamind/head.html",
        "stage": "formats/metamind/stage.html",
        "card:conclusion": "formats/metamind/conclusion.html",
    }

    def opening(self, state: State, spec: MetamindSpec, now: datetime) -> list[Event]:
        return [CorrespondenceSet(settings=spec.metamind)]

    def plan(self, state: State) -> Move:
        return guessing(state) or checking(state) or replying(state) or computed(state, proposing)

    def brief(self, state: State, draft: Draft) -> Draft:
        return as_data(state, draft)

    def estimate(self, spec: MetamindSpec, profiles: Mapping[str, Profile]) -> Usage:
        """With every draft used."""
        lists = [(seat.model_copy(update={"length": "long"}),) for seat in spec.seats[:2]]
        tries = [(seat,) for seat in spec.seats[2:]] * spec.metamind.drafts
        return estimates.of_stages(spec, profiles, [*lists, *tries])

    def outcome(self, state: State) -> dict[str, Any] | None:
        """A score is only for the words that were tested."""
        if not (decision := _current(state)):
            return None
        selected = ranking(state).selected
        reply = None if "answer" in decision.edits else best(draft_replies(state))
        return {
            "hypothesis": selected.id if selected else None,
            "score": reply.score if reply else None,
            "reached": bool(reply and reply.reached),
        }

    def describe(self, state: State) -> dict[str, Any]:
        found = ranking(state)
        fields = {
            "settings": state.get(Settings).model_dump(),
            "hypotheses": [asdict(each) for each in found.hypotheses.values()],
            "unreadable": found.unread,
            "selected": found.selected.id if found.selected else None,
            "drafts": [{key: getattr(a, key) for key in _OF_A_DRAFT} for a in draft_replies(state)],
        }
        return {"metamind": fields}

    def view(self, state: State) -> dict[str, Any]:
        made = draft_replies(state)
        mind = {
            "settings": state.get(Settings),
            "ranking": ranking(state),
            "drafts": made,
            "best": best(made),
            "decision": _current(state),
        }
        return {"mind": mind, "stage_name": "reply"}

    def markdown(self, state: State) -> str:
        found, context = ranking(state), state.get(Settings).context
        sections = {
            "Context": [f"- {label}: {text}" for label, text in context.items()],
            "Hypotheses about the sender": [
                f"- {each.wording} ({each.type or 'no type'}; {_scored(each.score)}"
                f"{'; **selected**' * (each == found.selected)})"
                for each in found.ranked
            ],
            "Tests": [f"- Draft {a.number}: {_scored(a.score)}" for a in draft_replies(state)],
        }
        return "\n\n".join("\n".join([f"## {k}\n", *v]) for k, v in sections.items() if v)


def _current(state: State) -> Decision | None:
    """An approved reply stands while the next is written, but the tests are no longer of it."""
    decision = standing_conclusion(state)
    return decision if decision and state.closed and decision.opened > state.closed_at else None


def _scored(score: float | None) -> str:
    return "no score" if score is None else f"score {score:g}"
