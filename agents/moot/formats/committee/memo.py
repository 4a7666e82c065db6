"""The memo that is put to the moderator. Code adds what its author may have left out."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from moot.blocks.verdict import proposal, unheard
from moot.core.feature import Move
from moot.core.state import State, Turn
from moot.core.turns import whole_text
from moot.core.visibility import with_names
from moot.features.agenda import Passes
from moot.features.conclusion import standing_conclusion
from moot.features.evidence.citations import Checks, Citation, Statement
from moot.features.evidence.claims import figures_in
from moot.features.evidence.cutoff import as_of, in_words
from moot.features.evidence.leads import Finder, Lead
from moot.features.evidence.sources import evidence, sources
from moot.formats.committee.market import Market
from moot.formats.committee.minutes import Book, maps, rated, stands, unrated
from moot.formats.committee.tasks import memo_form

HEADINGS = {
    "answer": "Rating",
    "dissent": "Dissent",
    "action": "Proposed action",
    "summary": "Reasons",
    "revisit": "What would change it",
}
NO_ORDERS = "Moot places no orders. Approving this memo records a decision, and trades nothing."
HINDSIGHT = (
    "As of {day}. Moot withheld what it could see to be later. It cannot withhold what a model "
    "learnt in training, later facts that bear no date, or what the moderator wrote."
)


def proposed(state: State, turn: Turn) -> Move:
    text = with_names(state, whole_text(state, turn))
    parts, rating = memo_form(state).read(text), state.get(Book).ratings[turn.id]
    differing = [
        f"- {each.seat} rated it {each.last}."
        for each in stands(state)
        if each.last not in (None, rating)
    ]
    dissent = "\n\n".join(filter(None, [parts.get("Dissent"), "\n".join(differing)]))
    texts = {
        "answer": rating,
        "dissent": dissent or None,
        "action": parts.get("Action"),
        "summary": parts.get("Reasons", text),
        "revisit": parts.get("Revisit"),
    }
    caveats = [*standing_notes(state), *_gaps(state), *_doubts(state, turn, texts)]
    opened = proposal(
        state, texts, source=turn, caveats=caveats, title="Approve the memo", headings=HEADINGS
    )
    return opened.model_copy(update={"by": turn.seat})


def standing_notes(state: State) -> list[str]:
    day = as_of(state)
    return [NO_ORDERS, HINDSIGHT.format(day=in_words(day))] if day else [NO_ORDERS]


def _gaps(state: State) -> Iterator[str]:
    heard = {turn.seat for turn in state.turns.values() if turn.status == "done"}
    yield from unheard(state.seats, heard)
    if spoiled := unrated(state):
        yield f"{len(spoiled)} of {len(rated(state))} ratings could not be read, and do not count."
    if unknown := [each.seat for each in stands(state) if not each.last]:
        yield f"There is no final rating from {', '.join(unknown)}, so dissent may be missing."
    current = [m for m in maps(state) if state.turns[m.turn].round >= state.get(Passes).starts[-1]]
    if not current:
        yield "It was decided without a map of the disputes."
    elif current[-1].unreadable:
        what = "Part of the map" if current[-1].disputes else "The map"
        yield f"{what} of disputes could not be read."
    if unread := [source.name for source in sources(state).values() if source.status == "failed"]:
        yield f"The seats were not given {', '.join(unread)}."
    if prices := state.get(Market).prices:
        yield from (f"{prices.file}: {warning}" for warning in prices.warnings)


def _doubts(state: State, memo: Turn, texts: Mapping[str, str | None]) -> Iterator[str]:
    checks = state.get(Checks).done
    flagged = (state.turns[check.turn] for check in checks.values() if check.flags)
    if seats := dict.fromkeys(t.seat for t in flagged if t.status == "done" and t is not memo):
        yield f"{', '.join(seats)} quoted or cited something that is not in the evidence."
    if not (check := checks.get(memo.id)) or check.error:
        why = check.error if check else "There is no evidence." * (not evidence(state))
        yield f"Nothing in this memo was checked against a source. {why}".strip()
        return
    argued = figures_in(f"{texts['summary']} {texts['dissent']}")  # A proposal needs no source.
    loose = (figure for each in check.statements for figure in each.loose)
    if shown := dict.fromkeys(each for each in loose if figures_in(each) & argued):
        yield f"These figures in the memo are in no passage cited with them: {'; '.join(shown)}."


class Cited(NamedTuple):
    turn: Turn
    citation: Citation


def citations(state: State) -> list[Cited]:
    """Of every turn that stands."""
    return [
        Cited(turn, citation)
        for check in state.get(Checks).done.values()
        if (turn := state.turns[check.turn]).status == "done"
        for statement in check.statements
        for citation in statement.citations
    ]


def _statements(state: State) -> tuple[Statement, ...]:
    decision = standing_conclusion(state)
    check = state.get(Checks).done.get(decision.source or "") if decision else None
    return check.statements if check else ()


def in_the_memo(state: State) -> list[Citation]:
    return list(dict.fromkeys(each for said in _statements(state) for each in said.citations))


def leads(state: State) -> list[Lead]:
    found = chain.from_iterable(map(Finder(state).get, _statements(state)))
    return list(dict.fromkeys(lead for lead in found if lead.place))
