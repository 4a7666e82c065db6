"""The MCP servers and the search address that the owner has set up."""

import json
import os
import re
import shlex
from collections.abc import Collection, Iterable

from moderator.accounts.addresses import check_address
from moderator.accounts.encryption import decrypt, encrypt
from moderator.accounts.models import SearchEndpoint, ToolServer
from moot.core.errors import Invalid
from moot.core.spec import DEFAULT_TOOLS
from moot.core.tooling import WEB_SEARCH, Tool
from moot.features.tools.offers import BUILT_IN, SEARCH, ToolsListed, check_names, networks_in
from moot.providers.hangup import Hangup
from moot.tools.toolbox import Server, Toolbox
from moot.tools.web_search import search_web

_LONGEST = 10_000
_VARIABLE = re.compile(r"([A-Za-z_][A-Za-z0-9_]*) *= *([^\0]*)")
_HEADER = re.compile(r"([A-Za-z0-9_-]+) *: *([ -~]+)")


def toolbox() -> Toolbox:
    """Under another secret key, what was stored is gone."""
    servers = {}
    for row in ToolServer.objects.order_by("name"):
        if access := decrypt(row.encrypted_access):
            command, url, secrets = json.loads(access)
            tools = tuple(Tool(**tool) for tool in json.loads(row.tools))
            servers[row.name] = Server(row.name, tuple(command), url, secrets, tools)
    search = SearchEndpoint.objects.first()
    return Toolbox(servers, decrypt(search.encrypted_url) if search else "")


def listings(names: tuple[str, ...]) -> list[ToolsListed]:
    """What a session must know of these tools. No server is asked: the owner has seen its list."""
    if all(name == DEFAULT_TOOLS for name in names):
        return []
    box = toolbox()
    check_names(names, [*box.servers, *networks_in(names)])  # A network's own app checks those.
    kits = {name: server.tools for name, server in box.servers.items()}
    if empty := next((name for name in names if kits.get(name) == ()), None):
        raise Invalid(f"“{empty}” has listed no tools. Test it in Settings", ("tools",))
    kits[WEB_SEARCH] = (SEARCH,) if box.search_url else ()
    return [ToolsListed(name=name, tools=kits[name]) for name in names if name in kits]


def save_server(name: str, target: str, secrets: str) -> str:
    """`target` is a command or an address. A server that is saved again loses its marks."""
    name, target = "-".join(name.lower().replace("_", " ").split()), target.strip()
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,23}", name) or name in (DEFAULT_TOOLS, *BUILT_IN):
        raise Invalid("The name takes up to 24 letters, digits and dashes, and is not a tool’s.")
    if len(target) + len(secrets) > _LONGEST:
        raise Invalid(f"The command and its secrets may have {_LONGEST:,} characters in all.")
    if re.match(r"\w+://", target):
        check_address(target, like="https://example.com/mcp", longest=2000)
        access = [[], target, _pairs(secrets, _HEADER, "Authorization: Bearer TOKEN")]
    else:
        access = [_words(target), "", _pairs(secrets, _VARIABLE, "NAME=value")]
    fields = {"encrypted_access": encrypt(json.dumps(access)), "tools": "[]"}
    ToolServer.objects.update_or_create(name=name, defaults=fields)
    return name


def _words(command: str) -> list[str]:
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError:
        raise Invalid("The command has a quotation mark that is not closed.") from None
    if not words or "\0" in command:
        raise Invalid("Give a command, or an address that starts with https://.")
    if _VARIABLE.fullmatch(words[0]):
        raise Invalid("Start with the program, and put its variables under Secrets.")
    return words


def _pairs(text: str, form: re.Pattern[str], like: str) -> dict[str, str]:
    pairs = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if found := form.fullmatch(line):
            pairs[found[1]] = found[2]
        elif line:
            raise Invalid(f"Line {number} of the secrets should look like {like}.")
    return pairs


def relist(server: Server) -> str:
    """Ask it for its tools, and return what went wrong. A tool that changed loses its mark."""
    from moot.tools.mcp_client import ServerError, list_tools

    try:
        listed = list_tools(server)
    except ServerError as error:
        return f"{error} It said: “{error.said}”" if error.said else str(error)
    same = [tool.name for tool in listed if _marked(tool, True) in server.tools]
    _store(server, listed, same)
    return ""


def mark_read_only(server: Server, names: Collection[str]) -> None:
    _store(server, server.tools, names)


def _marked(tool: Tool, read_only: bool) -> Tool:
    return tool.model_copy(update={"read_only": read_only})


def _store(server: Server, tools: Iterable[Tool], read_only: Collection[str]) -> None:
    marked = [_marked(tool, tool.name in read_only).model_dump() for tool in tools]
    ToolServer.objects.filter(name=server.name).update(tools=json.dumps(marked))


def remove_server(name: str) -> None:
    ToolServer.objects.filter(name=name).delete()


def set_search(url: str) -> None:
    """It is kept only if it answers a search."""
    check_address(url := url.strip(), like="http://localhost:8888/search", longest=2000)
    search_web(url, "test", Hangup())
    SearchEndpoint.objects.update_or_create(pk=1, defaults={"encrypted_url": encrypt(url)})


def remove_search() -> None:
    SearchEndpoint.objects.all().delete()
