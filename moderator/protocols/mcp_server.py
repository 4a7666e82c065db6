"""The tools as an MCP server, over stdio or Streamable HTTP."""

import logging
from functools import cache
from importlib.metadata import version
from typing import Any

from django.conf import settings
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from moderator.accounts.limits import ApiRate
from moderator.protocols.gate import Application
from moderator.protocols.mcp_tools import INSTRUCTIONS, TOOLS
from moderator.protocols.meetings import GONE, Caller, in_thread
from moderator.sessions.schemas import inlined_schema
from moot.core.errors import Refusal
from moot.core.values import parse, suggest

_VERSION = version("moot")

logger = logging.getLogger(__name__)
logging.getLogger("mcp").setLevel(logging.CRITICAL)  # It would log what it could not parse.


@cache
def _listing() -> list[types.Tool]:
    listing = []
    for name, tool in TOOLS.items():
        schema = inlined_schema(tool)
        hints = types.ToolAnnotations(read_only_hint=tool.read_only, destructive_hint=False)
        listing.append(
            types.Tool(
                name=name,
                title=tool.title,
                description=schema.pop("description"),
                input_schema=schema,
                output_schema=inlined_schema(tool.returns),
                annotations=hints,
            )
        )
    return listing


def _told(text: str, **fields: Any) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], **fields)


def server_for(caller: Caller) -> Server[Any]:
    rate = ApiRate()

    async def list_tools(
        context: object, params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        if params and params.cursor is not None:
            raise MCPError(types.INVALID_PARAMS, "The tools come in one page, with no cursor.")
        return types.ListToolsResult(tools=_listing())

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        async def report(seq: int, note: str) -> None:
            await context.session.report_progress(seq, message=note)

        if not (tool := TOOLS.get(params.name)):
            problem = f"There is no such tool. {suggest(params.name, TOOLS)}"
            raise MCPError(types.INVALID_PARAMS, problem)
        try:
            if not caller.token:  # Over HTTP the gate has counted it.
                await in_thread(rate.count, caller.user)
            made = await parse(tool, params.arguments or {}).run(caller, report)
        except Refusal as refusal:
            return _told(str(refusal), is_error=True)
        except GONE:
            return _told("There is no such session.", is_error=True)
        except Exception as error:  # The SDK would send its text, which may quote anything.
            logger.exception("The tool %s failed.", params.name)
            problem = f"Moot hit an error ({type(error).__name__}). See the server’s log."
            return _told(problem, is_error=True)
        return _told(made.model_dump_json(), structured_content=made.model_dump(mode="json"))

    return Server(
        "moot",
        title="Moot",
        version=_VERSION,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def over_http(caller: Caller) -> Application:
    """For one request. Nothing is kept between two, so any process can take the next."""

    async def application(scope: Any, receive: Any, send: Any) -> None:
        largest = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        manager = StreamableHTTPSessionManager(
            server_for(caller), stateless=True, max_request_body_size=largest
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    return application


async def over_stdio(caller: Caller) -> None:
    server = server_for(caller)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
