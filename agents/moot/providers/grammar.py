"""A reply's JSON schema as a regular expression, for the built-in runtime's sampler.

A general JSON grammar would let a small model write ", " for a string, and chop it at its limit.
"""

import json
import re
from typing import Any

from moot.blocks.forms import escaped

# For a schema that states no bound, since a small model may never stop by itself.
_MOST_ITEMS = 12
_MOST_CHARACTERS = 400
_LARGEST = 999_999_999

# A model that is lost writes the form's own brackets inside a string.
_BARRED = r'"\\{}\[\]\x00-\x1f'
# Near a hard limit a model picks whatever token fits, so it gets more room and is trimmed.
_OVERRUN = 16


def regex(schema: dict[str, Any]) -> str:
    """Replies that are valid once `trimmed`, with their properties in order.

    The spacing is fixed, but not left out: after a bare colon, a small model's every number is 0.
    """
    if "enum" in schema:
        return _either(*map(_literal, schema["enum"]))
    match schema["type"]:
        case "object":
            fields = [f"{_literal(k)}: {regex(v)}" for k, v in schema["properties"].items()]
            return rf"\{{{', '.join(fields)}\}}"
        case "array":
            least = schema.get("minItems", 0)
            most = schema.get("maxItems", least + _MOST_ITEMS)
            item = regex(schema["items"])
            items = f"{item}(, {item}){{{max(least - 1, 0)},{most - 1}}}" if most else ""
            return rf"\[{items}\]" if least or not most else rf"\[({items})?\]"
        case "string":
            least = schema.get("minLength", 1)
            return f'"{_text(least, schema.get("maxLength", least + _MOST_CHARACTERS))}"'
        case "integer":
            return _integer(schema.get("minimum", -_LARGEST), schema.get("maximum", _LARGEST))
        case "boolean":
            return "(true|false)"
    raise ValueError(f"A form cannot hold a value of type {schema['type']}.")


def trimmed(reply: str, schema: dict[str, Any]) -> str:
    """With each string that is too long cut back to a sentence's end, or else to a word's."""
    try:
        return json.dumps(_trim(json.loads(reply), schema), ensure_ascii=False)
    except ValueError:  # It was cut off.
        return reply


def _trim(value: Any, schema: dict[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _trim(item, schema["properties"][key]) for key, item in value.items()}
    if isinstance(value, list):
        return [_trim(item, schema["items"]) for item in value]
    if not isinstance(value, str) or len(value) <= (most := schema.get("maxLength", len(value))):
        return value
    least = max(schema.get("minLength", 1), most // 4)
    for ending in (r"[.!?](?= )|。", r"[^ ,;:](?=[ ,;:])"):
        ends = [end.end() for end in re.finditer(ending, value) if least <= end.end() <= most]
        if ends:
            return value[: ends[-1]]
    return value[:most]


def _literal(value: object) -> str:
    return escaped(json.dumps(value, ensure_ascii=False))


def _either(*options: str) -> str:
    return f"({'|'.join(options)})"


def _text(least: int, most: int) -> str:
    if not least:
        return f"({_text(1, most)})?"
    return rf"[\p{{L}}\p{{N}}\p{{Sc}}][^{_BARRED}]{{{least - 1},{most - 1 + _OVERRUN}}}"


def _integer(low: int, high: int) -> str:
    if low < 0:
        below = f"-{_integer(max(-high, 1), -low)}"
        return _either(below, _integer(0, high)) if high >= 0 else below
    spans = []
    while low <= high:
        # The longest run from `low` whose last digits are all free.
        free = 0
        while low and low % 10 ** (free + 1) == 0 and low + 10 ** (free + 1) - 1 <= high:
            free += 1
        stem, first = divmod(low // 10**free, 10)
        last = min(9, (high + 1) // 10**free - 1 - stem * 10)
        spans.append(f"{stem or ''}[{first}-{last}]{'[0-9]' * free}")
        low += (last - first + 1) * 10**free
    return _either(*spans)
