"""The papers that go with the memo, as Markdown and as tables."""

from collections.abc import Iterator

from moot.core.feature import Download
from moot.core.state import State
from moot.features.evidence.citations import Citation
from moot.features.evidence.cutoff import in_words
from moot.features.instruments.disputes import Contested
from moot.formats.committee.market import Market
from moot.formats.committee.memo import citations, in_the_memo
from moot.formats.committee.minutes import Stand, disputes, stands


def markdown(state: State) -> str:
    sections = {
        "The memo’s citations": list(map(_citation, in_the_memo(state))),
        "Map of disputes": [line for each in disputes(state) for line in _dispute(each)],
        "Where each seat stands": list(map(_stand, stands(state))),
    }
    if prices := state.get(Market).prices:
        lines = [f"- {each.name}: {each.shown}" for each in prices.indicators]
        sections[f"Price indicators at {in_words(prices.last)}"] = lines
    return "\n\n".join("\n".join([f"## {title}\n", *ls]) for title, ls in sections.items() if ls)


def _citation(each: Citation) -> str:
    quote = f"“{each.quote}”" if each.quote else ""
    parts = [f"- [{each.cited}]" if each.cited else "-", quote, "**Flagged.**" * each.flagged]
    return " ".join(filter(None, [*parts, each.saying]))


def _dispute(each: Contested) -> Iterator[str]:
    yield f"- **{each.claim}**" + " (no longer open)" * (not each.open)
    for seat, side in each.positions.items():
        why = f": {side.why}" if side.why else ""
        yield f"  - {seat} {'holds' if side.holds else 'denies'} it{why}"
    if each.settled_by:
        yield f"  - What would settle it: {each.settled_by}"


def _stand(each: Stand) -> str:
    moved = f", from {each.first}" if each.first not in (None, each.last) else ""
    private = f". In private: {each.believes}, {each.sure:.0%} sure" if each.believes else ""
    return f"- {each.seat}: {each.last or 'no readable rating'}{moved}{private}"


def downloads(state: State) -> Iterator[Download]:
    if cited := citations(state):
        header = ("seat", "turn", "label", "quotation", "check", "place")
        rows = [(t.seat, t.id, c.cited, c.quote, c.verdict, c.place) for t, c in cited]
        yield Download("citations", "the citations", header, lambda: rows)
    if prices := state.get(Market).prices:
        values = [(each.key, each.name, each.value, prices.last) for each in prices.indicators]
        yield Download(
            "indicators", "the indicators", ("key", "name", "value", "date"), lambda: values
        )
