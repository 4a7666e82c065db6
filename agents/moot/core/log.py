"""Events, the commands that ask for them, and the envelope that they are stored in."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, Literal

from moot.core.attachments import Attachment
from moot.core.state import Action, State
from moot.core.values import Frozen, Input

VERSION = 1
SYSTEM = "moot"

Permission = Literal["view", "comment", "approve", "moderate", "share", "delete", "work"]


class Event(Frozen):
    """A fact. Stored logs depend on its `type` and its fields, so neither changes."""

    type: str

    def apply(self, state: State, at: datetime) -> State:
        """The state after this event. `state.seq` is already the event's own."""
        raise NotImplementedError

    def apply_as(self, actor: str, state: State, at: datetime) -> State:
        """In place of `apply`, for an event whose effect depends on who caused it."""
        return self.apply(state, at)

    def action(self, state: State) -> Action | None:
        """Its line in the transcript, if it has one."""
        return None


class Command(Input):
    """A request. Who sent it and when go on the record, never in the command."""

    type: str
    permission: ClassVar[Permission] = "moderate"
    when_finished: ClassVar[bool] = False

    def decide(self, state: State, now: datetime) -> Sequence[Event]:
        """The events that it causes, or a `Refusal`. No events means that it is already so."""
        raise NotImplementedError

    def decide_as(self, actor: str, state: State, now: datetime) -> Sequence[Event]:
        """In place of `decide`, for a command whose effect depends on who gives it."""
        return self.decide(state, now)

    def model_names(self) -> list[str]:
        """Models that it brings into the session, for the caller to look up first."""
        return []

    def attachments(self) -> Sequence[Attachment]:
        """Files that its events will name by their digests."""
        return ()


@dataclass(frozen=True)
class Record:
    seq: int
    at: datetime
    actor: str
    event: Event

    def as_json(self) -> dict[str, Any]:
        envelope = {"seq": self.seq, "at": self.at.isoformat(), "actor": self.actor}
        return envelope | self.event.model_dump(mode="json")
