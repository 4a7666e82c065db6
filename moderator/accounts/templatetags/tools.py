"""What the templates of tools need beyond a session's state."""

from django.template import Library

from moderator.accounts.toolbox import toolbox
from moot.core.tooling import exact_json
from moot.features.tools.telling import gist, label, preamble, standing
from moot.tools.toolbox import host_of

register = Library()

register.simple_tag(toolbox, name="toolbox")
register.filter("exact_json", exact_json)
register.filter("gist", gist)
register.filter("host", host_of)
register.filter("label", label)
register.filter("preamble", preamble)
register.filter("standing", standing)
