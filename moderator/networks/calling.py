"""Running a plugin's action, for the API, the socket, a page or a seat's tool."""

import json
from collections.abc import Callable

from django.db.models import QuerySet
from django.utils import timezone

from moderator.networks.activity import counting_refusals
from moderator.networks.catalog import action_named
from moderator.networks.gate import on_the_clock
from moderator.networks.models import KeptAnswer, Member
from moderator.networks.plugin import Action, Answer
from moderator.networks.prepared import Prepared, insert
from moderator.networks.rights import require
from moderator.networks.writing import acting
from moderator.sessions.idempotency import KEPT_FOR, fingerprint_of, require_same
from moot.core.errors import Invalid, TooLarge
from moot.core.values import parse

_SWEPT_EVERY = 200


def call(member: Member, name: str, given: object, *, key: str = "") -> Answer:
    """`name` is like `messaging.send`. Repeating a `key` repeats the answer, and not the effect."""
    action = action_named(member.network, name)
    if not action.writes:
        require(member, action.right, writes=False)
        with on_the_clock(member):
            return action.run(member, parse(action.input, given))
    with on_the_clock(member), counting_refusals(member):
        parsed = _parsed(action, given)
        with acting(member) as current:

            def act() -> Answer:
                require(current, action.right)
                return action.run(current, parsed)

            return _once(current, key, [name, given], act) if key else act()


def _parsed(action: Action, given: object) -> object:
    try:
        return parse(action.input, given)
    except Invalid as error:
        if error.path == ("text",) and error.problem.startswith("should have at most"):
            raise TooLarge("The text has more characters than a network allows.") from None
        raise


def _once(member: Member, key: str, request: object, act: Callable[[], Answer]) -> Answer:
    fingerprint = fingerprint_of(key, request)
    for kept in _kept(member.pk, key):
        require_same(kept.fingerprint, fingerprint)
        return dict(json.loads(kept.answer))
    answer = act()
    kept = KeptAnswer(member=member, key=key, fingerprint=fingerprint, answer=json.dumps(answer))
    insert(kept)
    if kept.pk % _SWEPT_EVERY == 0:
        KeptAnswer.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    return answer


@Prepared
def _kept(member: int, key: str) -> QuerySet[KeptAnswer]:
    return KeptAnswer.objects.filter(member=member, key=key)
