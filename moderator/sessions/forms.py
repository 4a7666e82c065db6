"""Turning a flat HTML form into the same data that the API takes."""

from typing import Any

from django.http import QueryDict

from moot.core.errors import Invalid

_SEAT_FIELDS = ("name", "model", "stance", "expertise")


def nested(form: QueryDict) -> dict[str, Any]:
    """`budget.usd=2` becomes {"budget": {"usd": "2"}}, and a blank field becomes None."""
    data: dict[str, Any] = {}
    for name, value in form.items():
        if name == "csrfmiddlewaretoken":
            continue
        group, dot, key = name.partition(".")
        text = str(value).replace("\r\n", "\n").strip() or None
        if not dot:
            data[name] = text
        elif isinstance(data.setdefault(group, {}), dict):
            data[group][key] = text
        else:
            raise Invalid("this key is given twice", (group,))
    return data


def spec_data(form: QueryDict) -> dict[str, Any]:
    """The home page's form, in which a blank field means the default."""
    data = {key: value for key, value in nested(form).items() if value and key != "seat"}
    if isinstance(options := data.get("options"), str):
        data["options"] = [line for line in options.splitlines() if line.strip()]
    columns = [form.getlist(f"seat.{field}") for field in _SEAT_FIELDS]
    if seats := list(zip(*columns, strict=False)):
        data["seats"] = [
            {key: value for key, value in zip(_SEAT_FIELDS, seat, strict=True) if value.strip()}
            for seat in seats
        ]
    return data
