"""The one frame that a member may send on its socket: a call of a plugin's action."""

from typing import Any

from pydantic import Field

from moderator.networks.activity import counting_refusals
from moderator.networks.auth import MOST_BYTES
from moderator.networks.calling import call
from moderator.networks.catalog import actions_of
from moderator.networks.models import Member
from moderator.networks.plugin import Answer
from moot.core.errors import Invalid, TooLarge
from moot.core.values import Input, parse, suggest
from moot.readers import strict_json


class Call(Input):
    action: str = Field(max_length=200)
    input: dict[str, Any] = {}
    key: str = ""


def opened(text: str | bytes) -> tuple[str | int | None, dict[str, Any]]:
    """Its `ref`, and what it asks."""
    if len(text) > MOST_BYTES:
        raise TooLarge(f"A frame may be at most {MOST_BYTES // 1000} kB.")
    if not isinstance(frame := strict_json.loads(text), dict):
        raise Invalid("expected keys and values")
    if not isinstance(ref := frame.pop("ref", None), str | int | None) or len(str(ref)) > 100:
        raise Invalid("should be a whole number, or a text of up to 100 characters", ("ref",))
    if (kind := frame.pop("type", None)) != "call":
        raise Invalid(f"unknown type. {suggest(str(kind), ['call'])}", ("type",))
    return ref, frame


def is_a_write(member: Member, asked: dict[str, Any]) -> bool:
    named = (action for name, action in actions_of(member.network) if name == asked.get("action"))
    return any(action.writes for action in named)


def answer_to(member: Member, asked: dict[str, Any]) -> Answer:
    with counting_refusals(member):
        parsed = parse(Call, asked)
    return call(member, parsed.action, parsed.input, key=parsed.key)
