"""Two seats read the figures: one explains them, and the other looks for what is wrong."""

from moot.blocks.footing import in_full
from moot.blocks.stages import Task, prefaced, said_at, stage
from moot.core.drafts import Draft
from moot.core.feature import Move
from moot.core.prompts import quoted
from moot.core.state import State
from moot.core.words import clipped
from moot.features.conclusion import reopened_with
from moot.features.dial import DIAL, setting
from moot.formats.population.design import ANALYST, SCEPTIC
from moot.formats.population.findings import caveats, figures
from moot.formats.population.interviews import INTERVIEW, exchanges
from moot.formats.population.people import Society
from moot.formats.population.timeline import Timeline

ANALYSIS = "reading"

_TITLE = "Reading the figures"
_INTERVIEWS_SHOWN = 4
_TASKS = {
    ANALYST: (
        "Explain the ranking to the moderator: which segments and reasons made it, and what word "
        "of mouth did. Use only these figures. Name no winner where the gap is not clear, and "
        "give no percentage as a forecast."
    ),
    SCEPTIC: (
        "Give the strongest reason to doubt this ranking, such as something that real buyers "
        "have and these personas lack. Then name the cheapest test on real people that would "
        "settle it."
    ),
}
_FOLLOW_UP = "Answer the moderator directly, from these figures. Say so if they cannot tell."


def _dossier(state: State) -> str:
    society, timeline = state.get(Society), state.get(Timeline)
    offers = [
        f"{variant.name}: {clipped(variant.text or '', 300)}"
        + ("" if variant.price is None else f" Price: {society.design.money(variant.price)}")
        for variant in (timeline.today.offers if timeline.today else society.design.variants)
    ]
    news = [f"Day {n}: {e.text}" for day in timeline.days[-1:] for n, e in day.news if e.text]
    limits = " ".join(caveats(state, timeline.result)) if timeline.result else ""
    blocks = {"The variants": offers, "News": news, "The figures": [figures(state), limits]}
    return "\n\n".join(quoted(label, "\n".join(lines)) for label, lines in blocks.items() if lines)


def analysed(state: State) -> Move | None:
    def task(seat: str) -> Task:
        asked = prefaced(state, _FOLLOW_UP if reopened_with(state) else _TASKS[seat])
        steady = seat == ANALYST or setting(state) == "auto"  # whose schedule would have it agree
        return Task(f"{_dossier(state)}\n\n{asked}", ignores=(DIAL,) * steady)

    return stage(state, _TITLE, ANALYSIS, task, seats=_TASKS)


def analyses(state: State) -> dict[str, str]:
    """By seat."""
    return {turn.seat: in_full(state, turn).text for turn in said_at(state, _TITLE)}


def briefed(state: State, draft: Draft) -> Draft:
    """The figures for an extra turn, and whom each interview was with, as far as there is room."""
    if draft.cue.aside or draft.cue.kind == INTERVIEW:
        return draft
    asked = [
        f"To {question.whom(state)}: {clipped(question.text, 200)}"
        for _, question, turn in exchanges(state)
        if turn and turn.status == "done"
    ]
    briefs = [_dossier(state)] * (draft.cue.kind != ANALYSIS)
    if asked:
        label = "The last answers from Crowd were those of single personas, to these questions"
        briefs.append(quoted(label, "\n".join(asked[-_INTERVIEWS_SHOWN:])))
    for brief in briefs:
        if (longer := draft.with_brief(brief)).spare_tokens >= 0:
            draft = longer
    return draft
