"""Whether a client that was written against one OpenAPI schema still works with another."""

import json
from dataclasses import dataclass, field
from itertools import product

from moderator.config.api import api


@dataclass
class Place:
    """A route, or a parameter, body, status or field of one."""

    parent: str | None
    sent: bool  # by the client
    required: bool = False
    types: set = field(default_factory=set)  # each with its one allowed value, or None for any


def current():
    return json.loads(json.dumps(api.get_openapi_schema()))


def breaks(frozen, now):
    before, after = _places(frozen), _places(now)
    for name, old in before.items():
        if not (new := after.get(name)):
            if old.parent is None or old.parent in after:
                yield f"{name} is gone"
        elif not _same_type(old, new):
            yield f"{name} changed its type"
        elif not old.sent and old.required and not new.required:
            yield f"{name} may now be left out"
    for name, new in after.items():
        was_required = name in before and before[name].required
        if new.sent and new.required and new.parent in before and not was_required:
            yield f"{name} is newly required"
    names = operation_ids(now)
    for route, name in operation_ids(frozen).items():
        if names.get(route, name) != name:
            yield f"{route} is no longer called {name}"


def operation_ids(schema):
    return {
        f"{method.upper()} {path}": operation["operationId"]
        for path, methods in schema["paths"].items()
        for method, operation in methods.items()
    }


def _same_type(old, new):
    """A request may take more than it did. An answer may gain values, but not types."""
    if old.sent:
        return all(
            {(kind, value), (kind, None), ("any", None)} & new.types for kind, value in old.types
        )
    kinds = {kind for kind, _ in old.types}
    return not kinds or "any" in kinds or {kind for kind, _ in new.types} <= kinds


def _places(schema):
    places = {}

    def add(name, parent, shape, *, sent, required=False):
        places.setdefault(name, Place(parent, sent, required))
        describe(name, shape)

    inside = []  # the references being followed, since a schema may contain itself

    def describe(name, shape):
        place = places[name]
        if reference := shape.get("$ref"):
            if reference not in inside:
                inside.append(reference)
                describe(name, schema["components"]["schemas"][reference.rpartition("/")[2]])
                inside.pop()
        elif choices := shape.get("anyOf") or shape.get("oneOf"):
            for choice in choices:
                if tag := choice.get("properties", {}).get("type", {}).get("const"):
                    add(f"{name}<{tag}>", name, choice, sent=place.sent)
                else:
                    describe(name, choice)
        else:
            values = [shape["const"]] if "const" in shape else shape.get("enum", [None])
            kinds = shape.get("type", "any")
            place.types |= set(product([kinds] if isinstance(kinds, str) else kinds, values))
            for key, inner in shape.get("properties", {}).items():
                required = key in shape.get("required", [])
                add(f"{name}.{key}", name, inner, sent=place.sent, required=required)
            for suffix, inner in _contents(shape):
                add(name + suffix, name, inner, sent=place.sent)

    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            places[route := f"{method.upper()} {path}"] = Place(None, sent=True)
            if operation.get("security"):
                places[f"{route} token"] = Place(route, sent=True, required=True)
            for parameter in operation.get("parameters", []):
                name, required = f"{route} {parameter['name']}", parameter.get("required", False)
                add(name, route, parameter["schema"], sent=True, required=required)
            body = operation.get("requestBody", {})
            for content in body.get("content", {}).values():
                required = body.get("required", False)
                add(f"{route} body", route, content["schema"], sent=True, required=required)
            for status, answer in operation["responses"].items():
                shape = answer.get("content", {}).get("application/json", {}).get("schema", {})
                add(f"{route} {status}", route, shape, sent=False)
    return places


def _contents(shape):
    """What a list, a tuple or a mapping holds."""
    yield from ((f"[{n}]", item) for n, item in enumerate(shape.get("prefixItems", [])))
    for inner in (
        shape.get("items"),
        shape.get("additionalProperties"),
        *shape.get("patternProperties", {}).values(),
    ):
        if isinstance(inner, dict):
            yield "[]", inner
