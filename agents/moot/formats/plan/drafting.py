"""Turning plain words into tasks, for the person to confirm."""

import json
from collections.abc import Mapping
from typing import Any

from moot.core.drafts import AGAIN
from moot.core.errors import Invalid
from moot.core.state import State
from moot.core.values import Input
from moot.features.consultations import SeatConsulted, consult
from moot.scheduling.problem import LIMITS, Closure, Person, Problem, Road, Task

DRAFT = "draft"
TABLES: dict[str, type[Input]] = {
    "tasks": Task,
    "people": Person,
    "travel": Road,
    "closures": Closure,
}

_SHAPE = """\
{"start": "YYYY-MM-DD HH:MM", "deadline": "YYYY-MM-DD HH:MM", "cap": 500, "currency": "EUR", \
"hours": "09:00-17:00", "people": [{"name": "…"}], \
"tasks": [{"name": "…", "takes": "2h", "who": ["…"], "after": ["another task"], "cost": 0}]}"""
_MORE = (
    "Leave out what is not known. `who` lists those of whom any one can do it. Where places "
    'matter, add "travel": [{"between": ["a", "b"], "takes": "30m"}] and "closures": '
    '[{"between": […], "since": …}]; give a person "at", "arrives" and "drives"; and give a task '
    '"at", "to", "along", "earliest", "deadline", "starts" or "passive".'
)
_ONE_TASK = r'\{"name": "\p{L}[^"\n\\]{2,40}", "takes": "[1-9][0-9]?[mhd]"\}'
_TASKS = rf'"tasks": \[{_ONE_TASK}(, {_ONE_TASK}){{0,7}}\]'
_START = r'"start": "\d{4}-\d\d-\d\d \d\d:\d\d", '


def ask_for_tasks(state: State, seat: str, problem: Problem | None) -> SeatConsulted:
    job = "Break the goal in the question into tasks."
    if problem:
        job = (
            f"The plan is made from this:\n{problem.model_dump_json(exclude_defaults=True)}\n\n"
            "Give only what must change because of the moderator’s last words. A task or a "
            "person that you name is updated, or else added."
        )
    task = f"Today is {state.at:%A %Y-%m-%d}. {job} {_MORE} Reply with JSON alone, like:\n{_SHAPE}"
    if not problem and len(state.spec.question) < 1000:
        task += f"\n\n{AGAIN} {state.spec.question}"
    pattern = rf"\{{{'' if problem else _START}{_TASKS}\}}"
    return consult(state, seat, DRAFT, task, words=600, pattern=pattern)


def read_changes(text: str) -> dict[str, Any]:
    """Whatever of a reply has a place on the form. Nothing is judged until it is confirmed."""
    try:
        data, _ = json.JSONDecoder().raw_decode(text[max(text.find("{"), 0) :])
    except (ValueError, RecursionError):
        return {}
    return as_form(data) if isinstance(data, dict) else {}


def as_form(data: Mapping[str, Any], model: type[Input] = Problem) -> dict[str, Any]:
    form: dict[str, Any] = {}
    for key, value in data.items():
        if key in TABLES and model is Problem:
            rows = value[: LIMITS[key]] if isinstance(value, list) else []
            rows = [{"name": row} if isinstance(row, str) else row for row in rows]
            form[key] = [as_form(row, TABLES[key]) for row in rows if isinstance(row, dict)]
        elif key in model.model_fields and value is not None:
            form[key] = _text(value)
    return form


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    if len(text) == len("2027-01-01T00:00:00") and text[10] == "T" and text.endswith(":00"):
        text = text[:-3].replace("T", " ")
    return "".join(filter(str.isprintable, text.removesuffix(".00")))[:2000]


def merged(data: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A task or a person is updated by its name, and a road by its ends. Others are added."""
    result = {**data, **changes}
    for key in TABLES.keys() & changes.keys():
        if not isinstance(rows := changes[key], list) or not all(isinstance(r, dict) for r in rows):
            raise Invalid("expected a list of keys and values", ("plan", key))
        table = {_identity(key, row): row for row in data.get(key, ())}
        for row in rows:
            known = table.get(_identity(key, row), {})
            spelling = {field: known[field] for field in ("name", "between") if field in known}
            table[_identity(key, row)] = {**known, **row, **spelling}
        result[key] = list(table.values())
    return result


def _identity(key: str, row: Mapping[str, Any]) -> object:
    ends = frozenset(end.strip() for end in _text(row.get("between", "")).casefold().split(","))
    return str(row.get("name", "")).casefold(), ends, key == "closures" and _text(row.get("since"))
