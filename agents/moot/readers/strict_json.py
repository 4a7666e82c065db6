"""JSON that says where it is wrong, and refuses a repeated key."""

import json
from typing import Any

from moot.core.errors import Invalid


def loads(text: str | bytes) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise Invalid(f"line {error.lineno}: this is not valid JSON ({cause})") from None
    except RecursionError:
        raise Invalid("the JSON is nested too deeply") from None
    except ValueError as error:
        raise Invalid(f"this is not valid JSON ({error})") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise Invalid("this key is given twice", (key[:80],))
        found[key] = value
    return found
