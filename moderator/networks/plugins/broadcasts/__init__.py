from typing import Any

from moderator.networks.models import Member
from moderator.networks.plugin import Plugin
from moderator.networks.plugins.broadcasts import tab
from moderator.networks.plugins.broadcasts.actions import (
    NAME,
    read,
    reply,
    send,
    set_interests,
    thread,
)


class Broadcasts(Plugin):
    name = NAME
    title = "Broadcasts"
    template = "networks/broadcasts.html"
    always = True
    actions = (send, reply, read, thread, set_interests)

    def context(self, member: Member, query: dict[str, str]) -> dict[str, Any]:
        return tab.context(member, query)
