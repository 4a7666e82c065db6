"""How a feature takes part in a session."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, NamedTuple

from moot.core.cues import Cue
from moot.core.drafts import Draft
from moot.core.log import Command, Event
from moot.core.models import Profile, Usage
from moot.core.retrospect import Claim, Passage, TurningPoint
from moot.core.spec import Spec
from moot.core.state import Hold, State
from moot.core.steps import Step
from moot.core.transcript import Row

Move = Cue | Event | list[Event] | Hold
Due = Draft | Event | list[Event] | Hold


@dataclass(frozen=True)
class Forfeit:
    """The turn fails without a call."""

    reason: str


class Need(NamedTuple):
    """Something that waits for a person."""

    row: str  # the id of its place on the console, or "" for the session as a whole
    title: str
    since: datetime
    detail: str = ""


class Download(NamedTuple):
    """A table that a person can save as CSV or XLSX."""

    name: str  # in its address and its file's name
    title: str  # finishes “Export …”
    header: Sequence[str]
    rows: Callable[[], Iterable[Sequence[object]]]  # text, numbers, dates or None


class Feature:
    """Every hook is pure and optional. The engine asks features in the catalog's order."""

    events: ClassVar[tuple[type[Event], ...]] = ()
    commands: ClassVar[tuple[type[Command], ...]] = ()
    templates: ClassVar[dict[str, str]] = {}  # place in the console -> template
    optional: ClassVar[bool] = False  # it takes part only in the formats that name it

    # Running the meeting.

    def opening(self, state: State, spec: Any, now: datetime) -> Sequence[Event]:
        """As events, the keys of the session file that the log's first event leaves out."""
        return ()

    def observe(self, state: State, event: Event) -> State:
        """Update this feature's slice after any event, another feature's included."""
        return state

    def plan(self, state: State) -> Move | None:
        """What should happen next. The first feature with an answer wins."""
        return None

    def brief(self, state: State, draft: Draft) -> Draft:
        """Add to a prompt that is being put together."""
        return draft

    def hold(self, state: State, due: Due) -> Hold | Cue | Forfeit | None:
        """What must happen in place of the move that is due."""
        return None

    def meanwhile(self, state: State) -> Draft | None:
        """A probe to start. It is asked only once no speaker is due, so that none waits for it."""
        return None

    def steps(self, state: State) -> Sequence[Step]:
        """The work that is open."""
        return ()

    # Showing it: on the page, in the API and in exports.

    def rows(self, state: State) -> Sequence[Row]:
        """Its own rows in the transcript."""
        return ()

    def needs(self, state: State) -> Sequence[Need]:
        """Its entries in the inbox."""
        return ()

    def outcome(self, state: State) -> dict[str, Any] | None:
        """Its fields in the session's result so far. Of two that give a field, the first wins."""
        return None

    def describe(self, state: State) -> dict[str, Any]:
        """Its fields in the session object."""
        return {}

    def markdown(self, state: State) -> str:
        """What a Markdown export says between the outcome and the transcript."""
        return ""

    def downloads(self, state: State) -> Sequence[Download]:
        """Its tables. The template `history/downloads.html` links to them."""
        return ()

    def view(self, state: State) -> dict[str, Any]:
        """What its templates need, by name."""
        return {}

    # Looking back on it.

    def passages(self, state: State) -> Sequence[Passage]:
        """Its words for the search index. Of two passages for one row, the later feature's wins."""
        return ()

    def turning_point(self, state: State, event: Event) -> TurningPoint | None:
        """Whether a replay should mark this event. A person's action is marked anyway."""
        return None

    def trace(self, state: State, decision: str, claims: list[Claim]) -> list[Claim]:
        """Divide a standing decision into parts, or add who had a hand in each."""
        return claims

    # Copying it.

    def blobs(self, state: State) -> Iterable[str]:
        """The digests that it names, which a fork and an export must carry."""
        return ()

    def disown(self, state: State) -> Sequence[Event]:
        """What cuts an import or a fork off from whatever is live in the original."""
        return ()


class Format(Feature):
    """A feature whose `plan` is the rules of the meeting. It is asked last and always answers."""

    name: ClassVar[str]
    purpose: ClassVar[str] = ""  # what a person would come for: "Argue out a decision"
    examples: ClassVar[tuple[str, ...]] = ()  # the stems of its files in `moot/examples`
    spec: ClassVar[type[Spec]] = Spec
    uses: ClassVar[tuple[type[Feature], ...]] = ()  # any not in the catalog come just before it
    fixed_seats: ClassVar[bool] = False  # each has its own job, so none can be added

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()

    def plan(self, state: State) -> Move:
        raise NotImplementedError

    def estimate(self, spec: Any, profiles: Mapping[str, Profile]) -> Usage | None:
        """What it is likely to use, where that can be told before it starts."""
        return None
