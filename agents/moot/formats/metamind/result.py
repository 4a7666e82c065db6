"""The reply as it is put to the moderator, with what must be known before it is sent."""

import re

from moot.blocks.verdict import proposal
from moot.core.feature import Move
from moot.core.state import State
from moot.formats.metamind.hypotheses import Ranking, ranking
from moot.formats.metamind.replies import DraftReply, best, draft_replies
from moot.formats.metamind.spec import Settings

_GAP = re.compile(r"\[[^\[\]\n]{1,80}\](?!\()")
_HEADINGS = {"answer": "Reply", "summary": "Why this reply", "dissent": "It could instead be"}


def proposing(state: State) -> Move:
    found, made, threshold = ranking(state), draft_replies(state), state.get(Settings).threshold
    reply = best(made)
    rival = next((each for each in found.ranked if each != found.selected), None)
    texts = {
        "answer": reply.text if reply else None,
        "summary": _summary(found, reply, threshold),
        "dissent": rival.wording if rival and found.selected else None,
    }
    caveats = [*_of_the_reply(made, threshold), *_of_the_hypotheses(found)]
    return proposal(state, texts, caveats=caveats, title="Approve the reply", headings=_HEADINGS)


def _summary(found: Ranking, reply: DraftReply | None, threshold: float) -> str:
    parts = ["No hypothesis about the sender was selected."]
    if selected := found.selected:
        how = "that you picked" if found.picked else "with the highest score"
        parts = [f"The hypothesis {how}: {selected.wording}"]
    if reply and reply.reached:
        parts.append(
            f"Draft {reply.number} scored {reply.score:g}, and so reached the threshold of "
            f"{threshold:g}."
        )
    return "\n\n".join(parts)


def _of_the_reply(made: list[DraftReply], threshold: float) -> list[str]:
    if not (reply := best(made)):
        return ["No reply was drafted."]
    caveats = []
    if reply.score is None:
        caveats.append("This reply is untested: no test of it gave a score.")
    elif not reply.reached:
        caveats.append(
            f"The reply never reached the threshold of {threshold:g}. This is the best draft, "
            f"number {reply.number} of {len(made)}, which scored {reply.score:g}."
        )
        caveats += [f"The tester would still change it: {reply.fix}"] if reply.fix else []
    if gaps := dict.fromkeys(_GAP.findall(reply.text)):
        caveats.append(f"Fill in before you send it: {', '.join(gaps)}")
    if unread := sum(each.test is not None and each.score is None for each in made):
        caveats.append(f"Tests that could not be read: {unread} of {len(made)}.")
    return caveats + ["The reply was cut off at its length limit."] * reply.said.end.cut_off


def _of_the_hypotheses(found: Ranking) -> list[str]:
    every = list(found.hypotheses.values())
    if not every:
        return ["There is no readable hypothesis about the sender."]
    caveats = []
    if found.unread:
        caveats.append(f"Hypotheses left out, as unreadable or too many: {found.unread}.")
    if not found.check:
        return [*caveats, "The hypotheses were not checked against norms, so none has a score."]
    if unscored := sum(each.score is None for each in every):
        caveats.append(f"Hypotheses whose check could not be read: {unscored} of {len(every)}.")
    likeliest = max(every, key=lambda each: each.plausibility or 0)
    top = None if found.picked else found.best
    if top and (top.plausibility or 0) < (likeliest.plausibility or 0):
        caveats.append(
            f"Hypothesis {likeliest.number} is more plausible than hypothesis {top.number}, "
            "which was selected because the message does more to suggest it."
        )
    return caveats
