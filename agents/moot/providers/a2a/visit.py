"""One call to an agent: read its card, send the prompt, and see the task through."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from typing import cast
from uuid import uuid4

import httpx2
from a2a.client import A2ACardResolver, A2AClientError, Client, ClientConfig, ClientFactory
from a2a.types import (
    AgentCard,
    CancelTaskRequest,
    GetTaskRequest,
    Message,
    Part,
    Role,
    SendMessageRequest,
    StreamResponse,
)
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from a2a.utils.errors import A2AError

from moot.core.words import clipped, storable
from moot.providers.a2a import Card, fence
from moot.providers.a2a.reply import Reply
from moot.providers.base import Connection, Piece, Pieces, ProviderError, Thought
from moot.providers.faults import quotation
from moot.providers.hangup import Hangup

SECONDS = 1_800  # for a whole task, however often it shows signs of life
_CARD_SECONDS = 15
_CANCEL_SECONDS = 3
_HANGUP_SECONDS = 0.05
_FIRST_POLL, _SLOWEST_POLL = 0.05, 2.0
_BINDINGS = ["JSONRPC", "HTTP+JSON"]

logging.getLogger("a2a").setLevel(logging.CRITICAL)  # It logs addresses, cards and messages.


def read_card(agent: Connection) -> Card:
    async def read() -> AgentCard:
        async with _connected(agent) as (card, _):
            return card

    with _explained(agent):
        card = asyncio.run(read())
    name, about = (clipped(agent.redact(text), 300) for text in (card.name, card.description))
    return Card(name, about, card.capabilities.streaming)


def ask(agent: Connection, prompt: str, hangup: Hangup) -> Pieces:
    """The SDK is asynchronous, so its loop runs on this thread between one piece and the next."""
    reply, pieces = Reply(agent), asyncio.Queue[Piece]()
    with _explained(agent), asyncio.Runner() as runner:
        call = runner.get_loop().create_task(_see_through(agent, prompt, reply, pieces.put_nowait))
        try:
            while not hangup.done and not (call.done() and pieces.empty()):
                if pieces.empty():
                    runner.run(asyncio.wait([call], timeout=_HANGUP_SECONDS))
                else:
                    yield pieces.get_nowait()
        finally:
            call.cancel()
            runner.run(asyncio.wait([call]))
            error = None if call.cancelled() else call.exception()
        if error:
            raise error
        if not hangup.done:
            yield from reply.end()


async def _see_through(
    agent: Connection, prompt: str, reply: Reply, heard: Callable[[Piece], None]
) -> None:
    """Each turn is a new task with the whole prompt, so a redo or a rollback leaves no trace."""
    message = Message(message_id=str(uuid4()), role=Role.ROLE_USER, parts=[Part(text=prompt)])
    async with _connected(agent) as (_, client):
        try:
            async with asyncio.timeout(SECONDS):
                await _listen(client, message, reply, heard)
                await _poll(client, reply, heard)
        finally:
            if reply.left_open:
                with suppress(Exception):
                    async with asyncio.timeout(_CANCEL_SECONDS):
                        await client.cancel_task(CancelTaskRequest(id=reply.task_id))


async def _listen(
    client: Client, message: Message, reply: Reply, heard: Callable[[Piece], None]
) -> None:
    sent = client.send_message(SendMessageRequest(message=message))
    try:
        async with aclosing(cast("AsyncGenerator[StreamResponse]", sent)) as events:
            async for event in events:
                heard(reply.hear(event))
                if reply.over:
                    return
    except A2AClientError as error:  # A task outlives its stream, and can still be polled.
        if not (reply.task_id and isinstance(error.__cause__, httpx2.TransportError)):
            raise
    if not reply.task_id:
        raise ValueError("neither a task nor a message")


async def _poll(client: Client, reply: Reply, heard: Callable[[Piece], None]) -> None:
    wait, last = _FIRST_POLL, None
    while not reply.over:
        await asyncio.sleep(wait)
        task = await client.get_task(GetTaskRequest(id=reply.task_id))
        reply.see(task)
        if task != last:  # One that only ever answers “working” has stalled.
            heard(Thought())
        wait, last = min(wait * 1.5, _SLOWEST_POLL), task


@asynccontextmanager
async def _connected(agent: Connection) -> AsyncIterator[tuple[AgentCard, Client]]:
    if not agent.base_url:
        raise ProviderError(f"{agent.name} was saved under another secret key. Add it again.")
    async with fence.client_for(agent) as http:
        path = "" if agent.base_url.endswith(".json") else AGENT_CARD_WELL_KNOWN_PATH
        resolver = A2ACardResolver(http, agent.base_url, path)
        async with asyncio.timeout(_CARD_SECONDS):
            card = await resolver.get_agent_card()
        _keep_to_its_host(agent, card)
        for scheme in card.security_schemes.values():
            if scheme.api_key_security_scheme.location == "header":
                fence.send_key_as(http, agent, scheme.api_key_security_scheme.name)
                break
        # Polling gets the task's id at once, without which it could not be cancelled.
        config = ClientConfig(
            httpx_client=http,
            supported_protocol_bindings=_BINDINGS,
            polling=not card.capabilities.streaming,
        )
        yield card, ClientFactory(config).create(card)


def _keep_to_its_host(agent: Connection, card: AgentCard) -> None:
    spoken = [each for each in card.supported_interfaces if each.protocol_binding in _BINDINGS]
    if not spoken:
        raise ProviderError(f"The card of {agent.name} offers neither JSON-RPC nor HTTP+JSON.")
    home = fence.origin(agent.base_url)
    if not (own := [each for each in spoken if fence.origin(each.url) == home]):
        other = clipped(agent.redact(fence.origin(spoken[0].url)), 100)
        raise ProviderError(
            f"The card of {agent.name} sends calls to “{other}”, and not to {home}, so Moot made "
            "none. If you trust that address, add the agent by it."
        )
    del card.supported_interfaces[:]
    card.supported_interfaces.extend(own)


@contextmanager
def _explained(agent: Connection) -> Iterator[None]:
    try:
        yield
    except ProviderError:
        raise
    except Exception as error:  # The SDK passes on whatever its parsers raise.
        raise _explanation(agent, error) from None


def _explanation(agent: Connection, error: Exception) -> ProviderError:
    name, cause = agent.name, error.__cause__
    if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
        return ProviderError(f"Could not reach {name} at {agent.address}.")
    if isinstance(error, TimeoutError):
        return ProviderError(f"{name} did not answer in time.", billed=True)
    if isinstance(cause, httpx2.TransportError):
        return ProviderError(f"The connection to {name} dropped.", billed=True)
    if isinstance(error, A2AError) and not cause:
        detail = quotation(agent, storable(str(error)))
        return ProviderError(f"{name} answered with an error.{detail}", billed=True)
    return ProviderError(f"{name} did not answer as an A2A agent should. Check its address.")
