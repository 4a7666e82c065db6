"""JSON schemas, less what a provider would refuse."""

import json
from typing import Any

from moot.core.tooling import Tool

_BOUNDS = ("minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength")
_BRANCHES = ("anyOf", "oneOf", "allOf")
# MCP allows these at the top of a schema. Anthropic or OpenAI would refuse the whole request.
_REFUSED = (*_BRANCHES, "enum", "not")


def parameters(tool: Tool) -> dict[str, Any]:
    """What is refused moves into the description. The tool's own server still checks it."""
    schema = dict(tool.parameters)
    if not (rules := {key: schema.pop(key) for key in _REFUSED if key in schema}):
        return schema
    parts = [part for key in _BRANCHES if isinstance(rules.get(key), list) for part in rules[key]]
    properties: dict[str, Any] = {}
    for part in (*parts, schema):
        if isinstance(part, dict) and isinstance(part.get("properties"), dict):
            properties |= part["properties"]
    about = f"{schema.get('description', '')} The arguments must also match {json.dumps(rules)}"
    return schema | {"properties": properties, "description": about.strip()}


def openai_format(form: dict[str, Any], model_id: str) -> Any:
    """For both of OpenAI's protocols. Its fine-tuned models refuse every bound."""
    schema = _unbounded(form) if model_id.startswith("ft:") else form
    return {"name": "reply", "strict": True, "schema": schema}


def _unbounded(schema: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in schema.items() if key not in _BOUNDS}
    if "items" in kept:
        kept["items"] = _unbounded(kept["items"])
    if "properties" in kept:
        kept["properties"] = {name: _unbounded(part) for name, part in kept["properties"].items()}
    return kept
