"""A route's JSON body. The engine parses it, for its messages."""

from typing import TypeVar

from django.http import HttpRequest

from moot.core.values import Input, parse
from moot.readers import strict_json

Body = TypeVar("Body", bound=Input)


def given(request: HttpRequest, model: type[Body]) -> Body:
    return parse(model, strict_json.loads(request.body))
