from typing import Any

from moderator.networks.models import Member
from moderator.networks.plugin import Plugin
from moderator.networks.plugins.signals import tab
from moderator.networks.plugins.signals.actions import (
    NAME,
    acknowledge,
    answer,
    ask,
    close,
    read,
    tally,
)


class Signals(Plugin):
    name = NAME
    title = "Votes"
    template = "networks/signals.html"
    always = True
    actions = (ask, answer, acknowledge, close, tally, read)

    def context(self, member: Member, query: dict[str, str]) -> dict[str, Any]:
        return tab.context(member, query)
