"""Moot as an A2A agent, through the SDK's client."""

import asyncio
import re
import subprocess
import sys
from contextlib import asynccontextmanager
from uuid import uuid4

import httpx2
import pytest
from a2a import types
from a2a.client import A2ACardResolver, ClientConfig, ClientFactory
from a2a.helpers import get_data_parts, new_data_part
from a2a.types import TaskState
from a2a.utils import errors

from moot.providers.hangup import trust
from tests.support.environment import ROOT
from tests.support.processes import Moot, Remote
from tests.support.services import postgresql_server

DEBATE = {"format": "debate", "rounds": 1, "instruments": "off"}


@asynccontextmanager
async def connected(server, version="1.0", **config):
    async with httpx2.AsyncClient(verify=trust(), timeout=60) as http:
        card = await A2ACardResolver(http, server.url).get_agent_card()
        (interface,) = (i for i in card.supported_interfaces if i.protocol_version == version)
        del card.supported_interfaces[:]
        card.supported_interfaces.append(interface)
        http.headers.update(server.headers)
        yield ClientFactory(ClientConfig(httpx_client=http, **config)).create(card)


def saying(text="Build the tram?", data=DEBATE, **fields):
    parts = [types.Part(text=text), *([new_data_part(data)] if data else [])]
    fields = {"message_id": str(uuid4()), "role": "ROLE_USER", "parts": parts} | fields
    return types.SendMessageRequest(message=types.Message(**fields))


async def send(client, request):
    return [event async for event in client.send_message(request)]


@pytest.mark.parametrize("version", ["1.0", "0.3"])
def test_a_stream_has_the_task_each_turn_and_the_unapproved_result(server, provider, run, version):
    async def agent():
        async with connected(server, version) as client:
            events = client.send_message(saying(context_id="ours"))
            first = await anext(events)
            provider.answer_all()
            return [first, *[event async for event in events]]

    first, *turns, result, last = run(agent())

    assert (first.task.status.state, first.task.context_id) == (
        TaskState.TASK_STATE_WORKING,
        "ours",
    )
    seats = [turn.status_update.status.message.metadata["seat"] for turn in turns]
    assert sorted(seats) == ["Ada", "Ben", "Clerk"]
    parts = result.artifact_update.artifact.parts
    (data,) = get_data_parts(parts)
    assert "Dissent: Ben doubts the cost.\n\nThe conclusion is not approved." in parts[0].text
    assert (data["answer"], data["approved"]) == ("Build it.", False)
    assert last.status_update.status.state == TaskState.TASK_STATE_COMPLETED
    assert Remote(server, first.task.id).get()["status"] == "waiting"


def test_plain_text_gets_a_council_once_however_often_it_is_sent(server, provider, run):
    async def agent():
        async with connected(server, streaming=False) as client:
            request = saying(data=None)
            (first,), (again,) = await send(client, request), await send(client, request)
            with pytest.raises(errors.InvalidParamsError, match="different message"):
                await send(client, saying("Other?", message_id=request.message.message_id))
            with pytest.raises(errors.TaskNotCancelableError):
                await client.cancel_task(types.CancelTaskRequest(id=first.task.id))
            return first.task, again.task, await client.list_tasks(types.ListTasksRequest())

    provider.answer_all()
    task, again, listed = run(agent())

    assert (task.status.state, len(task.artifacts)) == (TaskState.TASK_STATE_COMPLETED, 1)
    assert [each.id for each in listed.tasks] == [again.id] == [task.id]
    assert Remote(server, task.id).get()["format"] == "council"


def test_cancelling_ends_the_calls_and_the_stream_and_keeps_the_session(server, provider, run):
    async def agent():
        async with connected(server) as client:
            events = client.send_message(saying())
            task_id = (await anext(events)).task.id
            asked = provider.call("Ada")
            task = await client.cancel_task(types.CancelTaskRequest(id=task_id))
            return asked, task, [event async for event in events][-1]

    asked, task, last = run(agent())

    assert task.status.state == last.status_update.status.state == TaskState.TASK_STATE_CANCELED
    assert asked.hung_up.wait(30)
    assert Remote(server, task.id).get()["status"] == "paused"


