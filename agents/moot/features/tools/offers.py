"""Which tools a session has, and which of them a turn is offered."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from moot.core.drafts import Draft, searches_itself
from moot.core.errors import Invalid
from moot.core.feature import Feature
from moot.core.log import Command, Event
from moot.core.lots import drawn
from moot.core.models import is_outside
from moot.core.spec import CLERK, DEFAULT_TOOLS, ToolNames
from moot.core.state import Action, State
from moot.core.tooling import NETWORK, WEB_SEARCH, Tool, Tooling
from moot.core.values import suggest
from moot.features.evidence.sources import evidence

MAX_CALLS = 8
MAX_CALLS_IN_WORDS = 4  # Such models are small, and often slow.


def _tool(name: str, description: str, needs: str, **optional: dict[str, str]) -> Tool:
    properties = {needs: {"type": "string"}, **optional}
    parameters = {"type": "object", "properties": properties, "required": [needs]}
    return Tool(name=name, description=description, parameters=parameters)


EVIDENCE = _tool("search_evidence", "Finds passages to cite in the moderator’s documents.", "query")
CALCULATE = _tool(
    "calculate",
    "Does exact arithmetic, with + - * / ^, brackets, percentages, sqrt, ln, log10 and exp.",
    "expression",
)
SEARCH = _tool(WEB_SEARCH, "Searches the web. Keep private details out of the query.", "query")
FETCH = _tool(
    "fetch_page",
    "Reads a web page. The moderator must approve an address unless they gave it, "
    "or your search found it.",
    "url",
    start={"type": "integer", "description": "The character to start from, in a long page."},
)
BUILT_IN = {
    EVIDENCE.name: "Evidence search",
    CALCULATE.name: "Calculator",
    SEARCH.name: "Web search",
    FETCH.name: "Fetching pages",
}


@dataclass(frozen=True)
class Toolkit:
    chosen: tuple[str, ...] | None = None  # None until the moderator changes the session file's
    listed: Mapping[str, tuple[Tool, ...]] = field(default_factory=dict)


def chosen(state: State) -> tuple[str, ...]:
    names = state.get(Toolkit).chosen
    return state.spec.tools if names is None else names


def networks_in(names: Iterable[str]) -> list[str]:
    return [name for name in names if name.startswith(NETWORK)]


def switched_on(state: State) -> list[str]:
    """Moot's own come first, since the last are left out where room is short."""
    names = set(chosen(state))
    if DEFAULT_TOOLS in names and evidence(state):
        names |= {EVIDENCE.name, CALCULATE.name}
    servers = sorted(names - {DEFAULT_TOOLS, *BUILT_IN})
    return [*(name for name in BUILT_IN if name in names), *servers]


def _speaks_freely(draft: Draft) -> bool:
    cue = draft.cue
    shaped = cue.form or cue.pattern or cue.sections or cue.continues or cue.aside
    return not shaped and draft.seat.name != CLERK and not is_outside(draft.seat.model)


def _for(state: State, draft: Draft) -> tuple[list[Tool], bool]:
    """Its tools, and whether it has its provider's own search."""
    names = switched_on(state) if _speaks_freely(draft) else []
    own_search = WEB_SEARCH in names and searches_itself(draft.profile)
    kits = {
        **state.get(Toolkit).listed,
        EVIDENCE.name: (EVIDENCE,) if evidence(state) else (),
        CALCULATE.name: (CALCULATE,),
        FETCH.name: (FETCH,),
        **({WEB_SEARCH: ()} if own_search else {}),
    }
    return [tool for name in names for tool in kits.get(name, ())], own_search


def can_look_things_up(state: State, draft: Draft) -> bool:
    tools, own_search = _for(state, draft)
    return own_search or any(tool != CALCULATE for tool in tools)


class ToolsListed(Event):
    """What an MCP server, a network or the search engine had on offer when it was switched on."""

    type: Literal["tools_listed"] = "tools_listed"
    name: str
    tools: tuple[Tool, ...]

    def apply(self, state: State, at: datetime) -> State:
        kit = state.get(Toolkit)
        return state.put(replace(kit, listed={**kit.listed, self.name: self.tools}))


class ToolsSet(Event):
    type: Literal["tools_set"] = "tools_set"
    tools: tuple[str, ...]

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Toolkit), chosen=self.tools))

    def action(self, state: State) -> Action:
        names = ", ".join(BUILT_IN.get(name, name).lower() for name in switched_on(state))
        summary = f"set the tools to {names}" if names else "switched the tools off"
        return Action(summary, reaches="seats", setting="tools")


def check_names(names: tuple[str, ...], servers: list[str]) -> None:
    known = list(dict.fromkeys([DEFAULT_TOOLS, *BUILT_IN, *servers]))
    for name in names:
        if name not in known:
            problem = f"“{name}” is neither a tool nor an MCP server in Settings."
            raise Invalid(f"{problem} {suggest(name, known)}", ("tools",))


class SetTools(Command):
    type: Literal["set_tools"] = "set_tools"
    tools: ToolNames
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        check_names(self.tools, list(state.get(Toolkit).listed))
        return [] if set(self.tools) == set(chosen(state)) else [ToolsSet(tools=self.tools)]


def _keeping(state: State, wanted: Callable[[str], bool]) -> list[Event]:
    kept = tuple(filter(wanted, chosen(state)))
    return [ToolsSet(tools=kept)] if kept != chosen(state) else []


def without_servers(state: State) -> list[Event]:
    """For an import, whose author chose MCP servers by names that may be the importer's too."""
    return _keeping(state, lambda name: name in (DEFAULT_TOOLS, *BUILT_IN))


def without_networks(state: State) -> list[Event]:
    """For a fork. A network's moderator let in one session, and not its copies."""
    return _keeping(state, lambda name: not name.startswith(NETWORK))


class Offers(Feature):
    events = (ToolsListed, ToolsSet)
    commands = (SetTools,)
    templates = {"side": "features/tools/side.html", "dialog:tools": "features/tools/choose.html"}

    def brief(self, state: State, draft: Draft) -> Draft:
        tools, own_search = _for(state, draft)
        if not (tools or own_search):
            return draft
        in_words = not draft.profile.calls_tools
        lot = drawn(3, state.seed, len(state.turns))
        left = MAX_CALLS_IN_WORDS if in_words else MAX_CALLS
        tooling = Tooling(left=left, mark=f"@call-{lot:06x}", in_words=in_words)
        return replace(draft, tools=tuple(tools), tooling=tooling, search=own_search)

    def view(self, state: State) -> dict[str, Any]:
        names = switched_on(state)
        seats = (seat for seat in state.seats.values() if not is_outside(seat.model))
        lacking = WEB_SEARCH in names and not state.get(Toolkit).listed.get(WEB_SEARCH)
        return {
            "tools_on": {name: BUILT_IN.get(name, name) for name in names},
            "tools_chosen": chosen(state),
            "cannot_search": [
                seat.name
                for seat in seats
                if lacking and not searches_itself(state.profiles[seat.model])
            ],
        }

    def describe(self, state: State) -> dict[str, Any]:
        return {"tools": switched_on(state)}
