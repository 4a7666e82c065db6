"""What each seat is asked, and in what form."""

from moot.blocks.forms import Form, Line
from moot.blocks.stages import Task
from moot.core.spec import CLERK, WORDS
from moot.core.state import State
from moot.core.visibility import alias
from moot.features.dial import DIAL
from moot.features.evidence.sources import evidence
from moot.formats.committee.seats import CIO

OPENING = (
    "Give your view from your own job: your strongest two or three points, the figures behind "
    "them, and what would prove you wrong."
)
REBUTTAL = (
    "Take the strongest point made against your view and answer it with something new. "
    "If an argument has changed your mind, say which."
)
REPORT = Task(
    "Report what the evidence shows in your own field, with the figures that matter most. "
    "If it has nothing in your field, say so and stop. Do not work out indicators yourself, "
    "and give no rating.",
    ignores=(DIAL,),
)
CASE = (
    "Make your case from the analysts’ reports. Answer the other side’s strongest point, "
    "if they have spoken, and say what would prove you wrong."
)
PLAN = (
    "Say whose case is the stronger and why, then give the trader a plan. "
    "Do not settle in the middle merely because both sides have a point."
)
TRADE = "Turn that plan into a proposal: direction, size, entry, and the level at which to get out."
RISK = (
    "Test the trader’s proposal from your own view of risk, answer the other risk views so far, "
    "and say what you would change."
)
FOLLOW_UP = (
    "Say, from your own job, what the moderator’s latest words change. Do not repeat yourself."
)

_MAP = (
    "Before you decide, map the disputes that are still open, the most important first. "
    "Take no side yet. If the speakers agree on everything, write the one word None."
)
_MEMO = (
    "Decide, and write the memo for someone who was not here. Judge by the strength of the "
    "evidence, not by how many hold a view, and say how you rule on each dispute. Do not pick the "
    "middle merely to avoid deciding. A person will approve or reject it, and no order is placed."
)
_CITE = (
    'Back each figure with the evidence’s exact words and its passage’s label, as in "…" [{}.1]. '
    "Code checks every quotation."
)
_MEMO_WORDS = 220  # at least, since it has five parts
_MAP_WORDS = 250


def _rating(state: State) -> Line:
    return Line("Rating", f"exactly one of: {', '.join(state.spec.options)}", state.spec.options)


def with_a_rating(state: State, text: str, seat: str) -> Task:
    """In free prose a seat has its tools. A small model gives a rating only under a form.

    But it argues from the evidence only in prose, so it opens in prose if it will speak again.
    """
    rating = _rating(state)
    in_prose = text == OPENING and evidence(state) and state.spec.rounds > 1
    if _is_small(state, seat) and not in_prose:
        argument = Line("Argument", "two or three sentences, with your figures")
        return Task(text, Form((argument, rating)))
    return Task(f"{text} End with the line “Rating: <{rating.hint}>”.")


def _is_small(state: State, seat: str) -> bool:
    return state.profiles[state.seats[seat].model].small


def map_form(speakers: tuple[str, ...] = ()) -> Form:
    return Form(
        (
            Line("Claim", "one contested statement"),
            Line("Held by", "the speakers who hold it, then a colon and why", speakers),
            Line("Denied by", "the speakers who deny it, then a colon and why", speakers),
            Line("Settled by", "the one question of fact that would settle it"),
        ),
        most=4,
    )


def speakers(state: State) -> list[str]:
    heard = {turn.seat for turn in state.turns.values() if turn.status == "done"}
    return [name for name in state.seats if name in heard and name != CIO]


def mapping(state: State) -> Task:
    form = map_form(tuple(alias(state, name) for name in speakers(state)))
    if _is_small(state, CIO):  # It would use all four, and be cut off.
        form = Form(form.lines, most=2)
    return Task(_MAP, form, words=_MAP_WORDS, ignores=(DIAL,))


def memo_form(state: State) -> Form:
    return Form(
        (
            Line("Reasons", "the evidence and arguments that decide it"),
            Line("Dissent", "who still disagrees, and their best argument"),
            _rating(state),
            Line("Action", "what you propose to do, and how much"),
            Line("Revisit", "the events or figures that would change the rating"),
        )
    )


def author(state: State) -> str:
    return CLERK if state.seats[CIO].muted else CIO


def memo(state: State) -> Task:
    text = " ".join([_MEMO, *(_CITE.format(source.id) for source in evidence(state)[:1])])
    words = max(2 * WORDS[state.seat(author(state)).length], _MEMO_WORDS)
    return Task(text, memo_form(state), words=words, ignores=(DIAL,))
