"""The built-in plugins, and those from the entry point `moot.network_plugins`."""

import re
from collections.abc import Iterator
from functools import cache, partial

from django.utils.module_loading import import_string

from moderator.networks.models import Network
from moderator.networks.plugin import Action, Plugin
from moot import plugins as entry_points
from moot.core.errors import Absent, Refusal

BUILT_IN = [
    "moderator.networks.plugins.messaging.Messaging",
    "moderator.networks.plugins.forum.Forum",
    "moderator.networks.plugins.wiki.Wiki",
    "moderator.networks.plugins.broadcasts.Broadcasts",
    "moderator.networks.plugins.signals.Signals",
    "moderator.networks.plugins.search.Search",
]


@cache
def installed() -> dict[str, Plugin]:
    found = {plugin.name: plugin for plugin in (import_string(path)() for path in BUILT_IN)}
    for entry in entry_points.usable("network_plugin", [*found, "system"]):
        if plugin := entry.load(Plugin, partial(_checked, entry.name)):
            found[plugin.name] = plugin
    return found


def default_plugins() -> tuple[str, ...]:
    built_in = list(installed().values())[: len(BUILT_IN)]
    return tuple(plugin.name for plugin in built_in if not plugin.always)


def plugins_of(network: Network) -> list[Plugin]:
    chosen = network.spec.plugins or ()
    return [plugin for plugin in installed().values() if plugin.always or plugin.name in chosen]


def actions_of(network: Network) -> Iterator[tuple[str, Action]]:
    """Each with its full name, such as `messaging.send`."""
    for plugin in plugins_of(network):
        for action in plugin.actions:
            yield f"{plugin.name}.{action.name}", action


def action_named(network: Network, name: str) -> Action:
    for full_name, action in actions_of(network):
        if full_name == name:
            return action
    shown = name[:80].encode(errors="replace").decode()
    raise Absent(f"This network has no action “{shown}”. Its plugin may be turned off.")


def _checked(name: str, kind: type[Plugin]) -> Plugin:
    plugin = kind()
    if getattr(plugin, "name", None) != name:
        raise Refusal(f'Its class needs name = "{name}", as in its entry point.')
    if not isinstance(getattr(plugin, "title", None), str):
        raise Refusal("Its class needs a title.")
    if plugin.always:
        raise Refusal("Only a built-in plugin can be in every network.")
    for action in plugin.actions:
        if not re.fullmatch(rf"{name}(/([\w-]+|\{{\w+\}}))*", action.path):
            raise Refusal(f"The path of {action.name} must be “{name}”, or start with “{name}/”.")
        action.input.model_json_schema()
    return plugin
