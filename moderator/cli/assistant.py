"""`moot mcp`: the MCP server for one coding assistant, which runs its own sessions' turns."""

import asyncio
import os
from pathlib import Path
from typing import Annotated
from uuid import UUID

import typer

from moderator.cli.startup import LOCAL_URL, origin, set_up

app = typer.Typer()


@app.command()
def mcp(
    env_file: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Settings to read.")
    ] = None,
    url: Annotated[
        str, typer.Option(help=f"For links. Default: MOOT_PUBLIC_URL, or else {LOCAL_URL}.")
    ] = "",
) -> None:
    """Serve a coding assistant over MCP, on standard input and output. No server is needed."""
    from dotenv import load_dotenv

    if env_file:
        load_dotenv(env_file)
    # An assistant starts this in its project, whose .env may name that project's own database.
    os.environ["PYTHON_DOTENV_DISABLED"] = "1"
    set_up()

    from moderator.accounts.tokens import owner
    from moderator.cli.following import run_turns_here
    from moderator.protocols.mcp_server import over_stdio
    from moderator.protocols.meetings import Caller
    from moderator.sessions.tasks import keeper

    run_turns_here()
    held: set[UUID] = set()
    keeper.start(only=held)
    asyncio.run(over_stdio(Caller(owner(), origin(url), adopt=held.add)))
