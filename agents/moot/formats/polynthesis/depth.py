"""Depth: the seat that offered a link works it out, and a seat from another field probes it."""

from typing import NamedTuple

from moot.blocks.footing import Said, answers_to_the_moderator, said_on, stage_on
from moot.blocks.forms import Form, Line
from moot.blocks.picks import entry
from moot.blocks.stages import Task
from moot.core.feature import Move
from moot.core.prompts import quoted
from moot.core.spec import WORDS
from moot.core.state import State
from moot.core.visibility import with_names
from moot.formats.polynthesis.links import Link, picked

_WORK_OUT = """\
Go deep on this link alone. Map it part for part on to the question, and follow it further than \
is obvious. Keep what is established apart from what you are guessing, and cite nothing that you \
are not sure of."""
_PROBE = """\
Probe this link, from your own field. Find the difference between the two settings that matters \
most, and the plainest explanation that would do without the link."""

_WORKED = Form(
    (
        Line("Mechanism", "how it works in its own field, and what stands for what here"),
        Line("Evidence", "what is known that supports carrying it over, or that nothing is"),
        Line("Prediction", "what we would see if it holds here, and would not see otherwise"),
    )
)
_PROBED = Form(
    (
        Line("Weakness", "where the likeness breaks down"),
        Line("Rival", "a simpler explanation, and what would tell the two apart"),
    )
)


class DepthTurn(NamedTuple):
    """One turn on a link. Without `lines`, it did not keep to its form."""

    said: Said
    lines: dict[str, str]
    probes: bool


def _title(state: State, link: Link) -> str:
    """A stage is found by its title, so one that was held keeps it however its link is read."""
    held = (stage.title for stage in state.stages if stage.title.endswith(f"({link.id})"))
    return next(held, f"Depth: {link.field} ({link.id})")


def _pair(state: State, link: Link) -> list[str]:
    """Its own seat and the next one round the table, passing over any that is muted."""
    names = list(state.seats)
    start = names.index(link.seat)
    return [name for name in names[start:] + names[:start] if not state.seats[name].muted][:2]


def depth(state: State) -> Move | None:
    return next(filter(None, (_deep_on(state, link) for link in picked(state))), None)


def _deep_on(state: State, link: Link) -> Move | None:
    def task(name: str) -> Task:
        worked = [f.said for f in depth_turns(state, link) if not f.probes]
        ask, form = (_PROBE, _PROBED) if worked else (_WORK_OUT, _WORKED)
        heard = (turn.id for said in worked for turn in (said.turn, said.end))
        return Task(
            f"{quoted('The link', link.wording)}\n\n{ask}",
            form,
            words=max(WORDS[state.seats[name].length], 120),
            reads=(*dict.fromkeys(heard), *answers_to_the_moderator(state)),
        )

    title = _title(state, link)
    return stage_on(state, title, "depth", task, (link.id,), seats=_pair(state, link))


def depth_turns(state: State, link: Link) -> list[DepthTurn]:
    found = []
    for said in said_on(state, _title(state, link), (link.id,)):
        probes = said.turn.cue.sections == _PROBED.labels
        lines = (_PROBED if probes else _WORKED).read(with_names(state, said.text))
        found.append(DepthTurn(said, lines, probes))
    return sorted(found, key=lambda each: each.probes)


def weaknesses(state: State, link: Link) -> list[str]:
    """In the probing seat's own words, so that the clerk cannot leave one out."""
    return [
        f"{said.turn.seat}, on the link from {link.field}: "
        + entry(lines.get("Weakness") or with_names(state, said.text))
        for said, lines, probes in depth_turns(state, link)
        if probes
    ]
