"""The shapes that the API promises. Features may add fields beside these."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from moot.core.models import Usage
from moot.core.state import Status, TurnStatus
from moot.features.decisions import DecisionStatus

Cursor = Annotated[int, Field(ge=0, le=2**31 - 1)]


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class TurnObject(_Open):
    id: str
    round: int
    seat: str
    kind: str
    model: str
    status: TurnStatus
    text: str
    cut_off: bool
    belief: dict[str, float] | None
    error: str | None
    usage: Usage


class DecisionObject(_Open):
    id: str
    title: str
    status: DecisionStatus


class ReadingObject(_Open):
    round: int
    jsd: float
    entropy: float
    wasserstein: float
    mutual_information: float


class SessionUsage(Usage):
    instruments: Usage


class Outcome(_Open):
    answer: str | None
    summary: str | None
    dissent: str | None
    caveats: list[str]


class SessionObject(_Open):
    id: str
    format: str
    title: str
    question: str
    status: Status
    reason: str | None
    round: int
    seq: int
    tags: list[str]
    archived: bool
    contentiousness: float | None
    turns: list[TurnObject]
    decisions: list[DecisionObject]
    readings: list[ReadingObject]
    usage: SessionUsage
    outcome: Outcome | None


class EventObject(_Open):
    seq: int
    type: str
    at: str
    actor: str


class EventPage(BaseModel):
    items: list[EventObject]
    next: str | None


class MessageObject(BaseModel):
    role: str
    text: str


class RequestObject(BaseModel):
    model: str
    max_tokens: int
    effort: str | None
    system: str
    messages: list[MessageObject]
    text: str


def inlined_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Its JSON schema with no `$defs`, which OpenAPI would look for at the document's root."""
    schema = model.model_json_schema()
    definitions = schema.pop("$defs", {})

    def inline(node: Any) -> Any:
        if isinstance(node, list):
            return [inline(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return inline(definitions[node["$ref"].rpartition("/")[2]])
        return {key: inline(value) for key, value in node.items()}

    return dict(inline(schema))


def json_body(schema: dict[str, Any]) -> dict[str, Any]:
    """Bodies are parsed by the engine, for its messages, so their schemas are declared apart."""
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def takes(model: type[BaseModel]) -> dict[str, Any]:
    return json_body(inlined_schema(model))
