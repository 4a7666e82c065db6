"""Beliefs and scores, for the instruments' templates."""

from django.http import Http404
from django.template import Context, Library

from moot.core.state import State, Turn
from moot.features.instruments import answers, measures
from moot.features.instruments.measures import Belief
from moot.features.instruments.ratings import Marks, marks_of

register = Library()

register.filter("ranked", measures.ranked)


@register.filter
def in_order(belief: Belief, order: list[str]) -> list[tuple[str, float]]:
    return [(answer, belief.get(answer, 0.0)) for answer in order if belief]


@register.filter
def belief_in(turn: Turn, state: State) -> Belief | None:
    return answers.belief_of(state, turn)


@register.simple_tag(takes_context=True)
def rated(context: Context, turn: object) -> Marks:
    if not isinstance(turn, Turn) or turn.id not in context["state"].turns:
        raise Http404
    return marks_of(context["state"], turn.id)
