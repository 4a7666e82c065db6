"""A reply's schema, through the real SDKs, against a loopback server."""

import json
from dataclasses import replace

import pytest

from moot.core.cues import Blanks, Call
from moot.core.prompts import Message, Request
from moot.providers.base import Connection, ProviderError, Words
from moot.providers.directory import provider_for
from moot.providers.hangup import Hangup
from tests.support.provider import KEY


def record(**properties):
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


FORM = record(
    why={"type": "string", "minLength": 2, "maxLength": 80},
    maximum={
        "type": "array",
        "minItems": 2,
        "items": {"type": "integer", "minimum": 0, "maximum": 100},
    },
)
PLACES = {
    "chat": "response_format",
    "ollama": "response_format",
    "responses": "text",
    "anthropic": "output_config",
}


class Model:
    def __init__(self, kind, server):
        self.kind, self.server, self.id = kind, server, server.model_id
        url = server.url + ("/v1" if kind in ("chat", "responses") else "")
        self._provider = provider_for(Connection("acme", kind, url, KEY))

    def ask(self, *answers, form=FORM, blanks=None, **options):
        script = iter(answers or [accept])
        self.server.script = lambda call: next(script, accept)(call)
        call = Call(model=f"acme:{self.id}", words=9, input_estimate=9, max_tokens=99, **options)
        request = Request(call, "Be brief.", (Message("user", "Tea?"),), "In JSON.", form=form)
        request = replace(request, blanks=blanks)
        pieces = self._provider.stream(request, Hangup())
        return "".join(piece.text for piece in pieces if isinstance(piece, Words))

    @property
    def sent(self):
        return [call.body.get(PLACES[self.kind]) for call in self.server.calls]

    @property
    def had_form(self):
        return [sent is not None for sent in self.sent]


def accept(call):
    call.finish("{}")


def refuse(status, message="No."):
    return lambda call: call.refuse(status, message)


@pytest.fixture(params=PLACES)
def model(request, provider):
    return Model(request.param, provider)


def only(*kinds):
    return pytest.mark.parametrize("model", kinds, indirect=True)


@only("chat", "ollama", "responses")
def test_the_schema_goes_with_its_bounds_and_in_its_order(model):
    model.ask()
    named = {"name": "reply", "strict": True, "schema": FORM}
    expected = {"type": "json_schema", "json_schema": named}
    if model.kind == "responses":
        expected = {"format": {"type": "json_schema", **named}}
    assert model.sent == [expected]
    assert json.dumps(FORM) in json.dumps(model.sent)


@only("responses")
def test_a_fine_tuned_model_gets_no_bounds(model):
    model.id = f"ft:{model.id}"
    model.ask()
    assert model.sent[0]["format"]["schema"] == record(
        why={"type": "string"}, maximum={"type": "array", "items": {"type": "integer"}}
    )


@only("anthropic")
def test_anthropic_gets_the_bounds_in_words_and_no_schema_with_a_search(model):
    model.ask(effort="low")
    model.ask(effort="low", searches=1)
    config, searching = model.sent
    why, numbers = config["format"]["schema"]["properties"].values()

    assert (config["effort"], config["format"]["type"]) == ("low", "json_schema")
    assert why.keys() == numbers["items"].keys() == {"type", "description"}
    assert "80" in why["description"]
    assert "minItems" not in numbers
    assert searching == {"effort": "low"}


def test_a_refused_schema_is_dropped_for_that_model_alone(model):
    assert model.ask(refuse(400)) == "{}"
    model.ask()
    model.id += "-other"
    model.ask()
    assert model.had_form == [True, False, False, True]


@only("chat")
@pytest.mark.parametrize(
    "answer",
    [refuse(422), refuse(500, "Invalid JSON schema"), lambda call: call.break_down("bad_grammar")],
)
def test_other_ways_to_refuse_a_schema(model, answer):
    assert model.ask(answer) == "{}"
    assert model.had_form == [True, False]


@only("chat")
def test_a_refusal_that_was_not_about_the_schema_is_not_remembered(model):
    with pytest.raises(ProviderError, match="Still no"):
        model.ask(refuse(400), refuse(400, "Still no."))
    model.ask()
    assert model.had_form == [True, False, True]


@only("chat")
@pytest.mark.parametrize(
    ("answer", "form"),
    [
        (refuse(400), None),
        (refuse(429), FORM),
        (refuse(500), FORM),
        (refuse(400, "The prompt is too long."), FORM),
        (lambda call: call.send("{").break_down("bad_grammar"), FORM),
    ],
)
def test_other_failures_are_not_repeated(model, answer, form):
    with pytest.raises(ProviderError):
        model.ask(answer, form=form)
    assert len(model.sent) == 1


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (
            '{"answers": [{"Passage": "P2", "Why": "\\"4\\u00b2\\" is 16."}, {"Passage": "P1"}]}',
            'Passage: P2\nWhy: "4²" is 16.\n\nPassage: P1',
        ),
        ('{"answers": [ ]}', "None"),
        ('{"answers": [{"Passage": "P2", "Why": "It was cut', "Passage: P2\nWhy: It was cut"),
        ("Passage: P2", "Passage: P2"),
        ('{"verdict": 3}', '{"verdict": 3}'),
    ],
)
@only("chat", "anthropic")
def test_blanks_are_filled_under_a_schema_and_come_back_as_lines(model, reply, text):
    def letter_by_letter(call):
        for letter in reply:
            call.send(letter)
        call.finish("")

    blanks = Blanks(labels=(("Passage", ("P1", "P2")), ("Why", ())), least=0, most=2)
    assert model.ask(letter_by_letter, form=None, blanks=blanks) == text
    assert '"enum": ["P1", "P2"]' in json.dumps(model.sent)
