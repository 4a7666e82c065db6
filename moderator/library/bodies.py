"""A route's JSON body. The engine parses it, for its messages, so the schema is given apart."""

from typing import Any, TypeVar

from django.http import HttpRequest

from moderator.sessions.schemas import inlined_schema, json_body
from moot.core.values import Input, parse
from moot.readers import strict_json

Body = TypeVar("Body", bound=Input)


def takes(model: type[Input]) -> dict[str, Any]:
    return json_body(inlined_schema(model))


def given(request: HttpRequest, model: type[Body]) -> Body:
    return parse(model, strict_json.loads(request.body))
