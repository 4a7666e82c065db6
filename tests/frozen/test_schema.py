from copy import deepcopy

import pytest

from tests.frozen import RELEASES, schema, unpack

TEXT = {"type": "string"}


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_client_of_a_release_s_api_still_works(release):
    assert list(schema.breaks(unpack(release / "openapi.json.gz"), schema.current())) == []


def test_each_operation_has_a_name_of_its_own():
    names = list(schema.operation_ids(schema.current()).values())
    assert [name for name in names if names.count(name) > 1] == []


class Copy:
    """The first release's schema, with the parts that the tests change to hand."""

    def __init__(self):
        self.frozen = unpack(RELEASES[0] / "openapi.json.gz")
        self.whole = deepcopy(self.frozen)
        self.paths = self.whole["paths"]
        self.query = self.paths["/api/sessions"]["get"]["parameters"]
        self.spec = self.body("/api/sessions")
        self.commands = self.body("/api/sessions/{session_id}/commands")["oneOf"]
        self.page = self.whole["components"]["schemas"]["SessionPage"]

    def body(self, path):
        return self.paths[path]["post"]["requestBody"]["content"]["application/json"]["schema"]

    def breaks(self):
        return list(schema.breaks(self.frozen, self.whole))


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda s: s.paths.pop("/api/inbox"), "GET /api/inbox is gone"),
        (
            lambda s: s.paths["/api/inbox"]["get"].update(operationId="inbox"),
            "is no longer called list_inbox",
        ),
        (lambda s: s.query.clear(), "GET /api/sessions q is gone"),
        (
            lambda s: s.query.append({"name": "n", "schema": TEXT, "required": True}),
            " n is newly required",
        ),
        (lambda s: s.spec["required"].append("rounds"), "body.rounds is newly required"),
        (lambda s: s.spec["properties"].pop("seats"), "body.seats is gone"),
        (lambda s: s.spec["properties"].update(ordered=TEXT), "body.ordered changed its type"),
        (
            lambda s: s.spec["properties"]["effort"]["anyOf"][0]["enum"].pop(),
            "body.effort changed its type",
        ),
        (lambda s: s.commands.pop(0), "body<rename> is gone"),
        (lambda s: s.page["properties"].pop("next"), "200.next is gone"),
        (lambda s: s.page["required"].remove("items"), "200.items may now be left out"),
        (
            lambda s: s.page["properties"]["next"]["anyOf"].append({"type": "integer"}),
            "200.next changed its type",
        ),
        (
            lambda s: s.paths["/api/directory"]["get"].update(security=[{"Token": []}]),
            "token is newly required",
        ),
    ],
)
def test_a_break_is_named(change, told):
    change(copy := Copy())
    assert any(found.endswith(told) for found in copy.breaks()), copy.breaks()


def test_additions_pass():
    copy = Copy()
    block = {"type": "object", "properties": {"name": TEXT}, "required": ["name"]}
    copy.paths["/api/more"] = copy.paths["/api/lessons"]
    copy.query.append({"name": "n", "schema": TEXT, "required": False})
    copy.spec["properties"]["block"] = block
    copy.spec["properties"]["effort"]["anyOf"][0]["enum"].append("highest")
    copy.commands.append(block | {"properties": {"type": {"const": "more"}, "name": TEXT}})
    copy.page["properties"]["count"] = {"type": "integer"}
    copy.page["required"].append("count")
    assert copy.breaks() == []
