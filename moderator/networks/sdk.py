"""All that a network's plugin may import. These names keep working between releases."""

from moderator.networks.describe import entry_object
from moderator.networks.guarded import Plugin
from moderator.networks.models import Entry, Member
from moderator.networks.plugin import Answer, Paged, Seq, action, page
from moderator.networks.visibility import visible, visible_entry
from moderator.networks.writing import Draft, write
from moot.core.errors import Absent, Conflict, Invalid
from moot.core.values import Input, Line, Text

__all__ = [
    "Absent",
    "Answer",
    "Conflict",
    "Draft",
    "Entry",
    "Input",
    "Invalid",
    "Line",
    "Member",
    "Paged",
    "Plugin",
    "Seq",
    "Text",
    "action",
    "entry_object",
    "page",
    "visible",
    "visible_entry",
    "write",
]
