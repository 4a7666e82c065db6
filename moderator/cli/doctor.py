"""`moot doctor`."""

import redis
from django.conf import settings

from moderator.accounts.endpoints import directory
from moderator.accounts.remote_agents import remote_agents
from moderator.accounts.setup import check_all, describe_mode, plugin_problems
from moderator.accounts.toolbox import toolbox
from moderator.cli import deployment
from moderator.cli.output import show
from moderator.config import celery_app
from moderator.networks.catalog import installed as network_plugins
from moot.core.words import counted
from moot.providers.a2a import card_of
from moot.providers.base import Connection, ProviderError
from moot.providers.directory import HOSTED_URLS, Checkup
from moot.tools.toolbox import Server

_LISTED = 8


def examine() -> bool:
    """Print the findings. False if something that was set up does not work."""
    for name, value in describe_mode().items():
        show(f"{name:<12} {value}")
    show()
    healthy = _workers() if settings.REDIS_URL else True
    for good, name, text in deployment.findings():
        _finding(good, name, text)
        healthy &= good is not False

    providers = directory()
    for name in sorted(HOSTED_URLS.keys() - providers.connections.keys()):
        _finding(None, name, f"No key. Set {name.upper()}_API_KEY, or add one in Settings.")
    for checkup in check_all(providers):
        if checkup.connection.kind != "a2a":
            healthy &= _provider(checkup)
    for agent in remote_agents().values():
        healthy &= _remote_agent(agent)
    for server in toolbox().servers.values():
        healthy &= _tool_server(server)
    network_plugins()  # A plugin's problem shows once it is loaded.
    for plugin, problem in plugin_problems(providers):
        origin = f"A {plugin.kind.replace('_', ' ')} from {plugin.package}."
        _finding(not problem, plugin.entry.name, f"{origin} {problem}".strip())
        healthy &= not problem

    if models := providers.defaults():
        show(f"\nNew sessions use {' and '.join(models)}.")
    else:
        show("\nThere is no model yet. `moot demo` downloads a small one, as does the home page.")
    return healthy


def _finding(good: bool | None, name: str, text: str) -> None:
    mark, style = {True: ("ok", "green"), False: ("FAIL", "red"), None: ("-", "dim")}[good]
    show(f"{mark:<5}", style, end="")
    show(f"{name:<12} {text}")


def _provider(checkup: Checkup) -> bool:
    name, ids = checkup.connection.name, [model.partition(":")[2] for model in checkup.models]
    if checkup.problem:
        optional = checkup.connection.source == "default"
        _finding(None if optional else False, name, checkup.problem)
        return optional
    more = f", and {len(ids) - _LISTED} more" if len(ids) > _LISTED else ""
    _finding(bool(ids) or None, name, ", ".join(ids[:_LISTED]) + more or "No model is there yet.")
    return True


def _remote_agent(agent: Connection) -> bool:
    try:
        _finding(True, agent.name, f"An A2A agent, “{card_of(agent).name}”.")
    except ProviderError as error:
        _finding(False, agent.name, str(error))
        return False
    return True


def _tool_server(server: Server) -> bool:
    from moot.tools.mcp_client import ServerError, list_tools

    try:
        count = len(list_tools(server))
    except ServerError as error:
        _finding(False, server.name, f"{error} {error.said}".strip())
        return False
    _finding(True, server.name, f"An MCP server, with {counted(count, 'tool')}.")
    return True


def _workers() -> bool:
    try:
        redis.Redis.from_url(settings.REDIS_URL, socket_timeout=2).ping()
    except (redis.RedisError, ValueError) as error:
        _finding(False, "redis", str(error))
        return False
    count = len(celery_app.control.ping(timeout=1.5))
    _finding(True, "redis", "Answering.")
    _finding(count > 0, "workers", f"{count} running." if count else "None. Run `moot worker`.")
    return count > 0