def test_a_manual_seat_asks_for_input_and_no_other_message_is_taken(server, provider, run):
    async def agent():
        async with connected(server, streaming=False) as client:
            seats = [{"name": "Ada"}, {"name": "Me", "model": "manual"}]
            (asked,) = await send(
                client, saying(data=DEBATE | {"seats": seats, "options": [2027, 1.5]})
            )
            (done,) = await send(client, saying("Too dear.", None, task_id=asked.task.id))
            with pytest.raises(errors.UnsupportedOperationError, match="not approved"):
                await send(client, saying("Approve it.", None, task_id=asked.task.id))
            return asked.task, done.task

    provider.answer_all()
    asked, done = run(agent())

    assert asked.status.state == TaskState.TASK_STATE_INPUT_REQUIRED
    assert "Build the tram?" in asked.status.message.parts[0].text
    assert done.status.state == TaskState.TASK_STATE_COMPLETED
    assert Remote(server, done.id).get()["options"] == ["2027", "1.5"]
    assert "Too dear." in provider.calls[-1].text


def test_a_failed_meeting_is_a_failed_task_and_bad_input_starts_none(server, provider, run):
    async def agent():
        async with connected(server) as client:
            for request, error, told in [
                (saying(data={"rnuods": 2}), errors.InvalidParamsError, "“rounds”"),
                (saying(data={"evidence": ["notes.md"]}), errors.InvalidParamsError, "a path"),
                (saying("", None), errors.InvalidParamsError, "question: this is required"),
                (saying(message_id="\n"), errors.InvalidParamsError, "messageId"),
                (saying(parts=[types.Part(raw=b"x")]), errors.ContentTypeNotSupportedError, "text"),
                (saying(task_id=server.start().id), errors.TaskNotFoundError, "not found"),
            ]:
                with pytest.raises(error, match=told):
                    await send(client, request)
            assert len(server.api.get("/sessions").json()["items"]) == 1
            return (await send(client, saying()))[-1].status_update.status

    provider.answer_all(lambda call: call.refuse(400, "Not today."))
    status = run(agent())

    assert status.state == TaskState.TASK_STATE_FAILED
    assert "Not today." in status.message.parts[0].text


@pytest.mark.slow
def test_a_task_outlives_its_server(provider, run, tmp_path):
    async def start(moot):
        async with connected(moot, streaming=False, polling=True) as client:
            return (await send(client, saying()))[0].task.id

    async def resume(moot, task_id):
        async with connected(moot) as client:
            events = client.subscribe(types.SubscribeToTaskRequest(id=task_id))
            await anext(events)
            provider.answer_all()
            assert [event async for event in events][-2].HasField("artifact_update")
            return await client.get_task(types.GetTaskRequest(id=task_id))

    with Moot(tmp_path, MOOT_LEASE_SECONDS=2, **provider.environment) as moot:
        task_id = run(start(moot.serve()))
        moot.kill("serve")
        assert run(resume(moot.serve(), task_id)).status.state == TaskState.TASK_STATE_COMPLETED


@pytest.mark.slow
def test_a_burst_of_one_message_starts_one_task_on_a_small_pool(provider, run, tmp_path):
    async def burst(moot):
        async with connected(moot, streaming=False, polling=True) as client:
            request = saying()
            return await asyncio.gather(*(send(client, request) for _ in range(30)))

    with (
        postgresql_server() as url,
        Moot(tmp_path, DATABASE_URL=url, MOOT_CONNECTIONS=4, **provider.environment) as moot,
    ):
        assert len({event.task.id for (event,) in run(burst(moot.serve()))}) == 1


@pytest.mark.slow
def test_the_manuals_example_prints_a_result(server, provider):
    provider.answer_all()
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/a2a.md").read_text(), re.DOTALL)[1]
    token = server.headers["Authorization"].split()[1]
    environment = server.environment | {"MOOT_URL": server.url, "MOOT_TOKEN": token}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, timeout=60)
    assert b"Answer: Build it." in printed
