"""The Votes tab: each question with the tally that this member may see."""

from collections import defaultdict
from typing import Any

from moderator.networks.models import Member
from moderator.networks.plugins.signals.actions import NAME, calls_saved, questions, tallied
from moderator.networks.rows import reads_all, rows_of, window
from moderator.networks.visibility import visible, visible_entry
from moderator.sessions.forms import number

_A_PAGE = 10


def context(member: Member, query: dict[str, str]) -> dict[str, Any]:
    asked = questions(member)
    if thread := number(query, "thread"):
        asked = asked.filter(seq=visible_entry(member, thread).root)
    shown = window(asked, query, _A_PAGE)
    ballots = visible(member).filter(
        root__in=[entry.seq for entry in shown.entries], plugin=NAME, kind="ballot"
    )
    voters = defaultdict(list)
    for root, value, name in ballots.values_list("root", "text", "author__name"):
        voters[root, value].append(name)
    votes = []
    for row in rows_of(member, shown.entries):
        count = tallied(member, row.entry)
        options = [(value, n, voters[row.entry.seq, value]) for value, n in count["tally"].items()]
        votes.append((row, count, options))
    return {
        "thread": thread,
        "window": shown,
        "votes": votes,
        "saved": calls_saved(member),
        "reads_all": reads_all(member),
    }
