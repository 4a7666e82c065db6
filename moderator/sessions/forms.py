"""Turning a flat HTML form into the same data that the API takes."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest

from moot.catalog import ENGINE
from moot.core.attachments import Attachment
from moot.core.documents import MAX_FILE_BYTES
from moot.core.errors import Invalid
from moot.features.evidence.sources import MAX_SESSION_BYTES
from moot.readers import table
from moot.tables.fields import holds_a_table

_SEAT_FIELDS = ("name", "model", "stance", "expertise", "role")
_DEEPEST = 4


def nested(request: HttpRequest) -> dict[str, Any]:
    """`tasks.0.name=x` becomes {"tasks": [{"name": "x"}]}. A blank is None, or "" in a group."""
    fields: dict[str, Any] = {
        name: str(value).replace("\r\n", "\n").strip()
        for name, value in request.POST.items()
        if name != "csrfmiddlewaretoken"
    }
    for name, text in fields.items():
        if text and _is_a_table(request, name):
            fields[name] = table.TableFile("A pasted table", request.POST[name].encode())
    for name in request.FILES.keys() - {"evidence", "document"}:
        file = request.FILES.getlist(name)[0]
        fields[name] = table.TableFile(file.name or "A file", file.read(table.MAX_BYTES + 1))
    fields |= _attachments(request)
    data: dict[str, Any] = {}
    for name, value in fields.items():
        *groups, key = name.split(".", _DEEPEST)
        place = data
        for group in groups:
            if not isinstance(place := place.setdefault(group, {}), dict):
                raise Invalid("this key is given twice", (group,))
        place[key] = value if groups else value or None
    return {key: _with_lists(value) for key, value in data.items()}


def _attachments(request: HttpRequest) -> dict[str, Any]:
    """Files and addresses share the name `evidence`. A `document` is one file, or one address."""
    found: dict[str, Any] = {}
    if files := uploads(request, "document"):
        found["document"] = files[0]
    addresses = " ".join(request.POST.getlist("evidence")).split()
    if evidence := [*uploads(request, "evidence"), *addresses]:
        found["evidence"] = evidence
    return found


def uploads(request: HttpRequest, name: str) -> list[Attachment]:
    files = request.FILES.getlist(name)
    if sum(min(file.size or 0, MAX_FILE_BYTES) for file in files) > MAX_SESSION_BYTES:
        raise Invalid(f"Those files come to more than {MAX_SESSION_BYTES // 10**6} MB.")
    return [Attachment.of_file(file.name or "", file.read(MAX_FILE_BYTES + 1)) for file in files]


def _is_a_table(request: HttpRequest, name: str) -> bool:
    format_ = ENGINE.formats.get(request.POST.get("format", ""))
    model = ENGINE.commands.get(request.POST.get("type", "")) or (format_ and format_.spec)
    return bool(model and holds_a_table(model, name.split(".")))


def _with_lists(value: Any) -> Any:
    """Numbered groups become a list, less the rows that were left blank."""
    if not isinstance(value, dict):
        return value
    if all(key.isdecimal() for key in value):
        rows = (value[key] for key in sorted(value, key=lambda key: (len(key), key)))
        return [row for row in rows if not isinstance(row, dict) or any(row.values())]
    return {key: _with_lists(inner) for key, inner in value.items()}


def spec_data(request: HttpRequest) -> dict[str, Any]:
    """The home page's form, in which a blank field means the default."""
    data = {}
    for key, value in nested(request).items():
        value = {k: v for k, v in value.items() if v} if isinstance(value, dict) else value
        if value and key != "seat":
            data[key] = value
    if isinstance(options := data.get("options"), str):
        data["options"] = [line for line in options.splitlines() if line.strip()]
    fields = [field for field in _SEAT_FIELDS if f"seat.{field}" in request.POST]
    columns = [request.POST.getlist(f"seat.{field}") for field in fields]
    if seats := list(zip(*columns, strict=False)):
        data["seats"] = [
            {key: value for key, value in zip(fields, seat, strict=True) if value.strip()}
            for seat in seats
        ]
    return data


def number(query: Mapping[str, Any], name: str) -> int:
    return int(value[:9]) if (value := query.get(name, "")).isdecimal() else 0


def query_number(request: HttpRequest, name: str) -> int:
    return number(request.GET, name)


def on_a_form(error: Invalid) -> str:
    """“plan.tasks[2].takes” as a person would point at it: “Tasks, row 3, takes”."""
    path = error.path[1:] if error.path[:1] in (("trip",), ("plan",)) else error.path
    place = ", ".join(f"row {key + 1}" if isinstance(key, int) else key for key in path)
    return f"{place}: {error.problem}" if place else error.problem
