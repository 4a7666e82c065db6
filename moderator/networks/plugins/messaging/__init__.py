from typing import Any

from moderator.networks.models import Member
from moderator.networks.plugin import Plugin
from moderator.networks.plugins.messaging import tab
from moderator.networks.plugins.messaging.actions import NAME, channels, read, send


class Messaging(Plugin):
    name = NAME
    title = "Messages"
    template = "networks/messaging.html"
    actions = (send, read, channels)

    def context(self, member: Member, query: dict[str, str]) -> dict[str, Any]:
        return tab.context(member, query)
