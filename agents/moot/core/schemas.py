"""JSON schemas for a reply, in the few shapes that every provider can enforce."""

from collections.abc import Sequence
from typing import Any

Schema = dict[str, Any]


def record(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def several(item: Schema, least: int, most: int) -> Schema:
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}


def phrase(most: int) -> Schema:
    return {"type": "string", "minLength": 2, "maxLength": most}


def one_of(choices: Sequence[str]) -> Schema:
    return {"type": "string", "enum": list(choices)}


def whole(least: int, most: int) -> Schema:
    return {"type": "integer", "minimum": least, "maximum": most}


def outline(schema: Schema) -> str:
    """The form as a prompt shows it, for servers that cannot enforce one."""
    match schema["type"]:
        case "object":
            fields = (f'"{name}": {outline(inner)}' for name, inner in schema["properties"].items())
            return f"{{{', '.join(fields)}}}"
        case "array":
            return f"[{outline(schema['items'])}, …]"
        case "integer":
            return f"<{schema['minimum']} to {schema['maximum']}>"
        case "boolean":
            return "<true or false>"
    return f'"<{" or ".join(schema.get("enum", ["text"]))}>"'
