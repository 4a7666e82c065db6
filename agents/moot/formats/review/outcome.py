"""How a review stands, by code's own count. The clerk's words only add to that."""

from collections import Counter
from typing import Any

from moot.blocks.conclusions import read_conclusion
from moot.blocks.verdict import HEADINGS, concluded, proposal
from moot.core.cues import Cue
from moot.core.engine import MAX_EVENTS
from moot.core.feature import Move
from moot.core.retrospect import Claim, Mark, Verb
from moot.core.spec import CLERK, WORDS
from moot.core.state import State, Turn
from moot.core.turns import whole_text
from moot.core.visibility import with_names
from moot.core.words import clipped, counted
from moot.features.conclusion import CONCLUSION, reopened_with
from moot.features.decisions import DecisionOpened, Docket
from moot.features.provenance import QUOTED, approvals
from moot.formats.review import coverage, dossiers
from moot.formats.review.ledger import STATUSES, Ledger, Objection
from moot.formats.review.manuscript import Manuscript
from moot.formats.review.room import room

_TASK = """\
Write the conclusion of the review for someone who has not followed it. A full list of the \
objections is printed under your words, so do not repeat it, and call none settled that is open. \
Reply in exactly this form, with the headings in English:

Answer: <one sentence on whether the document now holds>
Reasons: <the faults that mattered most, and what became of them>
Dissent: <what is still open or unread, and what would settle it>"""

_MOST_OF_IT = 0.9
_RESERVE = 5_000  # events, for the moderator's last rulings and the conclusion
_FULL = "The seats stopped early, since a session’s log is limited. Go on in a new review."

_VERBS: dict[str, Verb] = {
    **dict.fromkeys(("real", "conceded"), "checked"),
    **dict.fromkeys(("rebuttal", "maintained", "cosmetic", "harmful", "withdrawn"), "disputed"),
    "edit": "claimed",
}


def counts(state: State) -> dict[str, int]:
    found = Counter(objection.status for objection in state.get(Ledger).objections.values())
    return {status: found[status] for status in STATUSES}


def tally(state: State) -> str:
    found = counts(state)
    parts = ", ".join(f"{count} {status}" for status, count in found.items() if count)
    return f"{counted(sum(found.values()), 'objection')}: {parts}." if parts else "No objections."


def is_full(state: State) -> bool:
    return state.seq >= MAX_EVENTS - _RESERVE


def caveats(state: State) -> list[str]:
    """What the reader must know whether or not the clerk says it."""
    ledger, cells = state.get(Ledger), list(coverage.cells(state))
    unread = [cell.title for cell in cells if not cell.readers]
    named = clipped("; ".join(unread), 300)
    gaps = {
        f"not read in full, of {len(cells)}: {named}": ("section", len(unread)),
        "not shown to any seat": ("figure", sum(not by for _, by in coverage.figures(state))),
        "not accepted or rejected": ("edit", sum(edit.live for edit in ledger.edits.values())),
        "not checked after an edit": (
            "dependent passage",
            sum(check.status in ("waiting", "unchecked") for check in ledger.checks.values()),
        ),
        "cut off, and may have had more to say": (
            "turn",
            sum(state.turns[job.turn].cut_off for job in ledger.jobs.values() if job.read),
        ),
        "not readable, and may hold objections": (
            "turn",
            sum(job.status == "unreadable" for job in ledger.jobs.values()),
        ),
    }
    return [
        f"Version {state.get(Manuscript).number}. {tally(state)}",
        *(
            f"{counted(count, noun)} {'was' if count == 1 else 'were'} {what}."
            for what, (noun, count) in gaps.items()
            if count
        ),
        *([_FULL] if is_full(state) else []),
    ]


def conclusion(state: State) -> Move:
    return concluded(state, _asking, _proposing)


def _asking(state: State) -> Cue:
    standings = dossiers.standings(state, min(room(state, state.clerk), 30_000))
    return Cue(
        seat=CLERK,
        round=state.round,
        kind=CONCLUSION,
        task="\n\n".join(
            filter(None, [standings, " ".join(caveats(state)), reopened_with(state), _TASK])
        ),
        words=WORDS[state.clerk.length] * 3 // 2,
        sections=tuple(HEADINGS.values()),
    )


def _proposing(state: State, turn: Turn) -> DecisionOpened:
    texts = read_conclusion(with_names(state, whole_text(state, turn)))
    share = coverage.share_read(state)
    if texts["answer"] and share < _MOST_OF_IT:  # Lists show the answer without its caveats.
        texts["answer"] = f"Only {share:.0%} was read. {texts['answer']}"
    return proposal(state, texts, source=turn, caveats=caveats(state))


def by_status(state: State) -> dict[str, list[Objection]]:
    every = state.get(Ledger).standing
    return {status: [each for each in every if each.status == status] for status in STATUSES}


def claims(state: State) -> list[Claim]:
    """Each objection as a part of the outcome."""
    return [
        Claim("objections", f"Objections: {status}", f"{each.id}. {each.text}", _marks(state, each))
        for status, objections in by_status(state).items()
        for each in objections
    ]


def _marks(state: State, objection: Objection) -> tuple[Mark, ...]:
    marks = [Mark("claimed", objection.by, "Raised it.", objection.turn)]
    for remark in objection.thread:
        edit = state.get(Ledger).edits.get(remark.edit or "")
        did = f"{dossiers.DID[remark.kind].capitalize()}. {clipped(remark.text, QUOTED)}".strip()
        if remark.kind == "accepted" and edit:
            marks += approvals(state, state.get(Docket).decisions.get(edit.decision or ""))
        elif remark.kind in _VERBS:
            marks.append(Mark(_VERBS[remark.kind], remark.by, did, remark.turn))
    if objection.ruled:
        marks.append(Mark("approved", "The moderator", f"Left it {objection.status}."))
    return tuple(marks)


def described(state: State) -> dict[str, Any]:
    """The fields of the session object."""
    ledger, manuscript = state.get(Ledger), state.get(Manuscript)
    edit_fields = ("id", "objection", "by", "old", "new", "why", "status", "verdict", "decision")
    return {
        "document": {
            "version": manuscript.number or None,
            "characters": len(manuscript.text),
            "pass": ledger.passes,
            "read": round(coverage.share_read(state), 3),
            "versions": [
                {"number": version.number, "summary": version.summary, "by": version.by}
                for version in manuscript.versions
            ],
        },
        "objections": [
            {key: getattr(each, key) for key in ("id", "status", "by", "origin", "text", "quote")}
            | {
                "turn": each.turn,
                "passage": each.placed and each.placed._asdict(),
                "misquoted": each.misquoted,
                "history": [dict(vars(remark)) for remark in each.thread],
            }
            for each in ledger.objections.values()
        ],
        "edits": [{key: getattr(e, key) for key in edit_fields} for e in ledger.edits.values()],
    }
