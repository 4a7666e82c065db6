"""Tags and the archive. They are events, so an export keeps them."""

import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from moot.core.errors import Conflict
from moot.core.feature import Feature
from moot.core.log import Command, Event
from moot.core.retrospect import Passage
from moot.core.session import StatusChanged
from moot.core.state import State
from moot.core.values import Name
from moot.features.checkpoints import Forked
from moot.features.decisions import DecisionOpened

MAX_TAGS = 20


def tag_key(tag: str) -> str:
    return unicodedata.normalize("NFC", " ".join(tag.lstrip("# ").lower().split()))


def _listed(tags: object) -> object:
    """A form sends one line."""
    if tags is None or isinstance(tags, str):
        return [tag for tag in re.split("[,;，、]", tags or "") if tag.strip()]
    return tags


def _distinct(tags: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(set(map(tag_key, tags)) - {""}))


Tags = Annotated[
    tuple[Name, ...],
    Field(max_length=MAX_TAGS),
    BeforeValidator(_listed),
    AfterValidator(_distinct),
]


@dataclass(frozen=True)
class Shelf:
    tags: tuple[str, ...] = ()
    archived: bool = False


class Tagged(Event):
    type: Literal["tagged"] = "tagged"
    tags: Tags

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Shelf), tags=self.tags))


class Archived(Event):
    type: Literal["archived"] = "archived"
    archived: bool

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Shelf), archived=self.archived))


class SetTags(Command):
    type: Literal["set_tags"] = "set_tags"
    tags: Tags
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        return [] if self.tags == state.get(Shelf).tags else [Tagged(tags=self.tags)]


class Archive(Command):
    type: Literal["archive"] = "archive"
    archived: bool = True
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        if self.archived and state.status == "running":
            raise Conflict("This session is running. Pause it before you archive it.")
        same = self.archived == state.get(Shelf).archived
        return [] if same else [Archived(archived=self.archived)]


class Filing(Feature):
    events = (Tagged, Archived)
    commands = (SetTags, Archive)
    templates = {
        "welcome": "features/filing/shelf.html",
        "menu": "features/filing/menu.html",
        "changes": "features/filing/menu.html",
        "dialog:tags": "features/filing/tags.html",
    }

    def observe(self, state: State, event: Event) -> State:
        """Nothing runs, or waits for a new decision, out of sight."""
        runs = isinstance(event, StatusChanged) and event.status == "running"
        if (runs or isinstance(event, DecisionOpened | Forked)) and state.get(Shelf).archived:
            return state.put(replace(state.get(Shelf), archived=False))
        return state

    def passages(self, state: State) -> list[Passage]:
        return [Passage("", "tags", "Tags", ", ".join(state.get(Shelf).tags))]

    def describe(self, state: State) -> dict[str, Any]:
        return {"tags": list(state.get(Shelf).tags), "archived": state.get(Shelf).archived}
