"""The clerk's hypotheses, each with its test and what would refute it."""

import re
from dataclasses import dataclass, replace

from moot.blocks.footing import said_on
from moot.blocks.forms import Form, Line
from moot.blocks.picks import entry
from moot.blocks.stages import Task, summing_up
from moot.blocks.verdict import proposal, unheard
from moot.core.feature import Move
from moot.core.prompts import quoted
from moot.core.spec import WORDS
from moot.core.state import State, Turn
from moot.core.turns import whole_text
from moot.core.visibility import with_names
from moot.formats.polynthesis.depth import depth_turns, weaknesses
from moot.formats.polynthesis.links import BREADTH, Link, picked, survey
from moot.formats.polynthesis.spec import Settings

_ASK = """\
Turn the discussion into hypotheses about the question, the most promising first. Each is one \
specific claim that could turn out false. Join links from different fields where they point the \
same way, and heed the weaknesses that were found. A test must be one that the moderator could \
really run: say what to change or compare, and what to measure."""

_FORM = Form(
    (
        Line("Hypothesis", "the claim, in a sentence"),
        Line("Links", "the numbers of the links that it rests on", shape=r"[1-6](, [1-6])?"),
        Line("Test", "the cheapest experiment or observation that would tell"),
        Line("Refuted if", "the result of that test which would show it false"),
    )
)
_HEADINGS = {"answer": "Leading hypothesis", "summary": "Hypotheses", "dissent": "Weaknesses"}
_NUMBERS = re.compile(r"(?:(?:links?|and|[\s,;&#])*\d{1,2}(?![\w]|\.\d))+", re.IGNORECASE)


@dataclass(frozen=True)
class Hypothesis:
    claim: str
    test: str | None
    refuted_if: str | None
    links: tuple[str, ...]

    @property
    def testable(self) -> bool:
        return bool(self.test and self.refuted_if)


def asking(state: State) -> Move:
    """With no link picked, the clerk reads what every field said."""
    links, most = picked(state), state.get(Settings).hypotheses
    listed = [_listed(state, number, link) for number, link in enumerate(links, 1)]
    ids = tuple(link.id for link in links)
    numbers = tuple(str(number) for number in range(1, len(links) + 1))
    lines = (
        line._replace(choices=numbers) if line.label == "Links" else line for line in _FORM.lines
    )
    form = Form(tuple(line for line in lines if links or line.label != "Links"), most=most)
    relevant = (t.id for t in state.turns.values() if _bears_on(t, ids))
    task = Task(
        "\n\n".join([*listed, _ASK]),
        replace(form, least=min(most, len(links), 2) or 1),
        words=max(WORDS[state.clerk.length] // 2, 70) * most,
        reads=tuple(relevant) if links else None,
        items=ids,
    )
    return summing_up(state, task)


def _listed(state: State, number: int, link: Link) -> str:
    """The turns on a link do not name it, so its round says which they are."""
    rounds = (f", explored in round {each.said.turn.round}" for each in depth_turns(state, link))
    return quoted(f"Link {number}{next(rounds, '')}", link.wording)


def _bears_on(turn: Turn, links: tuple[str, ...]) -> bool:
    return turn.cue.kind != "breadth" and (turn.cue.kind != "depth" or turn.cue.items[0] in links)


def hypotheses_in(state: State, turn: Turn) -> list[Hypothesis]:
    """A link's number is its place in what that turn was sent."""
    ids = {str(number): item for number, item in enumerate(turn.cue.items, 1)}
    found = []
    for record in _FORM.read_all(with_names(state, whole_text(state, turn))):
        claim, cited, test, refuted_if = (entry(record.get(label, "")) for label in _FORM.labels)
        numbers = re.findall(r"\d+", listed[0]) if (listed := _NUMBERS.match(cited)) else []
        links = tuple(dict.fromkeys(ids[number] for number in numbers if number in ids))
        if claim:
            found.append(Hypothesis(claim, test or None, refuted_if or None, links))
    return found


def proposing(state: State, turn: Turn) -> Move:
    found = hypotheses_in(state, turn)
    against = [each for link in picked(state) for each in weaknesses(state, link)]
    texts = {
        "answer": next((each.claim for each in found if each.testable), None),
        "summary": "\n".join(map(_in_markdown, found))
        or with_names(state, whole_text(state, turn)),
        "dissent": "\n".join(f"- {each}" for each in against) or None,
    }
    caveats, title = _caveats(state, found), "Approve the hypotheses"
    return proposal(state, texts, source=turn, caveats=caveats, title=title, headings=_HEADINGS)


def _in_markdown(hypothesis: Hypothesis) -> str:
    return (
        f"- {hypothesis.claim}\n"
        f"  - **Test:** {hypothesis.test or 'None was given.'}\n"
        f"  - **Refuted if:** {hypothesis.refuted_if or 'Nothing was named.'}"
    )


def _caveats(state: State, found: list[Hypothesis]) -> list[str]:
    caveats = unheard(state.seats, {said.turn.seat for said in said_on(state, BREADTH)})
    if unread := survey(state).unread:
        seats = ", ".join(dict.fromkeys(unread))
        caveats.append(f"Links that could not be read: {len(unread)}, from {seats}.")
    if not (links := picked(state)):
        caveats.append("No link was picked, so none was explored in depth.")
    for link in links:
        if not any(each.probes for each in depth_turns(state, link)):
            caveats.append(f"No other field probed the link from {link.field}.")
    if not found:
        caveats.append("No hypothesis could be read, so the Clerk’s reply is shown as written.")
    elif lacking := sum(not each.testable for each in found):
        caveats.append(f"Without a test or a way to be refuted: {lacking} of {len(found)}.")
    return caveats
